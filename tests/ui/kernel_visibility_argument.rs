#[cuda_inline::kernel(vis(pub))]
fn k() {
    cuda! {}
}

fn main() {}
