cuda_inline::cuda! {
    __global__ void k(long double x) {}
    __global__ void fine() {}
}

fn main() {
    let _ = (k(), fine());
}
