#[cuda_inline::share]
const TILE: usize = 32;

cuda_inline::cuda! {
    #![import(TILE)]
    #![nvrtc("-DTILE=16")]
}

fn main() {}
