// nvcc knows this macro everywhere. cuda.h defines it again, which is warning 47.
#pragma nv_diag_suppress 47
#define CUDA_VERSION CUDART_VERSION
// Every name here is a reserved one, since a flag such as `-Dvalue=1` reaches this text too.
namespace __cuda_inline {
using __size_type = decltype(sizeof 0);
template <class __T> using __identity = __T;
template <class __T, __size_type __N> using __array = __T[__N];
template <class, class> struct __same { static constexpr bool __holds = false; };
template <class __T> struct __same<__T, __T> { static constexpr bool __holds = true; };
// A `const volatile` type without the `__restrict__` that it or its elements may have.
template <class __T> struct __unrestricted { using __type = __T; };
template <class __T> struct __unrestricted<__T* const volatile __restrict__> { using __type = __T* const volatile; };
template <class __T, __size_type __N> struct __unrestricted<__T[__N]> { using __type = typename __unrestricted<__T>::__type[__N]; };
// Whether two types differ at most in their own qualifiers, of which Rust knows nothing.
template <class __A, class __B> using __alike =
    __same<typename __unrestricted<const volatile __A>::__type, typename __unrestricted<const volatile __B>::__type>;
template <class, int> struct __nth;
template <class __T, class... __R> struct __nth<void(__T, __R...), 0> { using __type = __T; };
template <class __T, class... __R, int __N> struct __nth<void(__T, __R...), __N> : __nth<void(__R...), __N - 1> {};
template <class __F, int __N> using __parameter = typename __nth<__F, __N>::__type;
// Whether it is an aggregate that starts with a number, which tells a bit-field from an empty member.
template <class, class = void> struct __starts_with_number { static constexpr bool __holds = false; };
#if __cplusplus >= 201703L
template <bool> struct __only_if;
template <> struct __only_if<true> { using __type = void; };
struct __any_number { template <class __T, class = typename __only_if<!__is_class(__T)>::__type> operator __T() const; };
template <class __T> struct __starts_with_number<__T, decltype((typename __only_if<sizeof(__T) == 1 && __is_aggregate(__T)>::__type*)0, void(__T{__any_number()}))> {
    static constexpr bool __holds = true;
};
#endif
// Twice a parameter's size, and one more if it holds no data: it is empty, or all that it holds is.
// As a function's parameter the type decays, and a reference is passed as a pointer.
template <class> struct __extent;
template <class __T> struct __extent<void(__T&)> { static constexpr __size_type __value = 2 * sizeof(__T*); };
template <class __T> struct __extent<void(__T)> {
    static_assert(!__is_polymorphic(__T), "a parameter has virtual functions, and so cannot be copied bit by bit");
    static constexpr bool __is_void = __is_empty(__T)
        || (sizeof(__T) == 1 && __is_trivially_copyable(__T) && !__has_unique_object_representations(__T)
            && !__starts_with_number<__T>::__holds);
    static constexpr __size_type __value = 2 * sizeof(__T) + __is_void;
};
}
