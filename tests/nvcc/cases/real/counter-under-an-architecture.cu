int host() { return __COUNTER__; }
#if __CUDA_ARCH__ < 900
constexpr int fallback = __COUNTER__;
#else
constexpr int fallback = -1;
#endif
constexpr int slot = __COUNTER__;
__global__ void k(double* out) {
    out[0] = 10 + fallback; out[1] = 10 + slot;
#if __CUDA_ARCH__ >= 900
    out[2] = __COUNTER__;
#endif
    out[3] = __COUNTER__;
}
