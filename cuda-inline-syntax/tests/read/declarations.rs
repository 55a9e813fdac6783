use cuda_inline_model::integers::{INT64, UINT64};
use cuda_inline_syntax::{Scalar, Type};

use crate::nvrtc::confirm;
use crate::support::{layout, read, record, signatures};

pub const SPELLINGS: &str = r#"
__global__ void scalars(unsigned, long unsigned int long, signed char, short int, bool b = true) {}
static __global__ void pointers(float const* __restrict__ a, float b[], const int c[][4],
                                           float* const* d, void const volatile* e) {}
void __global__ __launch_bounds__(256, 2) nothing(void) {}
__global__ void later(int n);
extern "C" {
[[maybe_unused]] __global__ void __cluster_dims__(2, 1, 1) later_still(const __grid_constant__ int4 v) {}
}
__global__ auto trailing(std::size_t n, uint8_t* p, uintptr_t u, std::int64_t i) -> void {}
__global__ void later(int n) {}
__global__ void callback(float (*f)(float, int), int (*rows)[2][3]) {}
"#;

#[test]
fn parameters_in_every_spelling() {
    let unit = read(SPELLINGS);
    let size = unit.spell(&Type::Scalar(Scalar::Size));
    assert_eq!(
        signatures(&unit),
        [
            "scalars(unsigned int, unsigned long long, signed char, short, bool)",
            "pointers(float const*, float*, ::__cuda_inline::__array<int, 4> const*, float* const*, void const volatile*)",
            "nothing()",
            "later_still(::int4)",
            &format!("trailing({size}, unsigned char*, {UINT64}, {INT64})"),
            "later(int)",
            "callback(::__cuda_inline::__identity<float(float, int)>*, ::__cuda_inline::__array<::__cuda_inline::__array<int, 3>, 2>*)",
        ]
    );
    assert_eq!(unit.kernels[0].parameters[0].name, None);
    assert_eq!(unit.kernels[0].parameters[4].name.as_deref(), Some("b"));
    assert_eq!(unit.kernels[5].chunks.len(), 2);
    confirm(&unit);
}

pub const NAMESPACES: &str = "
typedef float real;
namespace a { using real = double; struct P { real x; }; inline namespace v1 { enum E { X }; }
  namespace { __global__ void hidden(real, ::real) {} }
  __global__ void declared(P*);
}
namespace a::b { __global__ void nested(P p, E e) {} }
namespace alias = a::b;
__global__ void a::declared(P*) {}
namespace c { using a::P; using namespace a::v1; __global__ void k(P*, E, real) {} }
typedef struct Node Node;
struct Node { Node* next; struct Node* previous; };
typedef struct { int i; } Plain, *PlainPointer;
static __global__ void k(int);
__global__ void k(Node, PlainPointer) {}
__global__ void k(int) {}
";

#[test]
fn aliases_and_namespaces() {
    let unit = read(NAMESPACES);
    assert_eq!(
        signatures(&unit),
        [
            "a::hidden(double, float)",
            "a::b::nested(::a::P, ::a::v1::E)",
            "a::declared(::a::P*)",
            "c::k(::a::P*, ::a::v1::E, float)",
            "k(::Node, ::Plain*)",
            "k(int)"
        ]
    );
    assert_eq!(
        [4, 5].map(|kernel| unit.kernels[kernel].chunks.len()),
        [1, 2]
    );
    confirm(&unit);
}

#[test]
fn library_types_have_the_toolkits_layouts() {
    let vectors =
        "char uchar short ushort int uint long ulong longlong ulonglong float double".split(' ');
    let others = "dim3 half half2 nv_bfloat16 __nv_bfloat162 __nv_fp8_e4m3 __nv_fp8_e5m2 __half_raw \
        __half2_raw __nv_bfloat16_raw __nv_bfloat162_raw __nv_fp8x2_e4m3 __nv_fp8x4_e5m2 cuComplex \
        cuDoubleComplex cudaTextureObject_t cudaSurfaceObject_t cudaExtent cudaPos cudaPitchedPtr \
        curandState curandState_t curandStatePhilox4_32_10_t curandStateMRG32k3a curandStateSobol32 \
        curandStateScrambledSobol32 curandStateSobol64 curandStateScrambledSobol64 curandStateMtgp32 \
        cuda::std::uint16_t int_fast16_t intptr_t ssize_t";
    let names = vectors
        .flat_map(|element| (1..=4).map(move |lanes| format!("{element}{lanes}")))
        .chain(others.split(' ').map(String::from));
    let kernels: String = names
        .enumerate()
        .map(|(index, name)| format!("__global__ void k{index}({name}) {{}}\n"))
        .collect();
    let headers = [
        "cuda_fp8.h",
        "cuComplex.h",
        "curand_kernel.h",
        "cuda/std/cstdint",
    ]
    .map(|header| format!("#include <{header}>\n"));
    let unit = read(&(headers.concat() + &kernels));
    assert!(
        unit.kernels
            .iter()
            .all(|kernel| unit.layout(&kernel.parameters[0].ty).is_ok())
    );
    confirm(&unit);
}

