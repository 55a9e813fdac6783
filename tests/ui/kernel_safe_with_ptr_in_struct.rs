cuda_inline::cuda! {
    struct View { float* data; };
}

#[cuda_inline::kernel(unsafe(grid = cuda_inline::Grid::new(1, 1)))]
fn k(views: &[View]) {
    cuda! {}
}

fn main() {}
