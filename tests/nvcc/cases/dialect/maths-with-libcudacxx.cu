// flags: --expt-relaxed-constexpr
// needs CUDA: 12.9
#include <cmath>
#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda_fp16.h>
#include <cooperative_groups.h>
__global__ void k(double* out) {
    float x = 1.1f + out[0];
    out[0] = ::fmax(x, 1) + sizeof(::fmax(x, 1)) + ::sqrt(4) + ::pow(x, 2);
    out[1] = sizeof(cuda::std::fmax(x, 1.0)) + cuda::std::sqrt(4) + sizeof(cuda::std::pow(x, 2.0));
    out[2] = sizeof(cuda::std::pow(x, 2));
    out[3] = pow(cuda::std::complex<float>(1, 0), 2).real();
    out[4] = FP_NAN + FP_NORMAL + cuda::std::fpclassify(x) + INT_MAX / 2 + (INFINITY > 1);
}
