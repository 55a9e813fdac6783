cuda_inline::cuda! {
    __global__ void seed(curandState* states, int n) {}
}

fn main() {
    let _ = seed();
}
