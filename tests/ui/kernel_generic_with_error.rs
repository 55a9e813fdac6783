#[cuda_inline::kernel]
fn fill<T, const N: usize>(x: Vec<T>) {
    cuda! {}
}

fn main() {
    let _ = fill::<f32, 4>();
}
