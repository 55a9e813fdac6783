#[cuda_inline::kernel]
fn k(x: &[f32]) {
    cuda! { x[0] = 1; }
}

fn main() {}
