#[cuda_inline::kernel]
fn k<'a>(x: &'a [f32]) {
    cuda! {}
}

fn main() {}
