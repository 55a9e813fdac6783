#[cuda_inline::kernel]
fn k() {
    let x = 1;
}

fn main() {}
