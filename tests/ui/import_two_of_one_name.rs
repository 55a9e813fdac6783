mod a {
    #[cuda_inline::share]
    pub const N: u8 = 1;
}
mod b {
    #[cuda_inline::share]
    pub const N: u8 = 2;
}

cuda_inline::cuda! {
    #![import(a::N, b::N)]
}

fn main() {}
