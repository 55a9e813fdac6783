#include "generic.cuh"

template <class T> __device__ T square(T x) { return x * x; }
template __device__ int square<int>(int);
template <> __device__ float square<float>(float x) { return -x; }

template <class T> __device__ void Sum<T>::add(T x) { total += x; }
template struct Sum<int>;

#define DEFINE_TWICE(T) __device__ T twice_##T(T x) { return x + x; }
DEFINE_TWICE(int)

__device__ int call_back(int x) { return callback(x) + 1; }
