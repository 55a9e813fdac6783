#[cuda_inline::kernel(unsafe(grid = cuda_inline::Grid::new(1, 1), requires(matches!(w * h, 0))))]
fn k(w: usize, h: usize) {
    cuda! {}
}

fn main() {}
