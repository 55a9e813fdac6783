#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Marker;

#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    none: [u8; 0],
}

fn main() {}
