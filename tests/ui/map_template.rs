cuda_inline::cuda! {
    #![map(Pair = cuda_inline::int2)]
    template <class T> struct alignas(8) Pair { T first, second; };
    __global__ void k(Pair<int> ints, Pair<float> floats) {}
}

fn main() {}
