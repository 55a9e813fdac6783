#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    letter: char,
    count: std::num::NonZeroU32,
    mass: Option<f32>,
}

fn main() {}
