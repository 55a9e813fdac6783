//! What the host compiler predefines. On Linux that is taken to be GCC 12.2, which every release
//! of the toolkit accepts.

use super::{Macro, library, table};
use crate::integers::{self, Integer};
use crate::{Abi, Cpu, System};

const EVERYWHERE: &str = "__NVCC__ 1; __STDC_HOSTED__ 1; CUDA_DOUBLE_MATH_FUNCTIONS 1";

const GCC: &str = "__GNUC__ 12; __GNUC_MINOR__ 2; __GNUC_PATCHLEVEL__ 0; __GNUG__ 12; \
    __VERSION__ \"12.2.0\"; __GXX_ABI_VERSION 1017; __GXX_EXPERIMENTAL_CXX0X__ 1; __GXX_RTTI 1; \
    __GXX_WEAK__ 1; __GNUC_STDC_INLINE__ 1; __EXCEPTIONS 1; __DEPRECATED 1; __STDC__ 1; \
    __STDCPP_THREADS__ 1; __STDC_UTF_16__ 1; \
    __STDC_UTF_32__ 1; __STDC_IEC_559__ 1; __STDC_IEC_559_COMPLEX__ 1; \
    __STDC_ISO_10646__ 201706L; __GCC_IEC_559 2; __FINITE_MATH_ONLY__ 0; __FLT_EVAL_METHOD__ 0; \
    __FLT_RADIX__ 2; __BIGGEST_ALIGNMENT__ 16; __CHAR_BIT__ 8; \
    __linux__ 1; __linux 1; __gnu_linux__ 1; __unix__ 1; __unix 1; __ELF__ 1; _GNU_SOURCE 1; \
    __LP64__ 1; _LP64 1; \
    __ORDER_LITTLE_ENDIAN__ 1234; __ORDER_BIG_ENDIAN__ 4321; __ORDER_PDP_ENDIAN__ 3412; \
    __BYTE_ORDER__ 1234; __FLOAT_WORD_ORDER__ 1234; \
    __ATOMIC_RELAXED 0; __ATOMIC_CONSUME 1; __ATOMIC_ACQUIRE 2; __ATOMIC_RELEASE 3; \
    __ATOMIC_ACQ_REL 4; __ATOMIC_SEQ_CST 5; \
    __SIZEOF_SHORT__ 2; __SIZEOF_INT__ 4; __SIZEOF_LONG__ 8; __SIZEOF_LONG_LONG__ 8; \
    __SIZEOF_INT128__ 16; __SIZEOF_FLOAT__ 4; __SIZEOF_DOUBLE__ 8; __SIZEOF_LONG_DOUBLE__ 16; \
    __SIZEOF_POINTER__ 8; __SIZEOF_SIZE_T__ 8; __SIZEOF_PTRDIFF_T__ 8; __SIZEOF_WCHAR_T__ 4; \
    __SIZEOF_WINT_T__ 4; \
    __SIZE_TYPE__ unsigned long; __SIZE_MAX__ 18446744073709551615UL; __SIZE_WIDTH__ 64; \
    __PTRDIFF_TYPE__ long; __CHAR16_TYPE__ unsigned short; __CHAR32_TYPE__ unsigned int; \
    __WINT_TYPE__ unsigned int; __WINT_MIN__ 0U; __WINT_MAX__ 4294967295U; __WINT_WIDTH__ 32; \
    __WCHAR_WIDTH__ 32; __SIG_ATOMIC_TYPE__ int; __SIG_ATOMIC_MIN__ (-2147483647 - 1)";

const GCC_X86: &str = "__x86_64__ 1; __x86_64 1; __amd64__ 1; __amd64 1; __MMX__ 1; __SSE__ 1; \
    __SSE2__ 1; __SSE_MATH__ 1; __SSE2_MATH__ 1; __FXSR__ 1; \
    __WCHAR_TYPE__ int; __WCHAR_MIN__ (-2147483647 - 1); __WCHAR_MAX__ 2147483647";

const GCC_ARM: &str = "__aarch64__ 1; __AARCH64EL__ 1; __ARM_64BIT_STATE 1; __ARM_ARCH 8; \
    __ARM_NEON 1; __CHAR_UNSIGNED__ 1; \
    __WCHAR_TYPE__ unsigned int; __WCHAR_MIN__ 0U; __WCHAR_MAX__ 4294967295U";

/// GCC has these for its own headers. They are supplied on every platform, for code that uses them
/// without asking which compiler it has.
fn limits(abi: Abi) -> Vec<Macro> {
    let mut all = Vec::new();
    #[rustfmt::skip]
    let plain = [
        ("SCHAR", "char"), ("SHRT", "short"), ("INT", "int"), ("LONG", "long"),
        ("LONG_LONG", "long long"), ("PTRDIFF", abi.ptrdiff_type()), ("SIG_ATOMIC", "int"),
    ];
    for (name, keywords) in plain {
        let integer = Integer::new(keywords, abi);
        all.push(Macro::new(format!(
            "__{name}_MAX__ {}",
            integer.largest(true)
        )));
        all.push(Macro::new(format!("__{name}_WIDTH__ {}", integer.bits)));
    }
    for (prefix, properties) in library::FLOATS {
        for (name, value) in properties.split(' ').filter_map(|it| it.split_once('=')) {
            let name = name
                .replace("TRUE_MIN", "DENORM_MIN")
                .replace("SUBNORM", "DENORM");
            all.push(Macro::new(format!("__{prefix}_{name}__ {value}")));
        }
        all.push(Macro::new(format!("__{prefix}_HAS_INFINITY__ 1")));
        all.push(Macro::new(format!("__{prefix}_HAS_QUIET_NAN__ 1")));
    }
    all
}

/// `__INT16_TYPE__` and its kin.
fn sized_integers(middle: &str, integer: Integer) -> Vec<Macro> {
    let name = format!("INT{}", middle.to_uppercase());
    let Integer { keywords, bits } = integer;
    let mut texts = vec![
        format!("__{name}_TYPE__ signed {keywords}"),
        format!("__U{name}_TYPE__ unsigned {keywords}"),
        format!("__{name}_MAX__ {}", integer.largest(true)),
        format!("__U{name}_MAX__ {}", integer.largest(false)),
    ];
    if middle.parse::<u32>().is_err() {
        texts.push(format!("__{name}_WIDTH__ {bits}"));
    }
    let literals = library::literal_macros(middle, integer);
    texts.extend(literals.into_iter().map(|it| format!("__{}", it.text)));
    texts.into_iter().map(Macro::new).collect()
}

pub(crate) fn all(abi: Abi) -> Vec<Macro> {
    let mut all: Vec<_> = table(EVERYWHERE).collect();
    all.extend(limits(abi));
    all.extend(table(match (abi.system, abi.cpu) {
        (System::Linux, Cpu::X86) => GCC_X86,
        (System::Linux, Cpu::Arm) => GCC_ARM,
        (System::Windows, Cpu::X86) => "_WIN32 1; _WIN64 1; _M_X64 100; _M_AMD64 100",
        (System::Windows, Cpu::Arm) => "_WIN32 1; _WIN64 1; _M_ARM64 1",
    }));
    if abi.is_linux() {
        all.extend(table(GCC));
        let sized = integers::sized(abi).into_iter();
        all.extend(sized.flat_map(|(middle, integer)| sized_integers(middle, integer)));
    }
    all
}
