//! The macros of the C library's headers.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::{Macro, table};
use crate::Abi;
use crate::integers::{self, Integer};

/// The headers that have macros here.
const HEADERS: [&str; 9] = [
    "errno.h",
    "float.h",
    "inttypes.h",
    "limits.h",
    "math.h",
    "stdbool.h",
    "stdint.h",
    "stdio.h",
    "stdlib.h",
];

/// Those of them that nvcc includes before the first line of any file.
pub const UNASKED: [&str; 4] = ["limits.h", "math.h", "stdio.h", "stdlib.h"];

/// The properties of `float` and of `double`.
#[rustfmt::skip]
pub(super) const FLOATS: [(&str, &str); 2] = [
    ("FLT", "MANT_DIG=24 DIG=6 DECIMAL_DIG=9 MIN_EXP=(-125) MAX_EXP=128 MIN_10_EXP=(-37) \
        MAX_10_EXP=38 HAS_SUBNORM=1 MIN=1.17549435082228751e-38F MAX=3.40282346638528860e+38F \
        EPSILON=1.1920928955078125e-7F TRUE_MIN=1.40129846432481707e-45F"),
    ("DBL", "MANT_DIG=53 DIG=15 DECIMAL_DIG=17 MIN_EXP=(-1021) MAX_EXP=1024 MIN_10_EXP=(-307) \
        MAX_10_EXP=308 HAS_SUBNORM=1 MIN=2.2250738585072014e-308 MAX=1.7976931348623157e+308 \
        EPSILON=2.2204460492503131e-16 TRUE_MIN=4.9406564584124654e-324"),
];

/// NVRTC's front end has two constants of type `float` for these, and no `__builtin_huge_valf`.
const SPECIAL_VALUES: &str = "INFINITY __INFINITY__; NAN __NAN__; HUGE_VALF __INFINITY__; \
    HUGE_VAL static_cast<double>(__INFINITY__); MAXFLOAT 3.40282346638528860e+38F";

const CONSTANTS: &str = "M_E 2.71828182845904523536; M_LOG2E 1.44269504088896340736; \
    M_LOG10E 0.434294481903251827651; M_LN2 0.693147180559945309417; \
    M_LN10 2.30258509299404568402; M_PI 3.14159265358979323846; M_PI_2 1.57079632679489661923; \
    M_PI_4 0.785398163397448309616; M_1_PI 0.318309886183790671538; \
    M_2_PI 0.636619772367581343076; M_2_SQRTPI 1.12837916709551257390; \
    M_SQRT2 1.41421356237309504880; M_SQRT1_2 0.707106781186547524401";

/// These are not in the stand-in, since under NVRTC a library such as CUTLASS declares them itself.
const CLASSES: &str = "FP_NAN 0; FP_INFINITE 1; FP_ZERO 2; FP_SUBNORMAL 3; FP_NORMAL 4";

/// The rest of what glibc gives unasked. No stand-in defines these: code written for NVRTC may
/// have other uses for the names, so a compile gets only those that its text asks for.
const GLIBC: &str = "__GLIBC__ 2; __GLIBC_MINOR__ 36; __GNU_LIBRARY__ 6; __WORDSIZE 64; \
    __GLIBC_PREREQ(major, minor) ((2 << 16) + 36 >= ((major) << 16) + (minor)); \
    __GNUC_PREREQ(major, minor) ((12 << 16) + 2 >= ((major) << 16) + (minor)); \
    __GLIBCXX__ 20220819; _GLIBCXX_RELEASE 12; _GLIBCXX_USE_CXX11_ABI 1; \
    _POSIX_SOURCE 1; _POSIX_C_SOURCE 200809L; _XOPEN_SOURCE 700; _DEFAULT_SOURCE 1; \
    __USE_GNU 1; __USE_MISC 1; __USE_POSIX 1; __USE_XOPEN 1; __USE_ISOC99 1; \
    __LITTLE_ENDIAN 1234; __BIG_ENDIAN 4321; __PDP_ENDIAN 3412; __BYTE_ORDER 1234; \
    __FLOAT_WORD_ORDER 1234; LITTLE_ENDIAN 1234; BIG_ENDIAN 4321; PDP_ENDIAN 3412; \
    BYTE_ORDER 1234; \
    FP_ILOGB0 (-2147483647 - 1); FP_ILOGBNAN (-2147483647 - 1); MATH_ERRNO 1; MATH_ERREXCEPT 2; \
    LONG_LONG_MIN (-9223372036854775807LL - 1); LONG_LONG_MAX 9223372036854775807LL; \
    ULONG_LONG_MAX 18446744073709551615ULL; SSIZE_MAX 9223372036854775807L; LONG_BIT 64; \
    WORD_BIT 32; BOOL_MAX 1; BOOL_WIDTH 1; CHAR_WIDTH 8; SCHAR_WIDTH 8; UCHAR_WIDTH 8; \
    SHRT_WIDTH 16; USHRT_WIDTH 16; INT_WIDTH 32; UINT_WIDTH 32; LONG_WIDTH 64; ULONG_WIDTH 64; \
    LLONG_WIDTH 64; ULLONG_WIDTH 64; MB_LEN_MAX 16; \
    PATH_MAX 4096; NAME_MAX 255; LINE_MAX 2048; HOST_NAME_MAX 64; LOGIN_NAME_MAX 256; \
    TTY_NAME_MAX 32; MAX_INPUT 255; MAX_CANON 255; PIPE_BUF 4096; IOV_MAX 1024; NZERO 20; \
    NGROUPS_MAX 65536; FD_SETSIZE 1024; BUFSIZ 8192; FILENAME_MAX 4096; FOPEN_MAX 16; \
    TMP_MAX 238328; SEEK_SET 0; SEEK_CUR 1; SEEK_END 2; CLOCKS_PER_SEC 1000000L; TIME_UTC 1; \
    _MATH_H 1; _STDIO_H 1; _STDLIB_H 1; _STRING_H 1; _ASSERT_H 1; _ENDIAN_H 1; _TIME_H 1";

