#[cuda_inline::share]
static TILE: usize = 32;

fn main() {}
