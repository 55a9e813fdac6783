#[cuda_inline::kernel(unsafe(requires(n > 0)))]
fn k(n: u32) {
    cuda! {}
}

fn main() {}