/// The error numbers that Linux and Windows agree on, and some that are Linux's own.
const ERRORS: &str = "EPERM 1; ENOENT 2; ESRCH 3; EINTR 4; EIO 5; ENXIO 6; E2BIG 7; ENOEXEC 8; \
    EBADF 9; ECHILD 10; EAGAIN 11; ENOMEM 12; EACCES 13; EFAULT 14; EBUSY 16; EEXIST 17; \
    EXDEV 18; ENODEV 19; ENOTDIR 20; EISDIR 21; EINVAL 22; ENFILE 23; EMFILE 24; ENOTTY 25; \
    EFBIG 27; ENOSPC 28; ESPIPE 29; EROFS 30; EMLINK 31; EPIPE 32; EDOM 33; ERANGE 34";
const LINUX_ERRORS: &str = "EDEADLK 35; ENAMETOOLONG 36; ENOSYS 38; ENOTEMPTY 39; ELOOP 40; \
    EWOULDBLOCK 11; ENODATA 61; ETIME 62; EPROTO 71; EBADMSG 74; EOVERFLOW 75; EILSEQ 84; \
    EMSGSIZE 90; ENOTSUP 95; EOPNOTSUPP 95; ENOBUFS 105; ETIMEDOUT 110; EALREADY 114; \
    EINPROGRESS 115; ECANCELED 125";

/// The macros that `header`, such as `limits.h`, itself defines.
pub fn of_header(header: &str, abi: Abi) -> Vec<Macro> {
    match header {
        "errno.h" => {
            let own = table(LINUX_ERRORS).filter(|_| abi.is_linux());
            table(ERRORS).chain(own).collect()
        }
        "float.h" => floats(abi),
        "inttypes.h" => integers::sized(abi).into_iter().flat_map(formats).collect(),
        "limits.h" => limits(abi),
        "math.h" => table(SPECIAL_VALUES).chain(table(CONSTANTS)).collect(),
        "stdbool.h" => table("__bool_true_false_are_defined 1").collect(),
        "stdint.h" => {
            let guard = abi.is_linux().then(|| Macro::new("_STDINT_H 1"));
            sized_limits(abi).into_iter().chain(guard).collect()
        }
        "stdio.h" => table("EOF (-1)").collect(),
        "stdlib.h" => table("EXIT_SUCCESS 0; EXIT_FAILURE 1; RAND_MAX 2147483647").collect(),
        _ => Vec::new(),
    }
}

