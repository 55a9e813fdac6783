cuda_inline::cuda! {
    __global__ void k(float& x) {}
    __global__ void fine() {}
}

fn main() {
    let _ = (k(), fine());
}
