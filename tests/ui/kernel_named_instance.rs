#[cuda_inline::kernel(instance(k_f32 = "k<float>"))]
fn k<T>(x: &[T]) {
    cuda! {}
}

fn main() {}
