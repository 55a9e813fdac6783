cuda_inline::cuda! {
    #![nvrtc("--fast")]
    __global__ void k() {}
}

fn main() {}
