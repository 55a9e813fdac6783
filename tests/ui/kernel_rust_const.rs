const BLOCK: usize = 256;

#[cuda_inline::kernel]
fn fill(x: &mut [u32]) {
    cuda! { x[0] = BLOCK; }
}

fn main() {
    let _ = (fill(), BLOCK);
}
