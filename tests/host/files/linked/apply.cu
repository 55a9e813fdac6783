#include "shared.cuh"

static __device__ int own = 1;
static __device__ __noinline__ float bias() { return own++; }

__global__ void apply(float* out) { out[0] = scale(out[0]) + twice(bias()); }
__global__ void tell(int* out) { *out = (Counter(calls) + Counter(100)).next(); }
