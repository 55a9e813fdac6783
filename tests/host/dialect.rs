//! nvcc's dialect where the judge cannot see it: in signatures, generics, `#[kernel]` and `Program`.

use cuda_inline::{Program, Result, cuda, kernel};

use crate::{assert_fails, one};

mod signatures {
    cuda_inline::cuda! {
        #![instance("count<uint64_t>")]
        #include <cstdint>
        #include <cub/version.cuh>

        #ifdef __linux__
        template <class T> struct Wider { using type = char; };
        template <> struct Wider<long> { using type = double; };
        struct Tally { int64_t total; uint_fast16_t steps; char name[PATH_MAX]; };
        struct Wire { char tag; int value; } __attribute__((packed));

        __global__ void widen(Wider<int64_t>::type* out, Tally* tally, Wire wire) {
            *out = max(tally->total, 0L) + tally->steps + wire.value;
        }
        #endif

        __device__ int calls;
        template <class T> __global__ void count(T* out) { *out = ++calls; }

        #if CUB_VERSION >= 200000
        __global__ void modern(int* out) { *out = 1; }
        #endif
        #if CUB_VERSION < 200100
        __global__ void ancient(int* out) { *out = 1; }
        #endif
    }
}

#[test]
#[cfg(target_os = "linux")]
fn signatures_have_nvccs_types() -> Result<()> {
    use signatures::{Tally, Wire, widen};
    let mut tally = [Tally {
        total: 4,
        steps: 1 << 40,
        name: [0; 4096],
    }];
    let mut out = [0.0];
    widen().emulate(one(), (&mut out, &mut tally, Wire { tag: 0, value: 3 }))?;
    assert_eq!((out, size_of::<Wire>()), ([(1u64 << 40) as f64 + 7.0], 5));
    Ok(())
}

#[test]
fn u64_finds_the_instance_listed_with_uint64_t() -> Result<()> {
    // An instance that was not listed would be refused, since it shares a variable.
    let mut out = [0u64];
    signatures::count::<u64>().emulate(one(), (&mut out,))?;
    assert_eq!(out, [1]);
    Ok(())
}

#[test]
fn c_long_and_c_char_find_the_instances_listed_with_long_and_char() -> Result<()> {
    use std::ffi::{c_char, c_long, c_ulong};
    cuda! {
        #![instance("which<long>", "which<unsigned long>", "which<char>")]
        template <class T> struct Id { static constexpr int value = 0; };
        template <> struct Id<long> { static constexpr int value = 1; };
        template <> struct Id<unsigned long> { static constexpr int value = 2; };
        template <> struct Id<char> { static constexpr int value = 3; };
        template <class T> __global__ void which(const T* in, int* out) { *out = *in + Id<T>::value; }
    }
    let mut out = [0];
    which::<c_long>().emulate(one(), (&[10], &mut out))?;
    assert_eq!(out, [11]);
    which::<c_ulong>().emulate(one(), (&[10], &mut out))?;
    assert_eq!(out, [12]);
    which::<c_char>().emulate(one(), (&[10], &mut out))?;
    assert_eq!(out, [13]);
    which::<i16>().emulate(one(), (&[10], &mut out))?;
    assert_eq!(out, [10]);
    Ok(())
}

#[test]
fn a_kernel_under_a_librarys_version_has_its_function() -> Result<()> {
    signatures::modern().emulate(one(), (&mut [0],))?;
    assert_fails(
        signatures::ancient().compile("sm_80"),
        &["CUDA_VERSION < 12020"],
    );
    Ok(())
}

#[test]
fn i64_is_whichever_type_the_block_singles_out() -> Result<()> {
    cuda! {
        #![instance()]
        #include <cstdint>
        template <class T> struct Bits { static constexpr int value = 0; };
        template <> struct Bits<int64_t> { static constexpr int value = 64; };
        template <class T> __global__ void sized(T* out) { *out = Bits<T>::value; }
    }
    cuda! {
        #![instance()]
        #include <cstdint>
        template <class T> struct Rank { static constexpr int value = 0; };
        template <> struct Rank<long long> { static constexpr int value = 5; };
        template <class T> __global__ void ranked(T* out, int64_t more) { *out = Rank<T>::value + more; }
    }
    let mut out = [0i64];
    sized::<i64>().emulate(one(), (&mut out,))?;
    assert_eq!(out, [64]);
    ranked::<i64>().emulate(one(), (&mut out, 1))?;
    assert_eq!(out, [6]);
    Ok(())
}

#[kernel(helpers {
    template <class T> __device__ int width(T) { return 0; }
    __device__ int width(uint64_t) { return 64; }
})]
fn measures(x: &mut [u64]) {
    cuda! { x[0] = width(x[0]); }
}

#[kernel]
fn adds(x: &mut [u64], y: &mut [i64]) {
    cuda! {
        uint64_t* sum = x.data();
        long long* best = y.data();
        atomicAdd(sum, 2);
        atomicMax(best, 9);
    }
}

#[test]
fn a_kernel_over_64_bits_keeps_its_values() -> Result<()> {
    let (mut x, mut y) = ([0u64], [0i64]);
    measures().emulate(one(), (&mut x,))?;
    adds().emulate(one(), (&mut x, &mut y))?;
    assert_eq!((x, y), ([66], [9]));
    Ok(())
}

fn ptx(source: &str) -> Result<String> {
    Ok(Program::new(source)
        .kernel("k")?
        .compile("sm_80")?
        .ptx()
        .to_owned())
}

#[test]
#[cfg(target_os = "linux")]
fn a_program_has_nvccs_dialect() -> Result<()> {
    let source = r#"
        #if defined(__GNUC__) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
        #include <x86intrin.h>
        #define PACKED __attribute__((packed))
        #endif
        #ifndef INT_MAX
        #define INT_MAX 7
        #endif
        struct Wire { char tag; int value; } PACKED;
        static_assert(INT_MAX > 7 && sizeof(Wire) == 5 && sizeof(fmax(1.f, 1)) == 8);
        __global__ void k(int* out) {
            *out = __builtin_popcount(*out);
            __asm__ __volatile__("");
        }"#;
    assert!(ptx(source)?.contains("popc.b32"));
    Ok(())
}

#[test]
fn a_program_may_lean_on_long_long() -> Result<()> {
    let kernel = "__global__ void k(uint64_t* out) { atomicAdd(out, 3); atomicMax(out + 1, 4); }";
    for start in [
        "#include <cstdint>",
        "typedef unsigned long long uint64_t;\n#include <cuda/std/cstdint>",
    ] {
        let ptx = ptx(&format!("{start}\n{kernel}"))?;
        assert!(
            ptx.contains(".add.u64") && ptx.contains(".max.u64"),
            "{ptx}"
        );
    }
    Ok(())
}

#[test]
fn an_error_is_about_the_text_as_it_was_written() {
    let line = "__global__ void k(uint64_t* x) { atomicAdd(x, pow(2.f, 3) + __GNUC__ + typo); }";
    let message = ptx(&format!("#include <cstdint>\n{line}"))
        .unwrap_err()
        .to_string();
    let caret = format!("  {line}\n  {}^", " ".repeat(line.find("typo").unwrap()));
    assert!(message.contains(&caret), "{message}");
}
