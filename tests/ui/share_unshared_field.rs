#[repr(C)]
#[derive(Clone, Copy)]
struct Charge(f32);

#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Body {
    charge: Charge,
}

fn main() {}
