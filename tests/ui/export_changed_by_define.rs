cuda_inline::cuda! {
    #![nvrtc("-DWIDE=1")]
    #![export(TILE, CELLS, LANES)]
    #ifndef TILE
    #define TILE 16
    #endif
    constexpr int CELLS = TILE * TILE;
    #if WIDE
    #define LANES 8
    #endif
}

fn main() {}
