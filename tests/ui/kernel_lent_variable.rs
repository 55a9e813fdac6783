cuda_inline::cuda! { struct P { int n; }; __device__ int total; }

#[cuda_inline::kernel]
fn k(p: P) {
    cuda! { total += p.n; }
}

fn main() {}
