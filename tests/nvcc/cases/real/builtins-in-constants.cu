// flags: --expt-relaxed-constexpr
// gives: 3, 4, 1, 5, 39, 513, 3, 28, 4, 2, 0.5
// needs CUDA: 12.3
constexpr int floor_log2(unsigned n) { return 31 - __builtin_clz(n); }
template <int N> struct Fixed { static const int value = N; };
__global__ void k(double* out) {
    out[0] = Fixed<floor_log2(8)>::value;
    out[1] = Fixed<__builtin_ctz(48)>::value;
    out[2] = Fixed<__builtin_parity(7)>::value;
    out[3] = Fixed<__builtin_ffs(48)>::value;
    out[4] = Fixed<__builtin_clzll(1ull << 24)>::value;
    out[5] = Fixed<__builtin_bswap16(0x0102)>::value;
    out[6] = Fixed<__builtin_strlen("abc")>::value;
    unsigned eight = 8 + out[63];
    out[7] = __builtin_clz(eight);
    out[8] = __builtin_ffsll(eight);
    out[9] = __builtin_popcountll(eight + (1ull << 40));
    out[10] = __builtin_fmaxf(__builtin_floorf(-0.5f * eight), 0.5f);
    out[11] = __float_as_uint(__builtin_nanf(""));
    out[12] = __builtin_signbit(-1.0f * eight);
    out[13] = __builtin_clz(eight - 8);
}
