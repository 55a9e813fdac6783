cuda_inline::cuda! {
    __global__ void k(int) {}
    __global__ void k(float) {}
}

fn main() {
    let _ = k();
}
