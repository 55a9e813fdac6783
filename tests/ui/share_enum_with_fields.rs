#[cuda_inline::share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Mode {
    Fast(f32),
}

fn main() {}
