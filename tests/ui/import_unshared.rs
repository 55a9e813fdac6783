const TILE: usize = 32;

cuda_inline::cuda! {
    #![import(TILE)]
}

fn main() {}
