#[cuda_inline::kernel]
fn fill(x: &mut [u32]) {
    cuda! { *(x + 1) = 0; }
}

fn main() {}
