#include "shared.cuh"

#ifndef BIAS
#define BIAS 2
#endif

__device__ int calls;
static __device__ int own = 20;
static __device__ __noinline__ float bias() { return BIAS + own++ - 20; }

__device__ float scale(float x) {
    calls++;
    return twice(offset(x)) * bias();
}

__device__ Counter::Counter(int start) : value(start) {}
__device__ int Counter::next() { return ++value; }
__device__ Counter operator+(Counter a, Counter b) { return a.value + b.value; }

__global__ void unused(float* x) { *x = scale(*x); }
void on_the_host(std::vector<float>& values) { unused<<<1, 1>>>(values.data()); }
