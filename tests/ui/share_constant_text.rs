#[cuda_inline::share]
const NAME: &str = "body";

fn main() {}
