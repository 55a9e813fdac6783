use cuda_inline_syntax::Input;

use crate::nvrtc::{self, confirm, confirm_slices};
use crate::support::{input, read, read_file, read_with, record, signatures};

pub const PROGRAM: &str = r#"
#include <iostream>
#include <vector>
#include <stdio.h>
#include "cublas_v2.h"
#include <torch/extension.h>
using namespace std;
using namespace torch::indexing;
using std::vector;
namespace fs = std::filesystem;
typedef std::vector<float> host_vector;
static cublasHandle_t host_handle;
int n = 5, *count;
const dim3 host_block(16, 16);
const std::string host_name = "x";
const char* host_names[] = {"a", "b"};
constexpr int size = 4;
texture<float, 1> host_texture;
struct host_timer { cudaEvent_t start; std::chrono::seconds limit; };
struct host_user { host_timer timer; };
struct host_file;
struct host_file { FILE* file; };
struct context { at::Tensor host_tensor; };
struct host_pool { virtual ~host_pool() = default; virtual void* take() = 0; };
struct host_derived : host_pool { void* take() override { return nullptr; } };
template <class T> struct host_blas;
template <> struct host_blas<float> { static constexpr cublasDataType_t type = CUDA_R_32F; };
template <class T> struct Traits { static constexpr int lanes = 1; };
template <> struct Traits<c10::Half> { static constexpr int host_lanes = 2; };
struct Streams { cudaStream_t stream = nullptr; cudaEvent_t event; cudaError_t status; cudaArray_t array; };
struct Scale {
  float factor;
  static int host_instances;
  using host_alias = std::string;
  Scale() = default;
  Scale(const std::string& host_text) : factor{std::stof(host_text)} {}
  ~Scale() { std::cout << "host_gone"; }
  __host__ void host_print() const;
  friend std::ostream& operator<<(std::ostream& host_out, const Scale&);
  constexpr int rank() const { return size; }
  __device__ float operator()(float x) const;
  __device__ float again(float x) const;
};
int Scale::host_instances = 0;
void Scale::host_print() const {}
__device__ float Scale::operator()(float x) const { return x * factor * rank(); }
inline float Scale::again(float x) const { return x; }
struct Unused { __device__ int operator()(int x) const { return -x; } };
__device__ float2 operator+(float2 a, float2 b) { return make_float2(a.x + b.x, a.y + b.y); }
std::ostream& operator<<(std::ostream& host_out, float2 v) { return host_out; }
inline float max(float host_a, float host_b) { return host_a; }
__device__ float widen(float x) { return x; }
__device__ float widen(at::Half host_half) { return host_half; }
__device__ void unreached() { TORCH_CHECK(false); }
C10_DIAGNOSTIC_PUSH("host_warning")
#define BOTH(T) \
  __global__ void fill_##T(T* out) { *out = size; } \
  void host_fill_##T(T* out) { fill_##T<<<1, 1>>>(out); }
BOTH(int) BOTH(float);
__global__ void scale(int n, Scale f, float2* v) {
  int context = n * Traits<float>::lanes, count = 0;
#pragma unroll
  for (int i = 0; i < size; i++) v[i] = v[i] + make_float2(max(f(context), f.again(count)), widen(INFINITY));
}
template <class T> void host_launch(T x) try { scale<<<1, 1>>>(1, {}, 0); } catch (...) {}
extern "C" int main(int argc, char** argv) {
#define DEFINED_IN_MAIN 3
#pragma omp parallel for
  for (auto host_lambda = [&] { return '}'; };;) {}
}
__global__ void after(char (*out)[DEFINED_IN_MAIN], half h) {}
PYBIND11_MODULE(TORCH_EXTENSION_NAME, host_module) { host_module.def("f", &main); }
"#;

#[test]
fn host_code_is_passed_over() {
    let unit = read_file(PROGRAM);
    assert_eq!(
        signatures(&unit),
        [
            "fill_int(int*)",
            "fill_float(float*)",
            "scale(int, ::Scale, ::float2*)",
            "after(::__cuda_inline::__array<char, 3>*, ::__half)"
        ]
    );
    let file = &unit.files[1];
    let left: Vec<&str> = file
        .text
        .lines()
        .filter(|line| {
            (line.contains("host_") && !line.contains("##")) || line.contains("unreached")
        })
        .collect();
    assert_eq!(left, [""; 0]);
    assert_eq!(file.text.lines().count(), file.original.lines().count());
    assert_eq!(
        unit.skipped_includes,
        [
            "<iostream>",
            "<vector>",
            "\"cublas_v2.h\"",
            "<torch/extension.h>"
        ]
    );
    assert!(unit.records[record(&unit, "Unused")].is_kept);
    assert!(!unit.records[record(&unit, "context")].is_kept);
    confirm(&unit);
    confirm_slices(&unit, "sm_90", &[]);
}

