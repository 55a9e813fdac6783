mod generated {
    cuda_inline::cuda! {
        enum class Mode : unsigned char { Fast };
    }
}
use generated::*;

#[cuda_inline::share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Own {
    Fast,
}
type Mode = Own;

#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Config {
    mode: Mode,
}

fn main() {}
