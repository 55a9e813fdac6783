cuda_inline::cuda! {
    #![export(TILE)]
    #define TILE 16
    __global__ void early(int* out) { *out = TILE; }
    #undef TILE
    #define TILE 32
}

fn main() {}
