#[cuda_inline::kernel]
fn k(bias: Option<f32>) {
    cuda! {}
}

fn main() {}
