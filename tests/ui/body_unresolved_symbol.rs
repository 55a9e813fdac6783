cuda_inline::cuda! {
    #![nvrtc("-rdc=true")]
    extern "C" __device__ int elsewhere();
    __global__ void k(int* x) { *x = elsewhere(); }
}

fn main() {}