#[test]
fn what_stays_keeps_its_column() {
    let text = "int host() { return 'é'; } __global__ void k() {}\n";
    assert_eq!(
        read(text).files[0].text,
        format!("{}__global__ void k() {{}}\n", " ".repeat(28))
    );
}

#[test]
fn a_slice_holds_only_what_its_kernel_needs() {
    let unit = read(
        "__device__ int leaf() { return 1; } __device__ int branch() { return leaf(); }
         __device__ int spare() { return 2; } __device__ int for_method() { return 3; }
         struct S { __device__ int f() { return for_method(); } };
         __global__ void sum(int* out) { *out = spare(); }
         __global__ void k(int* out) { int sum = branch(); *out = sum; }",
    );
    let text = &nvrtc::request(&unit, Some(&unit.kernels[1].chunks), "sm_90").headers[0].text;
    assert!(
        ["int leaf", "int branch", "int for_method"]
            .iter()
            .all(|name| text.contains(name))
    );
    assert!(!text.contains("spare") && !text.contains("void sum"));
    confirm_slices(&unit, "sm_90", &[]);
}

#[test]
fn mistakes_in_the_root_text_reach_the_compiler() {
    for (text, complaint) in [
        (
            "__host__ float helper(float x) { return x; } __global__ void k(float* p) { *p = helper(1); }",
            "__host__",
        ),
        (
            "void forgot(int* p) { p[threadIdx.x] = absent; } __global__ void k() {}",
            "absent",
        ),
        ("__global void typo() {} __global__ void k() {}", "__global"),
        ("struct S { flaot x; }; __global__ void k() {}", "flaot"),
        (
            "__device__ int unused() { return absent; } __global__ void k() {}",
            "absent",
        ),
        ("__global__ void k(flaot* p) {}", "flaot"),
        ("struct S { int i; } __global__ void k() {}", "error"),
        ("constexpr int n = 1\n__global__ void k() {}", "expected"),
        ("__global__ void k(int n { }", "expected"),
        (
            "__global__ void j() { f(1; }\n__global__ void k() {}",
            "expected",
        ),
        (
            "namespace n { __global__ void j() { if (1) { }\n__global__ void k() {} }",
            "error",
        ),
        (
            "__global__ void j() { } }\n__global__ void k() {}",
            "expected",
        ),
        ("__device__ void f()\n__global__ void k() {}", "expected"),
    ] {
        let unit = read(text);
        assert_eq!(unit.errors, [], "{text}");
        assert!(
            unit.kernels
                .iter()
                .any(|kernel| kernel.name.identifier == "k"),
            "{text}"
        );

        let log = nvrtc::run(&nvrtc::request(&unit, None, "sm_90")).expect_err(text);
        assert!(log.contains(complaint), "{text}: {log}");
    }
}

