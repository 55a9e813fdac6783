cuda_inline::cuda! {
    #include "broken.cuh"
    __global__ void k(float* x) { *x = helper(*x); }
}

fn main() {}
