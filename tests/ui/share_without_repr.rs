#[cuda_inline::share]
#[derive(Clone, Copy)]
struct Body {
    mass: f32,
}

fn main() {}
