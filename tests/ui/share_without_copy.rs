#[cuda_inline::share]
#[repr(C)]
struct Body {
    mass: f32,
}

fn main() {}
