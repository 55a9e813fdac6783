#[cuda_inline::kernel]
fn k(new: f32) {
    cuda! {}
}

fn main() {}
