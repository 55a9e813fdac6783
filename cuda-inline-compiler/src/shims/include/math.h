#pragma once
#include <cuda-inline-math.h>

// Under NVRTC, <cuda/std/cmath> defines INFINITY and NAN again.
#pragma nv_diag_suppress 47
