cuda_inline::cuda! {
    #![link("linked_source_has_an_error.cu")]
    __device__ float scale(float x);
    __global__ void apply(float* x) { *x = scale(*x); }
}

fn main() {}