#[test]
fn what_device_code_uses_is_kept_without_its_mark() {
    let unit = read("int calls; float helper(float x) { return ++calls; }
         __host__ constexpr int four() { return 4; }
         struct S { int i; S() : i(four()) {} int get() { return i; } int operator()() { return 1; } };
         __global__ void k(float* p) { S s; *p = helper(1) + s.get() + s(); }");
    assert!(unit.kernels[0].reaches.mutable_state);
    confirm_slices(&unit, "sm_90", &[]);

    let unit = read_file(
        "#ifndef __CUDACC_RTC__\n#define HD __host__ __device__ inline\n#else\n#define HD inline\n#endif
         struct V { float x; HD V(float x) : x(x) {} HD V operator-() const { return -x; } };
         __global__ void k(V* v) { *v = -V(1); }",
    );
    confirm_slices(&unit, "sm_90", &[]);
}

#[test]
fn a_specialisation_is_never_dropped_from_under_its_user() {
    let unit = read_file(
        "template <class T> struct Mode { static constexpr int value = 0; };
         template <> struct Mode<float> { static constexpr int value = cudaReadModeNormalizedFloat; };
         __global__ void k() { static_assert(Mode<float>::value == 1); }",
    );
    confirm(&unit);
}

#[test]
fn a_type_wrongly_taken_for_the_hosts_keeps_its_operators() {
    let unit = read_file(
        "#include <vector>
         struct Sampler { cudaTextureReadMode mode; __device__ int get() const; };
         __device__ int Sampler::get() const { return mode; }
         __device__ int operator+(Sampler s, int i) { return s.get() + i; }
         __device__ int weigh(int i) { return i; } __device__ int weigh(Sampler s) { return s + 1; }
         __global__ void k(Sampler* s, int* out) { *out = weigh(*s); }",
    );
    confirm_slices(&unit, "sm_90", &[]);
}

#[test]
fn a_macro_may_stamp_host_methods_into_a_record() {
    let unit = read_file(
        "#define RECORD(N) struct N { int i; void print() {} constexpr int one() const { return 1; } };
         RECORD(A) RECORD(B)
         __global__ void k(A a, int* out) { *out = a.one(); }",
    );
    confirm(&unit);
}

#[test]
fn a_rewritten_call_keeps_to_its_lines() {
    let unit = read_file(
        "#define BOTH(s) __global__ void k() { static_assert(sizeof(s) == 4); } void host() {}
         BOTH(R\"x(a\nb)x\")
         static_assert(__LINE__ == 4);",
    );
    confirm(&unit);
}

#[test]
fn headers_are_implied_by_use_alone() {
    let unit = read(
        "typedef unsigned char uint8_t; void host(float f = FLT_MAX) {}
         #define PI M_PI
         __global__ void k(uint8_t* p, uint n) { *p = std::min(INT_MAX, 1) * PI * std::numeric_limits<float>::max(); }",
    );
    assert_eq!(
        unit.slicing.implied_headers,
        ["algorithm", "limits", "limits.h", "math.h", "stdlib.h"]
    );
    confirm(&unit);
}

#[test]
fn what_is_mentioned_later_is_kept() {
    let files = [(
        "k.cu",
        "constexpr int wanted = 1, also = 2;\nconstexpr int unwanted = 3;",
    )];
    let unit = read_with(
        Input {
            mentions: vec!["wanted + 1".into()],
            ..input("#include \"k.cu\"")
        },
        &files,
    );
    assert_eq!(
        unit.files[1].text.trim(),
        "constexpr int wanted = 1, also = 2;"
    );
}

/// In the manner of a header-only library for the host, such as fmt.
const HOST_LIBRARY: &str = "
#include <string>
namespace lib {
inline int width(char c) { return 1; }
template <class T> struct mapper { static int map(int); };
struct text { constexpr text() : length(lib_strlen(\"\")) {} int length; };
constexpr bool operator==(text a, text b) { return a.length == b.length; }
static_assert(sizeof(decltype(mapper<int>::map(1))) == 4);
struct options { std::string name; using type = decltype(mapper<char>::map(1)); };
template <class T> struct box { T held; };
template <class T> constexpr T operator-(box<T> it) { return -it.held; }
constexpr int depth(...) { return 0; }
template <class T> constexpr int depth(box<T>) { return 1; }
class half { std::string digits; };
struct Plain { int count; void print(); };
}
";

#[test]
fn of_a_host_library_only_plain_data_and_what_kernels_name_is_compiled() {
    let kernel = "#include \"lib.h\"
        #include <cuda_fp16.h>
        __global__ void narrow(half* x) { *x = 1; }
        using lib::box;
        template <class T> struct Same { typedef T type; };
        __global__ void k(box<int> it, Same<int>::type* out) {
            static_assert(lib::depth(lib::box<int>{}) == 1);
            int text = -it;
            *out = text;
        }";
    let files = [("k.cu", kernel), ("lib.h", HOST_LIBRARY)];
    let unit = read_with(input("#include \"k.cu\""), &files);
    confirm(&unit);
    confirm_slices(&unit, "sm_90", &[]);
    assert!(unit.records[record(&unit, "Plain")].is_kept);
    assert!(!unit.records[record(&unit, "mapper")].is_kept);
}

#[test]
fn a_kernel_that_leans_on_a_host_library_is_told_from_its_neighbours() {
    let unit = read_file(
        "#include <torch/extension.h>
         namespace thrust { struct own {}; }
         __global__ void halves(at::Half* x) {}
         __global__ void floats(float* x, thrust::own) { int at = 0; x[at] = 1; }",
    );
    let libraries = unit.kernels.iter().map(|it| it.host_library.as_deref());
    assert_eq!(libraries.collect::<Vec<_>>(), [Some("at"), None]);
}

#[test]
fn a_function_stays_though_its_result_was_taken_for_the_hosts() {
    confirm(&read_file(
        "#include <vector>
         struct Sampler { cudaTextureReadMode mode; };
         __device__ Sampler make_sampler() { return {}; }
         __global__ void k(int* out) { *out = make_sampler().mode; }",
    ));
}

#[test]
fn overloads_and_aliases_of_a_template_taken_for_the_hosts_stay() {
    confirm(&read_file(
        "#include <vector>
         template <int N> struct Atom;
         template <> struct Atom<1> { cudaTextureReadMode mode; };
         template <class T> __device__ constexpr int rank(T) { return 0; }
         template <int N> __device__ constexpr int rank(Atom<N>) { return N; }
         struct Mode { cudaTextureReadMode mode; };
         struct Traits { using Mode = Mode; };
         __global__ void k(Traits) { static_assert(rank(Atom<1>{}) == 1); }",
    ));
}
