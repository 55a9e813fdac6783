#[cuda_inline::kernel(threads(256))]
fn k() {
    cuda! {}
}

fn main() {}
