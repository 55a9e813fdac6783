#ifndef __CUDA_INLINE_TUPLE
#define __CUDA_INLINE_TUPLE
// It has overloads for our own `pair` and `array` too.
namespace std { using ::cuda::std::get; }
// A block asks `__extent` about each parameter that takes bytes, which would be in nvcc's order.
namespace __cuda_inline {
template <class> struct __extent;
template <class __A, class __B, class... __C> struct __extent<void(::cuda::std::tuple<__A, __B, __C...>)> {
    static_assert(sizeof(__A) == 0, "a `std::tuple` cannot be a parameter, as its elements lie in another order than under nvcc; pass a struct");
    static constexpr int __value = 0;
};
}
#endif
