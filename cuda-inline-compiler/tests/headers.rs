//! The stand-ins for the standard headers, alone and together with the toolkit's.
//!
//! Most checks are `static_assert`s in the files under `tests/headers`.

use cuda_inline_compiler::{Arch, Goal, Request, compile};

const STANDARD: &str = "assert.h float.h inttypes.h limits.h math.h stdbool.h stddef.h stdint.h \
    stdio.h stdlib.h string.h cassert cfloat cinttypes climits cmath cstdbool cstddef cstdint \
    cstdio cstdlib cstring algorithm array functional initializer_list limits type_traits utility";

const TOOLKIT: &str = "cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h cuda.h \
    cuda_fp16.h cuda_bf16.h cuda_fp8.h cooperative_groups.h cooperative_groups/reduce.h mma.h \
    curand_kernel.h cuComplex.h cuda/atomic cuda/barrier cuda/std/array cuda/std/cmath \
    cuda/std/complex cuda/std/limits cuda/std/tuple";

/// Includes CUB, where NVRTC can read it.
const CUB: &str = "#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define WITH_CUB
#include <cub/cub.cuh>
#endif
";

fn includes(names: &str) -> String {
    let lines = names
        .split_whitespace()
        .map(|name| format!("#include <{name}>\n"));
    lines.collect()
}

fn request(source: &str, flags: &[&str]) -> Request {
    let mut request = Request::new("headers", Arch::of_device(8, 0), source);
    request.flags = flags.iter().map(|flag| (*flag).to_owned()).collect();
    request.goal = Goal::Ptx;
    request
}

/// The PTX of `source`, which must compile without a warning.
#[track_caller]
fn ptx(source: &str, flags: &[&str]) -> String {
    let artifact = compile(&request(source, flags)).unwrap();
    let mut warnings = artifact.warnings();
    // CUDA 12.9's CUB uses its own deprecated members.
    warnings.retain(|it| !(it.message.contains("cub::") && it.message.contains("deprecated")));
    assert!(warnings.is_empty(), "{}", artifact.log);
    artifact.ptx
}

#[test]
fn each_header_stands_alone_and_may_be_repeated() {
    for name in STANDARD.split_whitespace() {
        ptx(&includes(name).repeat(2), &[]);
    }
}

#[test]
fn every_language_standard_works() {
    for standard in ["-std=c++11", "-std=c++14", "-std=c++20"] {
        ptx(&includes(STANDARD), &[standard]);
    }
}

#[test]
fn the_users_macros_do_not_reach_into_them() {
    let letters = ('a'..='z').chain('A'..='Z').map(String::from);
    let words = "low high result number other element values Bits Half Char Int Long";
    let names = letters.chain(words.split(' ').map(String::from));
    let macros: String = names.map(|name| format!("#define {name} @\n")).collect();
    ptx(&(macros + &includes(STANDARD)), &[]);
}

#[test]
fn no_standard_header_brings_in_libcudacxx() {
    let check = "#ifdef _LIBCUDACXX_CUDA_API_VERSION\n#error libcu++ is included\n#endif";
    ptx(&(includes(STANDARD) + check), &[]);
    assert!(compile(&request(&(includes("cuda/std/version") + check), &[])).is_err());
}

#[test]
fn the_c_library_has_the_right_types_and_values() {
    ptx(
        &(includes(STANDARD) + include_str!("headers/c_library.cu")),
        &[],
    );
}

#[test]
fn traits_and_limits_agree_with_libcudacxx() {
    ptx(
        &(includes(STANDARD) + include_str!("headers/traits.cu")),
        &[],
    );
}

#[test]
fn utilities_compute_the_right_values() {
    ptx(
        &(includes(STANDARD) + include_str!("headers/utilities.cu")),
        &[],
    );
}

fn uses_everything(first: &str, second: &str) {
    let source = [
        first,
        second,
        include_str!("headers/c_library.cu"),
        include_str!("headers/utilities.cu"),
        include_str!("headers/toolkit.cu"),
    ];
    let ptx = ptx(&source.concat(), &[]);
    for instruction in ["wmma.mma", "shfl.sync", "add.f16", "sqrt.rn.f64"] {
        assert!(ptx.contains(instruction), "no {instruction}");
    }
}

#[test]
fn toolkit_headers_work_after_ours() {
    uses_everything(&includes(STANDARD), &(includes(TOOLKIT) + CUB));
}

#[test]
fn toolkit_headers_work_before_ours() {
    uses_everything(&(includes(TOOLKIT) + CUB), &includes(STANDARD));
}

#[test]
fn a_const_binding_takes_a_plain_struct_and_a_pair_apart() {
    let source = "#include <utility>
        struct Two { int a, b; };
        __global__ void k(int* out) {
            const auto [a, b] = Two{1, 20};
            const auto [c, d] = std::pair<int, int>(300, 4000);
            *out = a + b + c + d;
        }";
    assert!(ptx(source, &[]).contains("4321"));
}

#[test]
fn assert_obeys_ndebug_at_the_point_of_inclusion() {
    let source = "#include <cassert>\n__global__ void k(int n) { assert(n > 0); }";
    assert!(ptx(source, &[]).contains("__assertfail"));
    assert!(!ptx(&format!("#define NDEBUG\n{source}"), &[]).contains("__assertfail"));
}

#[test]
fn special_values_have_the_right_bits() {
    let source = "#include <cmath>
        __global__ void k(volatile float* f, volatile int* i) {
            f[0] = -INFINITY;
            i[0] = 1000 + 100 * fpclassify(1e-40f) + 10 * fpclassify(1e-40) + fpclassify(0);
        }";
    let ptx = ptx(source, &[]);
    assert!(
        ptx.contains("-8388608") || ptx.contains("0fFF800000"),
        "{ptx}"
    );
    assert!(ptx.contains("1342"), "{ptx}");
}

#[test]
fn a_type_without_limits_is_refused_rather_than_zero() {
    let source = "#include <limits>\nstruct S {};\nS s = std::numeric_limits<S>::max();";
    let error = compile(&request(source, &[])).unwrap_err().to_string();
    assert!(error.contains("no member \"max\""), "{error}");
}

#[test]
fn a_library_may_declare_the_classes_of_floats_again() {
    ptx(
        "#include <math.h>\nnamespace library { enum { FP_NAN, FP_ZERO }; }",
        &[],
    );
}
