#[cuda_inline::kernel]
fn k() {
    cuda! {}
}

fn main() {
    let _ = k().call(());
}
