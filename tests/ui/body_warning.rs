#![deny(deprecated)]

cuda_inline::cuda! {
    __global__ void k() { int unused; }
}

fn main() {}
