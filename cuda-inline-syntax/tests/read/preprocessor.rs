use cuda_inline_model::{Abi, Dialect, flags};
use cuda_inline_syntax::Input;

use crate::nvrtc::confirm;
use crate::support::{input, layout, read, signatures};

pub const MACROS: &str = r#"
#define CAT_(a, b) a ## b
#define CAT(a, b) CAT_(a, b)
#define SUFFIX f32
#define KERNEL(name, ...) extern "C" __global__ void name(int n, ## __VA_ARGS__) {}
#define OPTIONAL(name, rest...) __global__ void name(short __VA_OPT__(, (rest))) {}
#define TEXT(x) #x
#define LATER KERNEL
#define EMPTY
#define JOIN(a, b, c) a ## b ## c
typedef int self;
#define self const self
KERNEL(CAT(add_, SUFFIX), float* x, \
       float* y)
KERNEL(CAT_(raw_, SUFFIX))
LATER(rescanned, self* p)
KERNEL(JOIN(, gap, ), JOIN(u, , int) EMPTY)
KERNEL(interrupted,
#ifdef SUFFIX
  char
#else
  long
#endif
)
__global__ void spl\
iced() { const char* s = R"x(")}" #define)x" TEXT("}"); char c = '}'; }
#undef SUFFIX
KERNEL(CAT(undefined_, SUFFIX))
"#;

#[test]
fn macros_stamp_out_kernels() {
    let unit = read(MACROS);
    assert_eq!(
        signatures(&unit),
        [
            "add_f32(int, float*, float*)",
            "raw_SUFFIX(int)",
            "rescanned(int, int const*)",
            "gap(int, unsigned int)",
            "interrupted(int, char)",
            "spliced()",
            "undefined_SUFFIX(int)"
        ]
    );
    assert_eq!(
        (
            unit.kernels[0].name.position.line,
            unit.kernels[0].name.position.column
        ),
        (13, 0)
    );
    confirm(&unit);
}

#[test]
fn optional_parts_follow_the_variadic_argument() {
    let unit = read(
        "#define K(name, ...) __global__ void name(int __VA_OPT__(, __VA_ARGS__ (*)[2])) {}\nK(a) K(b, char)",
    );
    assert_eq!(
        signatures(&unit),
        ["a(int)", "b(int, ::__cuda_inline::__array<char, 2>*)"]
    );
}

#[test]
fn conditions_agree_with_nvrtc() {
    let conditions = [
        ("1 + 2 * 3 == 7 && (8 >> 1) == 4 && 1 << 40 > 0", true),
        ("-1 < 0u", false),
        ("0 && 1 / 0", false),
        ("UNDEFINED || !defined TWO || !defined(TWO)", false),
        ("TWICE(TWO) == 4 ? 'a' == 97 : 0", true),
        ("~0 == -1 and not false", true),
        ("INT_MAX == 0x7fffffff && defined(CHAR_BIT)", true),
        (
            "defined(__CUDACC__) && defined(__CUDACC_RTC__) && __cplusplus >= 201703L",
            true,
        ),
        ("defined(__clang__) || defined(__HIPCC__)", false),
        ("__GNUC__ >= 12", cfg!(target_os = "linux")),
        ("defined(__NVCC__) && __NVCC__", true),
        ("defined(__linux__)", cfg!(target_os = "linux")),
        (
            "__has_cpp_attribute(nodiscard) && __has_attribute(__packed__) && __has_attribute(aligned)",
            true,
        ),
        ("__has_attribute(no_such_attribute)", false),
        ("defined(__device__) && defined(__has_include)", true),
        (
            "__has_include(<cuda_fp16.h>) && __has_include(<vector>) && !__has_include(<mpi.h>) && !__has_include(\"absent.h\")",
            true,
        ),
    ];
    let mut text = String::from("#include <limits.h>\n#define TWO 2\n#define TWICE(x) ((x) * 2)\n");
    let mut expected = Vec::new();
    for (index, (condition, holds)) in conditions.into_iter().enumerate() {
        text += &format!(
            "#if 0\n#elif {condition}\n__global__ void k{index}(bool) {{}}\n#else\n__global__ void k{index}() {{}}\n#endif\n"
        );
        expected.push(format!("k{index}({})", if holds { "bool" } else { "" }));
    }
    let unit = read(&text);
    assert_eq!(signatures(&unit), expected);
    confirm(&unit);
}

#[test]
fn flags_define_and_undefine() {
    let arguments = ["-DN=3,ON", "-DTWICE(x)=2*x", "-DGONE", "-UGONE"].map(String::from);
    let dialect = Dialect::new(Abi::NATIVE, &flags::parse(&arguments).unwrap());
    let text = "#ifndef N\n#define N 9\n#endif\n#if !defined(M)\n#define M 5\n#endif\n#define FIXED 7\n\
                #ifndef GONE\nstruct S { char c[TWICE(N) + ON + M]; };\n#endif";
    let unit = cuda_inline_syntax::read(&Input {
        dialect,
        ..input(text)
    });
    assert_eq!(layout(&unit, "S").unwrap().size, 12);
    let mut tunable = unit.macros.tunable.clone();
    tunable.sort();
    assert_eq!(tunable, ["M", "N", "ON", "TWICE"]);
    let fixed: Vec<_> = unit
        .macros
        .fixed
        .iter()
        .map(|it| (&*it.name, it.position.line))
        .collect();
    assert_eq!(fixed, [("FIXED", 7)]);
}
