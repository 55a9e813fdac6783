cuda_inline::cuda! {
    #![map(Pair = [f32; 3])]
    struct Pair { float a, b; };
    __global__ void k(Pair) {}
}

fn main() {}
