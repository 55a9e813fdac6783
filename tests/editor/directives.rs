//! Directives whose ends the tokens alone do not show.

use cuda_inline::cuda;

use crate::one;

#[test]
fn a_macro_of_several_words() {
    cuda! {
        #define OFFSET unsigned long long
        __global__ void put(OFFSET* out, OFFSET value) { *out = value; }
    }
    let kernel = put(); // is PutKernel
    let mut out = [0u64];
    kernel.emulate(one(), (&mut out, 1u64 << 40)).unwrap();
    assert_eq!(out, [1 << 40]);
}

#[test]
fn a_macro_that_stamps_kernels() {
    cuda! {
        #define DOUBLER(NAME, T) __global__ void NAME(T* x) { *x *= 2; }
        DOUBLER(double_short, short)
    }
    let kernel = double_short(); // is DoubleShortKernel
    let mut x = [4i16];
    kernel.emulate(one(), (&mut x,)).unwrap();
    assert_eq!(x, [8]);
}

#[test]
fn macros_for_qualifiers() {
    cuda! {
        #define ENTRY extern "C" __global__
        #define INLINE __device__ __forceinline__
        INLINE int seven() { return 7; }
        ENTRY void lucky(int* out) { *out = seven(); }
    }
    let kernel = lucky(); // is LuckyKernel
    let mut out = [0];
    kernel.emulate(one(), (&mut out,)).unwrap();
    assert_eq!(out, [7]);
}

#[test]
fn a_macro_without_a_value() {
    cuda! {
        #define WIDE // No value.
        typedef unsigned slot;
        #ifdef WIDE
        typedef double real;
        #else
        typedef float real;
        #endif
        __global__ void mark(real* out, slot at) { out[at] = 1; }
    }
    let kernel = mark(); // is MarkKernel
    let mut out = [0f64; 2];
    kernel.emulate(one(), (&mut out, 1u32)).unwrap();
    assert_eq!(out, [0.0, 1.0]);
}

#[test]
fn a_space_decides_whether_a_macro_has_parameters() {
    cuda! {
        #define PAIRS(n) (((n) + 1) / 2)
        #define LANES 9
        #define ALL (LANES)
        struct Lanes { float pairs[PAIRS(LANES)]; int all[ALL]; };
    }
    let pairs = Lanes::default().pairs; // is [f32; 5]
    let all = Lanes::default().all; // is [i32; 9]
    assert_eq!((pairs, all), ([0.0; 5], [0; 9]));
}

#[test]
fn a_directive_in_macro_rules() {
    macro_rules! storing {
        ($sign:tt) => {
            cuda! {
                #define BYTE $sign char
                __global__ void keep(BYTE* out) { *out = 200; }
            }
        };
    }
    storing!(unsigned);
    let kernel = keep(); // is KeepKernel
    let mut out = [0u8];
    kernel.emulate(one(), (&mut out,)).unwrap();
    assert_eq!(out, [200]);
}
