cuda_inline::cuda! {
    #ifdef __CUDACC__
    __global__ void k() {}
}

fn main() {}
