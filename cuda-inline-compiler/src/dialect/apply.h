// libcu++'s `apply` does not know our `array` and `pair`.
#if __cplusplus >= 201703L
#include <array>
namespace __cuda_inline {
template <class __F, class __T, ::std::size_t... __I>
__device__ constexpr decltype(auto) __apply(__F&& __f, __T&& __t, ::std::index_sequence<__I...>) {
    return ::cuda::std::apply(::std::forward<__F>(__f), ::cuda::std::forward_as_tuple(::std::get<__I>(::std::forward<__T>(__t))...));
}
}
#define __CUDA_INLINE_APPLY(qualifier, reference) \
    template <class __F, class __T, size_t __N> \
    __device__ constexpr decltype(auto) apply(__F&& __f, qualifier array<__T, __N> reference __a) { \
        return ::__cuda_inline::__apply(std::forward<__F>(__f), static_cast<decltype(__a)>(__a), make_index_sequence<__N>()); \
    } \
    template <class __F, class __A, class __B> \
    __device__ constexpr decltype(auto) apply(__F&& __f, qualifier pair<__A, __B> reference __p) { \
        return ::__cuda_inline::__apply(std::forward<__F>(__f), static_cast<decltype(__p)>(__p), make_index_sequence<2>()); \
    }
namespace std {
__CUDA_INLINE_APPLY(, &)
__CUDA_INLINE_APPLY(const, &)
__CUDA_INLINE_APPLY(, &&)
}
#undef __CUDA_INLINE_APPLY
#endif
