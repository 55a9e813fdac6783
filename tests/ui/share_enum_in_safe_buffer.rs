#[cuda_inline::share]
#[repr(u8)]
#[derive(Clone, Copy)]
enum Mode {
    Fast,
    Exact,
}

#[cuda_inline::share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Config {
    mode: Mode,
}

#[cuda_inline::kernel(unsafe(grid = cuda_inline::Grid::new(1, 1)))]
fn spoil(modes: &mut [Mode], configs: Option<&mut [[Config; 2]]>) {
    cuda! {}
}

fn main() {}
