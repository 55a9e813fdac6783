cuda_inline::cuda! {
    #![nvrtc("-DTILE=8")]
    #![variants(TILE = [16, 24])]
    __global__ void fill(int* y) { static_assert(!(32 % TILE), "a tile must divide a warp"); }
}

fn main() {}
