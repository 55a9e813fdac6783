#ifndef __CUDA_INLINE_PROBES
#define __CUDA_INLINE_PROBES
namespace __cuda_inline {
template <unsigned long long> __global__ void __value() {}
template <class> __global__ void __signature() {}
template <unsigned long long...> struct __facts;
template <class, class = void> struct __target { enum : unsigned long long { __size = 0 }; };
template <class __T> struct __target<__T*, decltype(void(sizeof(__T)))> { enum : unsigned long long { __size = sizeof(__T) }; };
template <class> struct __access { enum { __kind = 0 }; };
template <class __T> struct __access<__T*> { enum { __kind = 1 }; };
template <class __T> struct __access<const __T*> { enum { __kind = 2 }; };
template <class... __A> auto __address(void (*)(__A...)) -> void (*)(__A...);
template <class... __A> auto __describe(void (*)(__A...)) -> void (*)(
    __facts<sizeof(__A)..., alignof(__A)..., __access<__A>::__kind..., __target<__A>::__size...>*, __A...);
}
#endif
