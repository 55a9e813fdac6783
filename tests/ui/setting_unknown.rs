cuda_inline::cuda! {
    #![flags("-O3")]
    __global__ void k() {}
}

fn main() {
    let _ = k();
}
