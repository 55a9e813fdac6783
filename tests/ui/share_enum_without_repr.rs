#[cuda_inline::share]
#[derive(Clone, Copy)]
enum Mode {
    Fast,
}

fn main() {}
