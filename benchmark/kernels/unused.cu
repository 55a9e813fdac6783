// A small kernel, behind headers that it does not use.
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>

extern "C" __global__ void add_beside(int n, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += 1;
}
