// gives: 7, 5
template <int N> struct Big {
    static const int words = N / 32;
    unsigned limbs[words];
    struct Twice { Big halves[2]; };
    __device__ unsigned sum(int words = words) const { return words ? limbs[words - 1] + sum(words - 1) : 0; }
};
__global__ void k(double* out) {
    Big<64>::Twice big{{{{1, 2}}, {{3, 4}}}};
    out[0] = big.halves[1].sum();
    out[1] = sizeof big / 4 + big.halves[0].sum(1);
}
