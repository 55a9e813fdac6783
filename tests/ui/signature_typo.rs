cuda_inline::cuda! {
    __global__ void k(flaot a) {}
}

fn main() {
    let _ = k();
}
