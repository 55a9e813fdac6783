#[cuda_inline::kernel(unsafe(grid = cuda_inline::Grid::new(1, 1)))]
fn k(x: cuda_inline::Ptr<f32>) {
    cuda! {}
}

fn main() {}
