#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body<T> {
    mass: T,
}

fn main() {}
