// The headers replace these macros, and are not yet there when the directives ask.
// flags: -DCUDART_PI=3
// gives: 1, 1, 0
#define CUDART_PI_F 3.0f
#ifdef CU_COMPLEX_H_
#define WAS_INCLUDED 1
#else
#define WAS_INCLUDED 0
#endif
#include <cuComplex.h>
#include <math_constants.h>
#include <cuda/std/type_traits>
__global__ void k(double* out) {
    out[0] = CUDART_PI > 3 && cuda::std::true_type::value;
    out[1] = CUDART_PI_F > 3;
    out[2] = WAS_INCLUDED;
}
