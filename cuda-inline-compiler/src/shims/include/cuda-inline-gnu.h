#pragma once
// What nvcc has from its host compiler, and NVRTC lacks.

#define __FLT_MAX__ 3.40282346638528860e+38F
#define __FLT_MIN__ 1.17549435082228751e-38F
#define __FLT_EPSILON__ 1.1920928955078125e-7F
#define __DBL_MAX__ 1.7976931348623157e+308
#define __DBL_MIN__ 2.2250738585072014e-308
#define __DBL_EPSILON__ 2.2204460492503131e-16
#define __INT_MAX__ 0x7fffffff
#define __LONG_LONG_MAX__ 0x7fffffffffffffffLL

#define __builtin_inff() __INFINITY__
#define __builtin_inf() static_cast<double>(__INFINITY__)
#define __builtin_huge_valf() __builtin_inff()
#define __builtin_huge_val() __builtin_inf()
#define __builtin_memcpy memcpy
#define __builtin_memset memset
