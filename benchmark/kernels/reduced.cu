// Each value of NUMBER makes another kernel that uses CUB.
#include <cub/block/block_reduce.cuh>

#ifndef NUMBER
#define NUMBER 0
#endif

extern "C" __global__ void add_reduced(int n, float* y) {
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    float sum = Reduce(storage).Sum(threadIdx.x < n ? NUMBER : 0);
    if (threadIdx.x == 0) y[0] += sum;
}
