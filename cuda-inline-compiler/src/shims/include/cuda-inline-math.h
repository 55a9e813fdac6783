#pragma once
// The overloads of <cmath> that NVRTC lacks. nvcc has them without an include.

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
// behind a using-directive, since a template in the global overload set would hide the type of a
// kernel of the same name. Only a text that writes `::sqrt` has them brought there. Their empty
// packs make them yield to libcu++'s templates, and to the user's.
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

#define __CUDA_INLINE_PROMOTE(f)                                                     \
    template <class __A, class __X = typename __promote<__A>::type, class... __None> \
    __device__ auto f(__A __a, __None... __none) -> decltype(::f(__X(), __none...)) { return ::f(__X(__a), __none...); }
__CUDA_INLINE_UNARY_MATH(__CUDA_INLINE_PROMOTE)
#undef __CUDA_INLINE_PROMOTE

template <class __A, class __B, class = typename __A::type> __device__ __A __if_both(int, typename __B::type* = 0);
template <class __A, class __B> __device__ __number<void> __if_both(...);
template <class __A, class __B, class... __None> struct __both {};
template <class __A, class __B> struct __both<__A, __B> : decltype(__if_both<__promote<__A>, __promote<__B>>(0)) {};
#define __CUDA_INLINE_PAIR \
    template <class __A, class __B, class... __None, class __X = typename __both<__A, __B, __None...>::type>

#define __CUDA_INLINE_PROMOTE(f) \
    __CUDA_INLINE_PAIR __device__ __X f(__A __a, __B __b, __None...) { return ::f(__X(__a), __X(__b)); }
__CUDA_INLINE_BINARY_MATH(__CUDA_INLINE_PROMOTE)
#undef __CUDA_INLINE_PROMOTE

#define __CUDA_INLINE_COMPARE(f, test)                                   \
    __CUDA_INLINE_PAIR __device__ bool f(__A __x, __B __y, __None...) { \
        const __X __a = __x, __b = __y;                                  \
        return test;                                                     \
    }
__CUDA_INLINE_COMPARE(isgreater, __a > __b)
__CUDA_INLINE_COMPARE(isgreaterequal, __a >= __b)
__CUDA_INLINE_COMPARE(isless, __a < __b)
__CUDA_INLINE_COMPARE(islessequal, __a <= __b)
__CUDA_INLINE_COMPARE(islessgreater, __a < __b || __a > __b)
__CUDA_INLINE_COMPARE(isunordered, __a != __a || __b != __b)
#undef __CUDA_INLINE_COMPARE
#undef __CUDA_INLINE_PAIR

// Of these only the first argument is a real number, and only an integer there lacks an overload.
#define __CUDA_INLINE_PROMOTE(f, __Second)                                                            \
    template <class __A, class __X = typename __promote<__A>::type, class = decltype(+__A() % 2)> \
    __device__ __X f(__A __a, __Second __b) { return ::f(__X(__a), __b); }
__CUDA_INLINE_PROMOTE(frexp, int*)
__CUDA_INLINE_PROMOTE(ldexp, int)
__CUDA_INLINE_PROMOTE(scalbn, int)
__CUDA_INLINE_PROMOTE(scalbln, long)
#undef __CUDA_INLINE_PROMOTE

template <class __A, class __B, class __C, class __X = typename __promote<__A>::type,
          class = typename __promote<__B>::type, class = typename __promote<__C>::type>
__device__ __X fma(__A __a, __B __b, __C __c) { return ::fma(__X(__a), __X(__b), __X(__c)); }

// The values of FP_NAN and its kin, which are defined only for a text that uses them.
enum { __nan_class, __infinite_class, __zero_class, __subnormal_class, __normal_class };
template <class __A, class = typename __promote<__A>::type>
__device__ int fpclassify(__A __a) {
    const double __smallest_normal = sizeof(__A) == 4 ? 1.17549435082228751e-38 : 2.2250738585072014e-308;
    const double __magnitude = ::fabs(double(__a));
    if (__magnitude != __magnitude) return __nan_class;
    if (__magnitude > 1.7976931348623157e+308) return __infinite_class;
    if (__magnitude == 0) return __zero_class;
    return __magnitude < __smallest_normal ? __subnormal_class : __normal_class;
}
template <class __A, class = typename __promote<__A>::type>
__device__ bool isnormal(__A __a) { return fpclassify(__a) == __normal_class; }
}
using namespace __cuda_inline_math;

namespace __cuda_inline {
// A call of `pow` whose two arguments come from a pack.
template <class __A, class __B>
__device__ auto __pow(const __A& __a, const __B& __b) -> decltype(pow(__a, __exponent<__A>(__b))) {
    return pow(__a, __exponent<__A>(__b));
}
}
