#pragma once

// Under NVRTC, <cuda/std/cmath> defines INFINITY and NAN again, with the same values.
#pragma nv_diag_suppress 47

// NVRTC's front end has these two constants of type `float`, and no __builtin_huge_valf.
#define INFINITY __INFINITY__
#define NAN __NAN__
#define HUGE_VALF INFINITY
#define HUGE_VAL static_cast<double>(INFINITY)
#define MAXFLOAT 3.40282346638528860e+38F

// Not macros, since under NVRTC a library such as CUTLASS declares these for itself.
#ifndef FP_NAN
namespace __cuda_inline_math {
enum { FP_NAN, FP_INFINITE, FP_ZERO, FP_SUBNORMAL, FP_NORMAL };
}
#endif

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

#define __CUDA_INLINE_UNARY_MATH(X) \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) \
    X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(floor) X(ilogb) X(lgamma) X(llrint) X(llround) \
    X(log) X(log10) X(log1p) X(log2) X(logb) X(lrint) X(lround) X(nearbyint) X(rint) X(round) \
    X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc) X(isfinite) X(isinf) X(isnan) \
    X(signbit)
#define __CUDA_INLINE_BINARY_MATH(X) \
    X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) \
    X(remainder)

// NVRTC has these functions for `float` and for `double`, which leaves `sqrt(2)` and
// `pow(x, 2.0)` ambiguous; standard C++ computes both in `double`. The overloads that do so sit
// behind a using-directive, where a qualified `::sqrt` does not see them: a template in that
// overload set would clash with libcu++'s own, and hide the type of a kernel of the same name.
namespace __cuda_inline_math {
// Unary plus leaves one of these types of any arithmetic one. Classes such as `__half`, which
// convert to several, keep to their own overloads.
template <class __T> struct __number {};
template <> struct __number<int> { typedef double type; };
template <> struct __number<unsigned> { typedef double type; };
template <> struct __number<long> { typedef double type; };
template <> struct __number<unsigned long> { typedef double type; };
template <> struct __number<long long> { typedef double type; };
template <> struct __number<unsigned long long> { typedef double type; };
template <> struct __number<float> { typedef double type; };
template <> struct __number<double> { typedef double type; };
template <class __T, bool = __is_class(__T)> struct __promote {};
template <class __T> struct __promote<__T, false> : __number<decltype(+__T())> {};
template <class __T> struct __promote<__T*, false> {};

#define __CUDA_INLINE_PROMOTE(f)                                    \
    template <class __A, class __X = typename __promote<__A>::type> \
    __device__ auto f(__A __a) -> decltype(::f(__X())) { return ::f(__X(__a)); }
__CUDA_INLINE_UNARY_MATH(__CUDA_INLINE_PROMOTE)
#undef __CUDA_INLINE_PROMOTE

#define __CUDA_INLINE_PROMOTE(f)                                               \
    template <class __A, class __B, class __X = typename __promote<__A>::type, \
              class = typename __promote<__B>::type>                           \
    __device__ __X f(__A __a, __B __b) { return ::f(__X(__a), __X(__b)); }
__CUDA_INLINE_BINARY_MATH(__CUDA_INLINE_PROMOTE)
#undef __CUDA_INLINE_PROMOTE

template <class __A, class __B, class __C, class __X = typename __promote<__A>::type,
          class = typename __promote<__B>::type, class = typename __promote<__C>::type>
__device__ __X fma(__A __a, __B __b, __C __c) { return ::fma(__X(__a), __X(__b), __X(__c)); }

template <class __A, class = typename __promote<__A>::type>
__device__ int fpclassify(__A __a) {
    const double __smallest_normal = sizeof(__A) == 4 ? 1.17549435082228751e-38 : 2.2250738585072014e-308;
    const double __magnitude = ::fabs(double(__a));
    if (__magnitude != __magnitude) return FP_NAN;
    if (__magnitude > 1.7976931348623157e+308) return FP_INFINITE;
    if (__magnitude == 0) return FP_ZERO;
    return __magnitude < __smallest_normal ? FP_SUBNORMAL : FP_NORMAL;
}
template <class __A, class = typename __promote<__A>::type>
__device__ bool isnormal(__A __a) { return fpclassify(__a) == FP_NORMAL; }
}
using namespace __cuda_inline_math;
