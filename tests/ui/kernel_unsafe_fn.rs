#[cuda_inline::kernel]
unsafe fn k(x: &[f32]) {
    cuda! {}
}

fn main() {}
