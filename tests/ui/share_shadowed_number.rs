#[allow(non_camel_case_types)]
type f32 = u32;

#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    mass: f32,
}

fn main() {}