#[test]
fn enums() {
    let unit = read(
        "enum Plain { A, B = 1 << 4, C, D = C + B, N = -1 };
         enum class Small : uint8_t { X = 'a', Y };
         typedef enum { Big = 0x80000000 } Wide;
         enum { Rows = 3 };
         struct S { enum Inner { I = Rows } inner; enum { P, Q } unnamed; int cells[Rows * (int)Small::Y]; };
         __global__ void k(Plain, Small, Wide, S) {}",
    );
    let values: Vec<i128> = unit.enums[0]
        .enumerators
        .iter()
        .map(|enumerator| enumerator.value)
        .collect();
    assert_eq!(values, [0, 16, 17, 33, -1]);
    let underlying: Vec<Scalar> = unit
        .enums
        .iter()
        .take(3)
        .map(|each| each.underlying)
        .collect();
    assert_eq!(
        underlying,
        [Scalar::Int, Scalar::UnsignedChar, Scalar::UnsignedInt]
    );
    assert_eq!(layout(&unit, "S").unwrap().size, 8 + 4 * 3 * 98);
    confirm(&unit);
}

pub const CONSTANTS: &str = "
constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }
constexpr unsigned log2_of(unsigned n) { return n <= 1 ? 0 : 1 + log2_of(n >> 1); }
template <class T> constexpr T power_of_two(T n) { T p = 1; while (p < n) { p <<= 1; } return p; }
constexpr int sum(int n) { int s = 0; for (int i = 0; i < n; ++i) { if (i == 2) continue; else s += i; } return s; }
static const int A = ceil_div(10, 4), B{log2_of(1024)};
struct Sizes { static constexpr size_t wide = sizeof(double) * alignof(short); };
struct S { char a[A], b[B], c[power_of_two(9)], d[sum(5)], e[Sizes::wide], f[static_cast<unsigned char>(-1)], g[0x1'0u / 010]; };
";

#[test]
fn constant_expressions_size_arrays() {
    let unit = read(CONSTANTS);
    let fields = layout(&unit, "S").unwrap().fields.unwrap();
    let sizes: Vec<u64> = fields
        .iter()
        .map(|(field, _)| unit.layout(&field.ty).unwrap().size)
        .collect();
    assert_eq!(sizes, [3, 10, 16, 8, 16, 255, 2]);
    confirm(&unit);
}

#[test]
fn a_long_chain_of_constants_is_followed() {
    let chain: String = (1..500)
        .map(|n| {
            format!(
                "constexpr int c{n} = c{} + 1; typedef t{} t{n};\n",
                n - 1,
                n - 1
            )
        })
        .collect();
    let unit = read(&format!(
        "constexpr int c0 = 1; typedef short t0; {chain} struct S {{ t499 cells[c499]; }};"
    ));
    assert_eq!(layout(&unit, "S").unwrap().size, 1000);
}

pub const RECORDS: &str = "
struct Plain { char c; double d; __device__ Plain operator+(Plain) const; };
struct __align__(32) Aligned { int i; };
struct Derived : Plain { int i; };
struct Lender { int i; char c; __device__ Lender() {} };
struct Borrower : Lender { char d; };
#pragma pack(push, 1)
struct Packed { char c; int i; };
#pragma pack(pop)
struct Spaced { char c; alignas(8) char d; };
struct Bits { unsigned a : 3, : 0, b : 30; };
struct Anonymous { int tag; __extension__ union { float f; int i; }; };
class Private { int i; };
struct Outer { struct { short x, y; } point; };
struct Empty {};
struct Foreign { char c; std::array<short, 3> a; int (*f)(int); };
";

#[test]
fn only_what_c_would_lay_out_has_plain_fields() {
    let unit = read(RECORDS);
    let plain: Vec<&str> = unit
        .records
        .iter()
        .filter(|record| record.is_kept && record.plain_fields.is_some())
        .map(|record| &*record.name.identifier)
        .collect();
    let mut expected = vec![
        "Plain", "Aligned", "Derived", "Lender", "Borrower", "Outer", "point_t", "Empty",
    ];
    // On Windows, the base keeps its padding.
    expected.retain(|it| !cfg!(windows) || *it != "Borrower");
    assert_eq!(plain, expected);
    assert_eq!(unit.records[record(&unit, "Aligned")].align, Some(32));
    let borrowed = layout(&unit, "Borrower").unwrap().fields.unwrap()[2].1;
    assert_eq!(borrowed, if cfg!(windows) { 8 } else { 5 });
    assert_eq!(layout(&unit, "Packed").unwrap().size, 5);
    for name in ["Bits", "Anonymous", "Private", "Foreign"] {
        assert_eq!(layout(&unit, name).unwrap().fields, None, "{name}");
    }
    confirm(&unit);
}

#[test]
fn a_record_that_cannot_cross_says_why() {
    for (text, reason) in [
        ("struct S;", "`S` is declared but not defined"),
        (
            "struct S { __device__ virtual void f(); };",
            "`S` has virtual functions",
        ),
        (
            "struct S { int& r; };",
            "in the field `r`, it is a reference",
        ),
        (
            "struct S { cublasHandle_t h; };",
            "`cublasHandle_t` is not declared",
        ),
        ("struct S { S again; };", "refers to itself"),
        ("struct S { char c[1LL << 62]; };", "too large"),
    ] {
        let error = layout(&read(text), "S").unwrap_err();
        assert!(error.contains(reason), "{text}: {error}");
    }
}

#[test]
fn variables_and_who_reaches_them() {
    let unit = read(
        r#"__constant__ float table[] = {1, 2, 3}, grid[][2] = {1, 2, 3, 4, 5};
           namespace n { __device__ unsigned counter; }
           static __device__ const char text[] = "a\n" "b";
           extern __shared__ float scratch[];
           __device__ void count() { ++n::counter; }
           __global__ void reads(float* out) { *out = table[0] + scratch[0]; }
           __global__ void writes() { count(); }
           __global__ void remembers() { static int calls; ++calls; }
           __global__ void forgets() { static __shared__ int s; static const int c = 1; s = c; }
           __global__ void launches() { reads<<<1, 1>>>(nullptr); }"#,
    );
    let variables: Vec<_> = unit
        .variables
        .iter()
        .map(|each| {
            (
                &*each.name.identifier,
                unit.layout(&each.ty).unwrap().size,
                each.in_constant_memory,
                each.is_const,
            )
        })
        .collect();
    assert_eq!(
        variables,
        [
            ("table", 12, true, false),
            ("grid", 24, true, false),
            ("counter", 4, false, false),
            ("text", 4, false, true)
        ]
    );
    assert_eq!(unit.variables_reached(1), [2]);
    assert!(unit.variables_reached(4).contains(&0));
    let flags: Vec<_> = unit
        .kernels
        .iter()
        .map(|kernel| (kernel.reaches.mutable_state, kernel.reaches.device_runtime))
        .collect();
    assert_eq!(
        flags,
        [
            (false, false),
            (true, false),
            (true, false),
            (false, false),
            (false, true)
        ]
    );
}

#[test]
fn docs_and_positions() {
    let unit = read(
        "// Not a doc.\n/// One.\n///\n/// Two.\ntemplate <class T>\n__global__ void k(T) {}\n\
         /**\n * Block.\n */\nstruct S {\n  /// Above.\n  int a;\n  int b; ///< After.\n  int c;\n};",
    );
    let name = &unit.kernels[0].name;
    assert_eq!(
        (&*name.doc, name.position.line, name.position.column),
        ("One.\n\nTwo.", 6, 16)
    );
    assert_eq!(unit.records[0].name.doc, "Block.");
    let docs: Vec<&str> = unit.records[0]
        .plain_fields
        .iter()
        .flatten()
        .map(|field| &*field.doc)
        .collect();
    assert_eq!(docs, ["Above.", "After.", ""]);
}
