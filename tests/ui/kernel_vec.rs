#[cuda_inline::kernel]
fn k(x: Vec<f32>) {
    cuda! {}
}

fn main() {}
