// gives: 2
// needs CUDA: 12.5
#include <cub/block/block_reduce.cuh>
__global__ void k(double* out) { half value; out[0] = sizeof value; }
