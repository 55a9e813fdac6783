#include "shared.cuh"

static __device__ int own = 30;
static __device__ __noinline__ float bias() { return own++; }

__device__ float offset(float x) { return x + bias(); }
__device__ float unwanted(float x) { return std::vector<float>(1, x)[0]; }
