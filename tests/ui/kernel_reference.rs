#[cuda_inline::kernel]
fn k(x: &f32) {
    cuda! {}
}

fn main() {}
