//! What real projects have, and a plain kernel does not. nvcc judges the values of the rest, in
//! `tests/nvcc/cases/real`.

use cuda_inline::{Result, cuda};

use crate::{assert_fails, one};

/// The first value that `k` writes.
macro_rules! gives {
    ($($name:ident: $file:literal $flags:tt => $value:expr;)+) => {$(
        #[test]
        fn $name() -> Result<()> {
            cuda! {
                #![nvrtc $flags]
                #include $file
            }
            let mut out = [0.0; 64];
            k().emulate(one(), (&mut out,))?;
            assert_eq!(out[0], $value);
            Ok(())
        }
    )+};
}

gives! {
    gccs_builtins_work_in_constants: "tests/nvcc/cases/real/builtins-in-constants.cu" () => 3.0;
    a_const_float_is_folded_into_another: "tests/nvcc/cases/real/constant-made-from-a-constant.cu" () => f64::from(0.8_f32);
    what_gcc_lets_pass_is_rewritten: "tests/nvcc/cases/real/default-argument-named-like-its-parameter.cu" () => 7.0;
    a_static_method_overloads_a_plain_one: "tests/nvcc/cases/real/static-method-beside-a-plain-one.cu" () => 4.0;
    braces_narrow_for_a_constructor: "tests/nvcc/cases/real/braces-narrow-a-constructors-argument.cu" ("-w") => 3.0;
    the_toolkit_chooses_an_include: "tests/nvcc/cases/real/include-chosen-by-toolkit.cu" () => 4.0;
    curand_compiles_as_cxx14: "tests/nvcc/cases/real/old-edition-with-curand.cu" ("-std=c++14") => 48.0;
}

#[test]
fn a_gap_costs_only_the_kernels_that_have_it() -> Result<()> {
    #[allow(deprecated)]
    mod file {
        cuda_inline::cuda! { #include "files/gaps.cu" }
    }
    let mut out = [0];
    file::plain().emulate(one(), (&mut out,))?;
    assert_eq!(out, [1]);
    assert_fails(
        file::tested().compile("sm_90"),
        &["`tested`", "NVRTC lacks", "bitset"],
    );
    assert_fails(
        file::counted().compile("sm_90"),
        &["`counted`", "NVRTC lacks"],
    );
    Ok(())
}

#[test]
fn what_only_looks_like_a_variable_is_no_shared_state() -> Result<()> {
    cuda! {
        #![instance()]
        __host__ __device__ inline int twice(int x) {
        #ifndef __CUDA_ARCH__
            static int calls;
            ++calls;
        #endif
            return 2 * x;
        }
        template <int T> struct Count {};
        template <class T> __device__ T conjugate(T const& z);
        __device__ const char* colour(int i) { static const char* all[2] = {"red", "tan"}; return all[i % 2]; }
        template <class T> __device__ T conjugate(T const& z) { return z; }
        template <int N> __global__ void put(int* out) { out[0] = conjugate(twice(N)) + colour(N)[3]; }
    }
    let mut out = [0];
    put::<4>().emulate(one(), (&mut out,))?;
    assert_eq!(out, [8]);
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn gccs_integers_and_the_librarys_constants_need_no_flag() -> Result<()> {
    cuda! {
        #![nvrtc("-std=c++20")]
        #include <bit>
        #include <cstdio>
        #include <cstdlib>
        #include <limits>
        constexpr int depth(int n) {
            if (n <= 0) { std::fprintf(stderr, "bad size"); std::abort(); }
            return n == 1 ? 0 : 1 + depth(n / 2);
        }
        __global__ void k(unsigned long long* out) {
            constexpr int levels = depth(8);
            out[0] = ((unsigned __int128)out[0] * out[1]) >> 64;
            out[1] = std::numeric_limits<unsigned __int128>::max() >> 124;
            out[2] = levels + __COUNTER__ + std::bit_cast<unsigned>(0.0f);
        }
    }
    let mut out = [1 << 40, 1 << 30, 0];
    k().emulate(one(), (&mut out,))?;
    assert_eq!(out, [64, 15, 3]);
    Ok(())
}

#[test]
fn a_gap_is_found_behind_a_macro_or_in_a_part_of_std() -> Result<()> {
    #[allow(deprecated)]
    mod file {
        cuda_inline::cuda! { #include "files/hidden-gaps.cu" }
    }
    let mut out = [0];
    file::plain().emulate(one(), (&mut out,))?;
    assert_eq!(out, [1]);
    assert_fails(file::in_macro().compile("sm_90"), &["NVRTC lacks"]);
    assert_fails(file::in_helper().compile("sm_90"), &["NVRTC lacks"]);
    assert_fails(file::in_member().compile("sm_90"), &["rbegin"]);
    Ok(())
}

#[test]
fn no_macro_changes_our_assertions() -> Result<()> {
    cuda! {
        #![nvrtc("-Didentity=0.5f")]
        #![shared_bytes(k = "count * sizeof(S)")]
        #define array 2
        #define size_type 1
        struct S { int count; float same[2]; };
        __global__ void k(S s, float* y) { *y = identity + size_type + array + s.same[1]; }
        #define same 4
        #define count 8
        #define value 1
        #define S char
    }
    let mut y = [0.0];
    k().emulate(
        one(),
        (
            S {
                count: 0,
                same: [0.0, 4.0],
            },
            &mut y,
        ),
    )?;
    assert_eq!(y, [7.5]);
    Ok(())
}

#[test]
fn a_macro_of_the_c_library_can_become_an_enumerator() -> Result<()> {
    cuda! {
        __device__ int early() { return FP_ZERO; }
        namespace library {
        enum { FP_ZERO =
        #define FP_ZERO 2
            FP_ZERO };
        }
        __global__ void k(int* out) { out[0] = early() + FP_ZERO; }
    }
    let mut out = [0];
    k().emulate(one(), (&mut out,))?;
    assert_eq!(out, [4]);
    Ok(())
}

/// Work that doubled with each level would not end.
#[test]
fn deeply_nested_structs_build() {
    cuda! { #include "files/nested.cu" }
    assert_eq!(size_of::<S24>(), 1 << 24);
}
