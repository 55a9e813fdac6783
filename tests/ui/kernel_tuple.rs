#[cuda_inline::kernel]
fn k(size: (u32, u32)) {
    cuda! {}
}

fn main() {}
