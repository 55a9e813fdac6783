// gives: 4
#include <curand_kernel.h>
template <class T> __device__ double mulhilo32(T a, T b, T* high) { return a * b; }
__global__ void k(double* out) { unsigned high; out[0] = sizeof(mulhilo32(2u, 3u, &high)); }
