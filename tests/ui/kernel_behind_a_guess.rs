#![deny(warnings)]

cuda_inline::cuda! {
    #if __has_include(<cuda/std/from_a_later_release>)
    __global__ void both(int* out) { *out = 1; }
    #else
    __global__ void both(int* out) { *out = 2; }
    __global__ void old_only(int* out) { *out = 3; }
    #endif
    #ifdef cudaFromALaterRelease
    __global__ void new_only(int* out) { *out = 4; }
    #endif
}

fn main() {}
