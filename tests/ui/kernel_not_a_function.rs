#[cuda_inline::kernel]
struct K;

fn main() {}
