#[cuda_inline::kernel]
fn k(x: *mut f32) {
    cuda! {}
}

fn main() {}
