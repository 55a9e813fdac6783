#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    name: &'static str,
}

fn main() {}
