// The kernel leans on the libraries only for the C library's names.
// gives: 4, 2147483647, 8, 3
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <curand_kernel.h>
__global__ void other(int* out) { *out = cooperative_groups::this_thread_block().thread_rank(); }
__global__ void k(double* out) {
    uint32_t half = 4;
    out[0] = half;
    out[1] = INT_MAX;
    out[2] = sizeof(int64_t);
    out[3] = abs(-3) + min(0, 1);
}
