// Under NVRTC a library may take from `cuda::std` what nvcc gives it in `std` with no include.
#pragma once
#ifdef FP_NAN
#include <cuda/std/cmath>
#else
#include <cuda/std/cmath>
// The text does not use these as macros, and may have them as names.
#undef FP_NAN
#undef FP_INFINITE
#undef FP_ZERO
#undef FP_SUBNORMAL
#undef FP_NORMAL
#endif
