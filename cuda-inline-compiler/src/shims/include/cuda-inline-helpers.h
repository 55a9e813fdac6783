// What the rewritten parts of a text, and the stand-ins for GCC's built-ins, refer to.
namespace __cuda_inline {
template <class __T> struct __object { typedef __T __type; };
template <class __T> struct __object<__T&> { typedef __T __type; };
template <class __T> struct __object<__T&&> { typedef __T __type; };
template <class __T> using __object_t = typename __object<__T>::__type;

// The second argument of `pow`: an `int` becomes a `double` if the first is a real number.
template <class __Base, class __T> struct __power { typedef __T __type; };
template <> struct __power<const volatile float, int> { typedef double __type; };
template <> struct __power<const volatile double, int> { typedef double __type; };
template <class __Base, class __T>
__device__ constexpr typename __power<const volatile __object_t<__Base>, __T>::__type __exponent(__T __given) {
    return __given;
}

// The result of `isnan` and its kin. A library's overload may give a vector.
template <class __T> __device__ constexpr __T __truth(__T __given) { return __given; }
__device__ constexpr bool __truth(int __given) { return __given != 0; }
}
