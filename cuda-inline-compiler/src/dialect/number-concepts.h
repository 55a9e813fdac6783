// These must agree with our traits. libcu++'s count `__int128` under any `-std=`.
#ifndef __CUDA_INLINE_NUMBER_CONCEPTS
#define __CUDA_INLINE_NUMBER_CONCEPTS
#include <type_traits>
namespace __cuda_inline::__concepts {
template <class __T> concept floating_point = ::std::is_floating_point_v<__T>;
template <class __T> concept integral = ::std::is_integral_v<__T>;
template <class __T> concept signed_integral = integral<__T> && ::std::is_signed_v<__T>;
template <class __T> concept unsigned_integral = integral<__T> && !signed_integral<__T>;
}
#endif
