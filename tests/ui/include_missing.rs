cuda_inline::cuda! {
    #include "absent.cuh"
}

fn main() {}
