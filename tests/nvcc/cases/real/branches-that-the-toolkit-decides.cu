// flags: --expt-relaxed-constexpr
// kernels: k newer
// gives: 5, 9, 6
#include <cuda_runtime.h>
constexpr int old_only() { return 5; }
constexpr int flagged() { return 6; }
__global__ void k(double* out) {
#if __has_include(<cuda/std/from_a_later_release>)
    out[0] = 1;
#else
    out[0] = old_only();
#endif
#ifdef cudaStreamNonBlocking
    out[2] = flagged();
#endif
}
#ifdef cudaEventRecordExternal
__global__ void newer(double* out) { out[1] = 9; }
#endif
