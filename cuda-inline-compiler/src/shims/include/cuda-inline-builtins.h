// GCC's built-in functions of integers. Like those they work in a constant, where the device's own
// instructions cannot be used. Each is one expression, for the sake of C++11.
#pragma once
// The member is the last argument, and those before it are the parts of a type.
#define __CUDA_INLINE_OFFSET(...) __CUDA_INLINE_OFFSET_PICK(__VA_ARGS__, 6, 5, 4, 3, 2, 1, )(__VA_ARGS__)
#define __CUDA_INLINE_OFFSET_PICK(a, b, c, d, e, f, n, ...) __CUDA_INLINE_OFFSET_##n
#define __CUDA_INLINE_OFFSET_OF(member, ...) ((size_t)__INTADDR__(&((__VA_ARGS__*)0)->member))
#define __CUDA_INLINE_OFFSET_2(a, member) __CUDA_INLINE_OFFSET_OF(member, a)
#define __CUDA_INLINE_OFFSET_3(a, b, member) __CUDA_INLINE_OFFSET_OF(member, a, b)
#define __CUDA_INLINE_OFFSET_4(a, b, c, member) __CUDA_INLINE_OFFSET_OF(member, a, b, c)
#define __CUDA_INLINE_OFFSET_5(a, b, c, d, member) __CUDA_INLINE_OFFSET_OF(member, a, b, c, d)
#define __CUDA_INLINE_OFFSET_6(a, b, c, d, e, member) __CUDA_INLINE_OFFSET_OF(member, a, b, c, d, e)
namespace __cuda_inline {
__device__ constexpr int __width(unsigned long long __x) { return __x ? 1 + __width(__x >> 1) : 0; }
__device__ constexpr int __ones(unsigned long long __x) { return __x ? 1 + __ones(__x & (__x - 1)) : 0; }
__device__ constexpr unsigned long long __reversed(unsigned long long __x, int __bytes) {
    return __bytes ? (__x & 255) << 8 * (__bytes - 1) | __reversed(__x >> 8, __bytes - 1) : 0;
}
__device__ constexpr decltype(sizeof 0) __text_length(const char* __text) {
    return *__text ? 1 + __text_length(__text + 1) : 0;
}
__device__ constexpr bool __is_zero(const char* __text) { return !*__text || (*__text == '0' && __is_zero(__text + 1)); }
template <bool __Holds> __device__ constexpr unsigned __no_payload() {
    static_assert(__Holds, "a NaN's payload cannot be given as text here; write its bits with `__builtin_bit_cast`");
    return 0;
}

template <class __T> __device__ constexpr int __bits_clz(__T __x) {
    return __builtin_is_constant_evaluated() ? 8 * (int)sizeof __x - __width(__x) : sizeof __x == 4 ? __clz((int)__x) : __clzll((long long)__x);
}
template <class __T> __device__ constexpr int __bits_ffs(__T __x) {
    return __builtin_is_constant_evaluated() ? __width(__x & (0 - __x)) : sizeof __x == 4 ? __ffs((int)__x) : __ffsll((long long)__x);
}
template <class __T> __device__ constexpr int __bits_popcount(__T __x) {
    return __builtin_is_constant_evaluated() ? __ones(__x) : sizeof __x == 4 ? __popc((unsigned)__x) : __popcll(__x);
}
template <class __T> __device__ constexpr int __bits_ctz(__T __x) { return __bits_ffs(__x) - 1; }
template <class __T> __device__ constexpr int __bits_parity(__T __x) { return __bits_popcount(__x) & 1; }
template <class __T> __device__ constexpr __T __swap_bytes(__T __x) {
    return (__T)(__builtin_is_constant_evaluated() ? __reversed(__x, sizeof __x)
        : ((unsigned long long)__byte_perm((unsigned)__x, 0, 0x0123) << 32 | __byte_perm((unsigned)((unsigned long long)__x >> 32), 0, 0x0123)) >> (64 - 8 * sizeof __x));
}
}
