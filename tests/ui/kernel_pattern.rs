#[cuda_inline::kernel]
fn k(_: f32) {
    cuda! {}
}

fn main() {}