/// The header that defines the macro `name`, and its definition on the target.
pub fn find(name: &str) -> Option<&'static (&'static str, Macro)> {
    type ByName = OnceLock<HashMap<String, (&'static str, Macro)>>;
    static ALL: [ByName; Abi::PLATFORMS] = [const { OnceLock::new() }; Abi::PLATFORMS];
    let abi = Abi::target();
    let known = &ALL[abi.platform()];
    let all = known.get().unwrap_or_else(|| {
        let entries = |header| {
            let macros = of_header(header, abi).into_iter();
            macros.map(move |it| (it.name().to_owned(), (header, it)))
        };
        // Made outside the lock, which a child that is forked meanwhile would wait on for ever.
        let all = HEADERS.into_iter().flat_map(entries).collect();
        known.get_or_init(|| all)
    });
    all.get(name)
}

/// The macros of the headers that nvcc includes before the first line.
pub(crate) fn unasked(abi: Abi) -> Vec<Macro> {
    let mut all: Vec<_> = UNASKED.iter().flat_map(|it| of_header(it, abi)).collect();
    all.extend(table(CLASSES));
    if abi.is_linux() {
        all.extend(table(GLIBC));
        let in_float = |it: Macro| Macro::new(it.text.replace(' ', "f ") + "f");
        all.extend(table(CONSTANTS).map(in_float));
    }
    all
}

fn floats(abi: Abi) -> Vec<Macro> {
    let general = "FLT_RADIX 2; FLT_ROUNDS 1; FLT_EVAL_METHOD 0; DECIMAL_DIG 21";
    let properties = FLOATS.iter().flat_map(|(prefix, properties)| {
        let define = move |it: &str| Macro::new(format!("{prefix}_{}", it.replace('=', " ")));
        properties.split(' ').map(define)
    });
    // Device code has no value of a `long double`, but may ask about its digits.
    let long_double = match (abi.is_linux(), abi.is_char_signed()) {
        (true, true) => "LDBL_MANT_DIG 64; LDBL_DIG 18; LDBL_MAX_EXP 16384",
        (true, false) => "LDBL_MANT_DIG 113; LDBL_DIG 33; LDBL_MAX_EXP 16384",
        (false, _) => "LDBL_MANT_DIG 53; LDBL_DIG 15; LDBL_MAX_EXP 1024",
    };
    (table(general).chain(table(long_double)).chain(properties)).collect()
}

/// `INT_MIN`, `INT_MAX` and `UINT_MAX`, or their kin.
fn range(signed: &str, unsigned: &str, integer: Integer) -> [Macro; 3] {
    [
        format!("{signed}_MIN {}", integer.smallest()),
        format!("{signed}_MAX {}", integer.largest(true)),
        format!("{unsigned}_MAX {}", integer.largest(false)),
    ]
    .map(Macro::new)
}

fn limits(abi: Abi) -> Vec<Macro> {
    let mut all: Vec<_> = table(match abi.is_char_signed() {
        true => "CHAR_BIT 8; CHAR_MIN (-128); CHAR_MAX 127",
        false => "CHAR_BIT 8; CHAR_MIN 0; CHAR_MAX 255",
    })
    .collect();
    all.extend(range("SCHAR", "UCHAR", Integer::new("char", abi)));
    for (name, keywords) in [
        ("SHRT", "short"),
        ("INT", "int"),
        ("LONG", "long"),
        ("LLONG", "long long"),
    ] {
        all.extend(range(
            name,
            &format!("U{name}"),
            Integer::new(keywords, abi),
        ));
    }
    all
}

fn sized_limits(abi: Abi) -> Vec<Macro> {
    let mut all = range("PTRDIFF", "SIZE", Integer::new(abi.ptrdiff_type(), abi)).to_vec();
    all.extend(table(match (abi.is_linux(), abi.is_char_signed()) {
        (true, true) => "WCHAR_MIN (-2147483647 - 1); WCHAR_MAX 2147483647",
        (true, false) => "WCHAR_MIN 0U; WCHAR_MAX 4294967295U",
        (false, _) => "WCHAR_MIN 0; WCHAR_MAX 65535",
    }));
    for (middle, integer) in integers::sized(abi) {
        let name = format!("INT{}", middle.to_uppercase());
        all.extend(range(&name, &format!("U{name}"), integer));
        all.extend(literal_macros(middle, integer));
    }
    all
}

/// `INT64_C` and `UINT64_C`, for the types that have such macros.
pub(super) fn literal_macros(middle: &str, integer: Integer) -> Vec<Macro> {
    if middle.starts_with('_') || middle == "ptr" {
        return Vec::new();
    }
    let define = |(sign, is_signed): (&str, bool)| {
        let suffix = integer.suffix(is_signed);
        let paste = if suffix.is_empty() { "" } else { "##" };
        Macro::new(format!(
            "{sign}INT{}_C(value) value{paste}{suffix}",
            middle.to_uppercase()
        ))
    };
    [("", true), ("U", false)].map(define).to_vec()
}

/// `PRId64` and its kin.
fn formats((middle, integer): (&str, Integer)) -> [Macro; 6] {
    let name = middle.trim_start_matches('_').to_uppercase();
    let length = integer.suffix(true).to_lowercase();
    ["d", "i", "o", "u", "x", "X"].map(|it| Macro::new(format!("PRI{it}{name} \"{length}{it}\"")))
}
