mod a {
    #[cuda_inline::share]
    pub const N: u8 = 1;
}
use a::*;
const N: u8 = 2;

cuda_inline::cuda! {
    #![import(N)]
}

fn main() {}
