cuda_inline::cuda! {
    #![nvrtc("-DROWS=4 -DCOLUMNS=8")]
    __global__ void k() {}
}

fn main() {}
