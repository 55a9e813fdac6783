mod other {
    cuda_inline::cuda! { struct Pair { float b, a; }; }
}

cuda_inline::cuda! {
    #![map(Pair = other::Pair)]
    struct Pair { float a, b; };
    __global__ void k(Pair) {}
}

fn main() {}
