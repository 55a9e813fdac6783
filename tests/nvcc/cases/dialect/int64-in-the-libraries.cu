// threads: 32
// needs CUDA: 12.5
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/cub.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/std/cstdint>
#include <cuda/std/limits>
#include <cuda_awbarrier.h>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;
__device__ int64_t total;
__global__ void k(double* out) {
    using Reduce = cub::BlockReduce<int64_t, 32>;
    __shared__ Reduce::TempStorage storage;
    int64_t mine = int64_t(threadIdx.x) << 33;
    int64_t sum = Reduce(storage).Sum(mine);
    auto tile = cg::tiled_partition<32>(cg::this_thread_block());
    uint64_t most = cg::reduce(tile, uint64_t(mine), cg::greater<uint64_t>());
    cuda::atomic_ref<int64_t, cuda::thread_scope_device>(total).fetch_add(mine);
    __syncthreads();
    if (threadIdx.x != 0) return;
    out[0] = sum;
    out[1] = most;
    out[2] = total;
    out[3] = cuda::std::is_same_v<cuda::std::int64_t, long> + 2 * sizeof(cuda::std::uint_fast32_t);
    out[4] = cuda::std::is_same_v<decltype(UINT64_MAX), unsigned long>;
    out[5] = cuda::std::numeric_limits<uint64_t>::max();
}
