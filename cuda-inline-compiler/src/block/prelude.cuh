// nvcc knows this macro everywhere. cuda.h defines it again, which is warning 47.
#pragma nv_diag_suppress 47
#define CUDA_VERSION CUDART_VERSION
namespace __cuda_inline {
using size_type = decltype(sizeof 0);
template <class __T> using identity = __T;
template <class __T, size_type __N> using array = __T[__N];
template <class, class> struct same { static constexpr bool value = false; };
template <class __T> struct same<__T, __T> { static constexpr bool value = true; };
}
