// CUB has included cuda_fp16.h already, so the macro comes too late to take the conversion away.
// gives: 1
// needs CUDA: 12.5
#include <cub/block/block_reduce.cuh>
#define __CUDA_NO_HALF_CONVERSIONS__
#include <cuda_fp16.h>
#include <type_traits>
__global__ void k(double* out) { out[0] = std::is_convertible<__half, float>::value; }
