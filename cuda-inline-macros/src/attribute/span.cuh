// A #[kernel]'s slice. The runtime's bounds.rs reads the fault record, and must agree on its layout.
#if __CUDA_INLINE_CHECKS_BOUNDS
// The first NVRTCs of CUDA 12 cannot tell a caller's position.
#ifdef __has_builtin
#if __has_builtin(__builtin_LINE)
#define __CUDA_INLINE_HAS_POSITIONS
#endif
#endif
struct __cuda_inline_record {
    unsigned long long count, index, is_negative, size, line, block[3], thread[3];
    char name[64], file[256];
};
__device__ __cuda_inline_record __cuda_inline_fault;
#endif

namespace __cuda_inline {
#if __CUDA_INLINE_CHECKS_BOUNDS
// operator[] takes one argument, so the caller's position comes in through this conversion.
struct index {
    unsigned long long value;
    bool is_signed;
    int line;
    const char* file;

    // A second template parameter would make NVRTC give this line as the position.
    template <class __I>
#ifdef __CUDA_INLINE_HAS_POSITIONS
    __device__ index(__I __i, int __line = __builtin_LINE(), const char* __file = __builtin_FILE())
#else
    __device__ index(__I __i, int __line = 0, const char* __file = "")
#endif
        : value(+__i), is_signed(decltype(+__i)(-1) < decltype(+__i)(1)), line(__line), file(__file) {
        static_assert(sizeof(""[__i]), "as without the check, only an integer is an index");
    }
};

// Keeps the end, which for a path is the part that matters.
template <__size_type __N> __device__ void copy_text(char (&__to)[__N], const char* __from) {
    __size_type __length = 0;
    while (__from[__length]) ++__length;
    if (__length >= __N) __from += __length - (__N - 1);
    for (__size_type __at = 0; (__to[__at] = __from[__at]); ++__at) {}
}

__device__ __noinline__ inline void report(index __i, __size_type __size, const char* __name) {
    auto& __fault = __cuda_inline_fault;
    unsigned long long __earlier = atomicAdd(&__fault.count, 1ull);
    // A thread goes on, so that the others do not wait for it at a barrier, unless it seems to be
    // in a loop that only a value from beyond the end would stop.
    if (__earlier > (1u << 20)) asm volatile("exit;");
    if (__earlier) return;
    __fault.index = __i.value;
    __fault.is_negative = __i.is_signed && (long long)__i.value < 0;
    __fault.size = __size;
    __fault.line = __i.line;
    __fault.block[0] = blockIdx.x, __fault.block[1] = blockIdx.y, __fault.block[2] = blockIdx.z;
    __fault.thread[0] = threadIdx.x, __fault.thread[1] = threadIdx.y, __fault.thread[2] = threadIdx.z;
    copy_text(__fault.name, __name);
    copy_text(__fault.file, __i.file);
}

// What a bad index refers to instead. It is in global memory, so that atomics work on it.
template <__size_type __Size> struct alignas(128) spare { char bytes[__Size]; };
template <__size_type __Size> __device__ spare<__Size> spare_element;
#endif

template <class __T> struct span {
    __T* __data;
    __size_type __size;
    const char* __name;

    __device__ __T* data() const { return __data; }
    __device__ __size_type size() const { return __size; }

#if __CUDA_INLINE_CHECKS_BOUNDS
    __device__ __T& operator[](index __i) const {
        if (__i.value < __size) return __data[__i.value];
        report(__i, __size, __name);
        return *(__T*)spare_element<sizeof(__T)>.bytes;
    }
#else
    template <class __I> __device__ auto operator[](__I __i) const -> decltype(__data[__i]) {
        return __data[__i];
    }
#endif
};

// One that is absent comes with the largest length, and has no elements.
template <class __T> struct optional_span : span<__T> {
    bool __is_present;

    __device__ optional_span(__T* __data, __size_type __size, const char* __name)
        : span<__T>{__data, ~__size ? __size : 0, __name}, __is_present(~__size) {}
    __device__ explicit operator bool() const { return __is_present; }
};
}
