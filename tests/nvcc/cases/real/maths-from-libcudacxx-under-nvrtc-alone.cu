// gives: 2.5
#ifdef __CUDACC_RTC__
#include <cuda/std/type_traits>
#define LIBRARY cuda::std
#else
#define LIBRARY std
#endif
template <class T> __device__ T distance(T a, T b) { using LIBRARY::abs; return abs(a - b); }
__global__ void k(double* out) { out[0] = distance(1.0f, 3.5f); }
