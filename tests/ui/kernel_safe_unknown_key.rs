#[cuda_inline::kernel(unsafe(threads = 32))]
fn k() {
    cuda! {}
}

fn main() {}
