cuda_inline::cuda! {
    #define TILE 16
    struct Point { float x, y; };
}

cuda_inline::cuda! {
    #![import(Point)]
    #ifndef TILE
    #define TILE 32
    #endif
}

fn main() {}
