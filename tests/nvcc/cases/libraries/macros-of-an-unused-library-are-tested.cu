// gives: 1, 1, 1
// needs CUDA: 12.5
#include <cub/block/block_reduce.cuh>
#define VERSION CUB_VERSION
#if VERSION > 0
constexpr int versioned = 1;
#else
constexpr int versioned = 0;
#endif
#ifdef UINT32_MAX
constexpr int limits = 1;
#else
constexpr int limits = 0;
#endif
__global__ void k(double* out) { out[0] = versioned; out[1] = limits; out[2] = 1; }
