#[cuda_inline::share]
#[repr(C)]
struct Body {
    trail: Vec<f32>,
}

fn main() {}
