//! GCC's keywords and built-in functions, which a text may use once it has seen `__GNUC__`.

use cuda_inline_model::macros::Macro;
use cuda_inline_model::math::real_type;

use super::survey::Survey;

/// Each is defined only for a text that uses it. A template's arguments may put commas in an operand.
const STAND_INS: &[&str] = &[
    "__asm asm",
    "__asm__ asm",
    "__volatile__ volatile",
    "__extension__",
    "__signed__ signed",
    "typeof(...) ::__cuda_inline::__object_t<decltype(__VA_ARGS__)>",
    "__typeof(...) ::__cuda_inline::__object_t<decltype(__VA_ARGS__)>",
    "__typeof__(...) ::__cuda_inline::__object_t<decltype(__VA_ARGS__)>",
    "__builtin_offsetof(...) __CUDA_INLINE_OFFSET(__VA_ARGS__)",
    "__builtin_inff() __INFINITY__",
    "__builtin_inf() static_cast<double>(__INFINITY__)",
    "__builtin_huge_valf() __INFINITY__",
    "__builtin_huge_val() static_cast<double>(__INFINITY__)",
    "__builtin_memcpy memcpy",
    "__builtin_memset memset",
    "__builtin_trap __trap",
    "__builtin_prefetch(...) static_cast<void>(0)",
    "__builtin_expect_with_probability(x, expected, probability) __builtin_expect(x, expected)",
    "__builtin_launder(...) (__VA_ARGS__)",
    "__builtin_alloca alloca",
    "__builtin_nan(tag) __builtin_bit_cast(double, 0x7ff8000000000000ULL + ::__cuda_inline::__no_payload<::__cuda_inline::__is_zero(tag)>())",
    "__builtin_nanf(tag) __builtin_bit_cast(float, 0x7fc00000U + ::__cuda_inline::__no_payload<::__cuda_inline::__is_zero(tag)>())",
    "__builtin_signbit(...) ::signbit(__VA_ARGS__)",
    "__builtin_abs(...) ::abs(static_cast<int>(__VA_ARGS__))",
    "__builtin_labs ::labs",
    "__builtin_llabs ::llabs",
    "__builtin_strlen(...) ::__cuda_inline::__text_length(__VA_ARGS__)",
    "__builtin_bswap16(...) ::__cuda_inline::__swap_bytes(static_cast<unsigned short>(__VA_ARGS__))",
    "__builtin_bswap32(...) ::__cuda_inline::__swap_bytes(static_cast<unsigned>(__VA_ARGS__))",
    "__builtin_bswap64(...) ::__cuda_inline::__swap_bytes(static_cast<::__cuda_inline::__uint64_t>(__VA_ARGS__))",
];

/// The functions of an integer's bits, which come for three types. Our helpers have their names.
const OF_BITS: [&str; 5] = ["clz", "ctz", "ffs", "parity", "popcount"];
const WIDTHS: [(&str, &str); 3] = [("", "int"), ("l", "long"), ("ll", "long long")];

/// The stand-ins for what the text uses.
pub(super) fn stand_ins(survey: &Survey) -> Vec<Macro> {
    let mut all = Vec::from_iter(STAND_INS.iter().map(|text| Macro::new(*text)));
    for (name, (suffix, ty)) in OF_BITS.iter().flat_map(|name| WIDTHS.map(|it| (name, it))) {
        all.push(Macro::new(format!(
            "__builtin_{name}{suffix}(...) ::__cuda_inline::__bits_{name}(static_cast<unsigned {ty}>(__VA_ARGS__))"
        )));
    }
    all.extend(
        survey
            .words_with_prefix("__builtin_")
            .into_iter()
            .filter_map(of_reals),
    );
    all.retain(|it| survey.uses(it.name()));
    all
}

/// `__builtin_sqrt` is the function of C, and so takes a `double` whatever it is given.
fn of_reals(builtin: &str) -> Option<Macro> {
    let name = builtin.strip_prefix("__builtin_")?;
    // NVRTC has these, and folds them in constants.
    let (ty, count) = real_type(name).filter(|_| !name.starts_with("copysign"))?;
    let first = &["x", "y"][..count - 1];
    let arguments = first.iter().chain(&["__VA_ARGS__"]);
    let arguments = Vec::from_iter(arguments.map(|it| format!("static_cast<{ty}>({it})")));
    let (parameters, arguments) = ([first, &["..."]].concat().join(", "), arguments.join(", "));
    Some(Macro::new(format!(
        "{builtin}({parameters}) ::{name}({arguments})"
    )))
}
