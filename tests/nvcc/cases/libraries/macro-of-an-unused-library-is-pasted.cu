// gives: 1
// needs CUDA: 12.5
#include <cub/warp/warp_reduce.cuh>
#define VERSION_OF(library) library##_VERSION
#if VERSION_OF(CUB) > 0
#define HAS_CUB 1
#else
#define HAS_CUB 0
#endif
__global__ void k(double* out) { out[0] = HAS_CUB; }
