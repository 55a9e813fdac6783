// gives: 4, 4, 1, 1
#include <cuda/std/complex>
#include <limits>
#ifndef NAN
#define NAN 0
#endif
constexpr float largest = INFINITY;
constexpr float same = std::numeric_limits<float>::infinity();
__global__ void k(double* out) {
    out[0] = sizeof(INFINITY);
    out[1] = sizeof(NAN);
    out[2] = largest == same;
    out[3] = isnan(NAN) + cuda::std::complex<float>().real();
}
