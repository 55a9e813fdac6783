// One flag is for the library, and one for the kernel. The C library's macros are the host's.
// flags: -DCUB_WRAPPED_NAMESPACE=wrapped -DTILE=3
// threads: 32
// gives: 96, 0, 1, 4
// needs CUDA: 12.5
#include <cub/warp/warp_reduce.cuh>
__global__ void k(double* out) {
    using Reduce = wrapped::cub::WarpReduce<int>;
    __shared__ Reduce::TempStorage storage;
    int sum = Reduce(storage).Sum(TILE);
    if (threadIdx.x == 0) { out[0] = sum; out[1] = FP_NAN; out[2] = INFINITY > 1e38f; out[3] = sizeof(NAN); }
}
