//! What nvcc takes, and NVRTC by itself does not.

use crate::nvrtc::{self, confirm, confirm_slices};
use crate::support::{read, read_file, signatures};

#[test]
fn a_lambda_may_be_marked_for_the_device() {
    confirm(&read_file(
        "#define BOTH __host__ __device__
         #define LAMBDA [=] __device__
         [[nodiscard]] __device__ int one() { return 1; }
         __global__ void k(int* x) {
             *x = [=] __device__ (int a) { return a; }(one()) + [] BOTH { return 2; }()
                + LAMBDA(int a) { return a; }(3) + [](int a) __device__ -> int { return a; }(4);
         }",
    ));
}

#[test]
fn what_is_there_only_for_nvcc_is_compiled() {
    let unit =
        read_file("#ifdef __NVCC__\n#include <cuda/std/limits>\n__global__ void k(int) {}\n#endif");
    assert_eq!(signatures(&unit), ["k(int)"]);
    confirm(&unit);
}

#[test]
fn names_that_come_with_the_host_compiler_and_its_headers_are_there() {
    let unit = read_file(
        "#include <cufft.h>
         #include <functional>
         #include <sys/types.h>
         using namespace std;
         __global__ void k(cufftComplex* z, cufftDoubleReal scale, u_int32_t n) {
             static_assert(__FLT_MAX__ == numeric_limits<float>::max() && __INT_MAX__ == ~0u / 2);
             static_assert(__builtin_inff() > __DBL_MAX__);
             swap(z->x, z->y);
             z->x = std::plus<float>()(z->x, scale * n);
         }",
    );
    assert_eq!(signatures(&unit), ["k(::float2*, double, unsigned int)"]);
    confirm(&unit);
}

#[test]
fn the_device_runtime_needs_no_header_and_gives_no_warning() {
    let unit = read("__global__ void k() { cudaGridDependencySynchronize(); }");
    let artifact = cuda_inline_compiler::compile(&nvrtc::request(&unit, None, "sm_90")).unwrap();
    assert!(artifact.warnings().is_empty(), "{}", artifact.log);
}

#[test]
fn gnu_keywords_compile() {
    let unit = read(
        "#define FENCE __asm__ __volatile__(\"membar.gl;\")
         __global__ void k(int* out) {
           register int i = 1; FENCE; __asm(\"\"); cudaGridDependencySynchronize(); *out = i;
         }",
    );
    confirm_slices(&unit, "sm_90", &[]);
    confirm_slices(&unit, "sm_90", &["-rdc=true"]);
}

#[test]
fn math_takes_integers_and_mixed_types_without_a_header() {
    confirm(&read(
        "__device__ float2 sqrt(float2 v) { return v; }
         __global__ void exp(float* x, int n) { *x = pow(*x, 2.0) + sqrt(n) + fmax(*x, 0.0); }",
    ));
}
