namespace __cuda_inline {
// The type of whatever was dropped. Any use needs it complete, and so fails, even under SFINAE.
template <unsigned __N, class...> struct __dropped {
    static_assert(__N == 0, "this uses a declaration that was dropped");
};
// A class from a header that is left out, of which device code has no value.
template <unsigned> struct __absent {};
template <unsigned> struct __absent_text { __absent_text(const char*); };
template <unsigned> struct __absent_callable {
    template <class __T, class = decltype(&__T::operator())> __absent_callable(__T);
    template <class __R, class... __A> __absent_callable(__R (*)(__A...));
};
struct __any_value { template <class __T> operator __T() const; };
__any_value __host_value();
struct __thrown { template <class __T> operator __T() const { __builtin_unreachable(); } };
inline __thrown __throw() { __trap(); return {}; }
// A field or a base of the host's library, with its layout and its kinds of copying.
template <int __Words, bool __Copyable> struct __host_class {
    __host_class() noexcept;
    __host_class(__host_class&&) noexcept;
    __host_class(const __host_class&);
    __host_class& operator=(__host_class&&) noexcept;
    __host_class& operator=(const __host_class&);
    ~__host_class();
private:
    void* __words[__Words];
};
template <int __Words> struct __host_class<__Words, false> : __host_class<__Words, true> {
    __host_class() noexcept;
    __host_class(__host_class&&) noexcept;
    __host_class& operator=(__host_class&&) noexcept;
};
template <class> struct __vector_words { static const int __value = 3; };
template <> struct __vector_words<bool> { static const int __value = 5; };
struct __absent_default { template <class __T> operator __T&() const; };
template <class __T> using __if_number = decltype(int(*(__T*)0 * 1.0));
}
