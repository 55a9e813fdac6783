cuda_inline::cuda! {
    #![variants(N = [16], TILE = [8])]
    template <int N> __global__ void fill(int* y) { *y = N; }
}

fn main() {}
