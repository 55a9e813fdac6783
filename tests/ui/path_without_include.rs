cuda_inline::cuda! { "kernels/reduce.cu" }

fn main() {}
