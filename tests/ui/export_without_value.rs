cuda_inline::cuda! {
    #![export(MISSING, EMPTY, TABLE, count)]
    #define EMPTY
    constexpr int TABLE[2] = {1, 2};
    __device__ int count = 3;
}

fn main() {}
