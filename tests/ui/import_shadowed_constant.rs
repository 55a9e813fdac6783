mod model {
    #[cuda_inline::share]
    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Config(pub u8, pub u32);
    #[cuda_inline::share]
    pub const SMALL: Config = Config(1, 1);
    #[cuda_inline::share]
    pub const N: u8 = 1;
}
use model::*;
const SMALL: Config = Config(1, 2);
const N: u8 = 2;

cuda_inline::cuda! {
    #![import(SMALL, N)]
}

fn main() {}
