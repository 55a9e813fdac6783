#[cuda_inline::kernel(instance("k<f32>", "k<f64>"))]
fn k<T>(x: &mut [T]) {
    cuda! { x[0] = x.len(); }
}

fn main() {}
