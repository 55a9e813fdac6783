#[cuda_inline::kernel]
fn k(weights: [f32; 4]) {
    cuda! {}
}

fn main() {}
