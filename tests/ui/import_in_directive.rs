#[cuda_inline::share]
const TILE: usize = 32;

cuda_inline::cuda! {
    #![import(TILE)]
    #define IS_LARGE (TILE > 16)
    #if IS_LARGE
    #endif
    #define TILE 16
}

fn main() {}
