#pragma once
#include <vector>

struct Counter {
    int value;
    __device__ Counter(int start);
    __device__ int next();
};
__device__ Counter operator+(Counter a, Counter b);

extern __device__ int calls;
__device__ float scale(float x);
__device__ float offset(float x);
template <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }

void on_the_host(std::vector<float>& values);
