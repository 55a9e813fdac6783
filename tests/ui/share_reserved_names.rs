#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(non_snake_case)]
struct Body {
    class: u32,
    INFINITY: f32,
    __x: u8,
}

#[cuda_inline::share]
const M_PI: f64 = 3.0;

fn main() {}
