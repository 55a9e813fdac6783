// gives: 0, 1
#define __CUDA_NO_HALF_CONVERSIONS__
#include <cuda_fp16.h>
#include <cuda/std/type_traits>
__global__ void k(double* out) {
    out[0] = cuda::std::is_convertible<__half, float>::value;
    out[1] = cuda::std::is_convertible<int, float>::value;
}
