// gives: 1
// needs CUDA: 12.5
#include <cub/warp/warp_reduce.cuh>
#pragma pack(push, 1)
#include <cub/block/block_scan.cuh>
#pragma pack(pop)
__global__ void k(double* out) { out[0] = alignof(cub::BlockScan<double, 64>); }
