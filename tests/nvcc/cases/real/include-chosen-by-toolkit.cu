// gives: 4, 2
#if __CUDACC_VER_MAJOR__ >= 13
#define LIB(name) <cccl/cuda/std/name>
#define TUNING "tuning-new.h"
#else
#define LIB(name) <cuda/std/name>
#define TUNING "tuning-old.h"
#endif
#include LIB(cstdint)
#include TUNING
#if __has_include(<cuda/std/from_a_later_release>) || !__has_include(<cuda/std/tuple>)
#include <cuda/std/from_a_later_release>
#endif
__global__ void k(double* out) { out[0] = sizeof(cuda::std::int32_t); out[1] = stages() + (__CUDACC_VER_MAJOR__ < 13); }
