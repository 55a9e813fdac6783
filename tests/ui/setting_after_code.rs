cuda_inline::cuda! {
    #include <cuda_fp16.h>
    #![arch(sm_80)]
    __global__ void k() {}
}

fn main() {}
