#[cuda_inline::kernel]
fn k() -> f32 {
    cuda! {}
}

fn main() {}
