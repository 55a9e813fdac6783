// needs CUDA: 12.9
#ifdef CUB_VERSION
#error nothing has included CUB yet
#endif
#include <cub/version.cuh>
#include <cuda/std/version>
#include <thrust/version.h>
#if CUB_VERSION >= 200000 && (CCCL_MAJOR_VERSION >= 2 || CUB_VERSION < 200300) && THRUST_VERSION > 100000
__device__ int modern() { return 1; }
__global__ void k(double* out) { out[0] = modern() + (CUB_MAJOR_VERSION > 1); }
#endif
