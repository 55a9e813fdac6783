// Another part of CUB has a function of this name, which would be the better match.
// gives: 7
// needs CUDA: 12.5
#include <cub/util_type.cuh>
#include <cub/thread/thread_operators.cuh>
template <class... T> __device__ int StoreDirectBlocked(T...) { return 7; }
__global__ void k(double* out) {
    cub::KeyValuePair<int, int> from[1] = {{1, 2}}, to[1];
    out[0] = StoreDirectBlocked(0, &to[0], from);
}
