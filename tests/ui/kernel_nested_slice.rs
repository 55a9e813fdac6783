#[cuda_inline::kernel]
fn k(rows: &[&[f32]]) {
    cuda! {}
}

fn main() {}
