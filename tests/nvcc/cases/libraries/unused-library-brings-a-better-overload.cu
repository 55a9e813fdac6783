// CUB includes cuda_fp16.h, whose function takes a `float`.
// gives: 2
// needs CUDA: 12.5
#include <cub/block/block_reduce.cuh>
__device__ double __float2half(double x) { return x; }
__global__ void k(double* out) { out[0] = sizeof(__float2half(1.5f)); }
