#[cuda_inline::kernel]
fn k(name: String) {
    cuda! {}
}

fn main() {
    let _ = k();
}
