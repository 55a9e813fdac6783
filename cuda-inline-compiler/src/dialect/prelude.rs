//! What NVRTC reads before the text: as much of what nvcc has there as the text asks for.

use cuda_inline_model::macros::{ATTRIBUTES, Macro};
use cuda_inline_model::{Dialect, Standard, listed};

use super::survey::Survey;
use super::text::{Text, is_word};
use super::{borrowed, gnu, host_macros, math};
use crate::diagnostic::ASSERTIONS;

/// `flags` is the edited form of [`host_macros::flags_as_text`].
pub(super) fn write(survey: &Survey, dialect: &Dialect, flags: &str) -> String {
    let define = |definition: &Macro| match survey.is_host_macro(definition.name()) {
        true => format!("#define {}\n", host_macros::respelled(&definition.text)),
        false => format!(
            "#ifndef {}\n#define {}\n#endif\n",
            definition.name(),
            definition.text
        ),
    };
    let supplied = survey
        .predefined
        .values()
        .filter(|it| !dialect.decides(it.name()));
    let mut macros: String = supplied.map(define).collect();
    if !macros.is_empty() {
        // nvcc, too, lets a text define them again.
        macros.insert_str(0, "#pragma nv_diag_suppress 47\n");
    }
    let stand_ins = gnu::stand_ins(survey);
    if stand_ins
        .iter()
        .any(|it| it.name().starts_with("__builtin_"))
    {
        macros += "#include <cuda-inline-builtins.h>\n";
    }
    macros.extend(stand_ins.iter().map(define));
    let helpers = include_str!("../shims/include/cuda-inline-helpers.h");
    [
        helpers,
        &before_headers(dialect),
        &aliases(survey),
        &macros,
        &has_attribute(survey),
        &constants(&survey.enumerated),
        flags,
        &math::declarations(survey),
        &borrowed::includes(survey),
    ]
    .concat()
}

/// What the toolkit's headers and our stand-ins rely on. It may be read twice.
pub(super) fn before_headers(dialect: &Dialect) -> String {
    let int64 = dialect.abi.int64_type();
    let strict = match dialect.requested_standard {
        Some(_) => "#define __CUDA_INLINE_STRICT\n",
        None => "",
    };
    // nvcc has headers that do without libcu++ where NVRTC's bring it in. Up to CUDA 13.0 it
    // compiles all the same.
    let old = match dialect.standard() < Standard::Cpp17 {
        true => "#define CCCL_IGNORE_DEPRECATED_CPP_DIALECT\n",
        false => "",
    };
    format!(
        "{strict}{old}namespace __cuda_inline {{\n\
         typedef {int64} __int64_t; typedef unsigned {int64} __uint64_t;\n}}\n"
    )
}

/// NVRTC 13.5 has no `__has_attribute`, though nvcc has.
fn has_attribute(survey: &Survey) -> String {
    if !survey.mentions("__has_attribute") {
        return String::new();
    }
    let define =
        |it| format!("#define __cuda_inline_has_{it} 1\n#define __cuda_inline_has___{it}__ 1\n");
    let answers = String::from_iter(ATTRIBUTES.split(' ').map(define));
    format!(
        "#ifndef __has_attribute\n#define __has_attribute(name) __cuda_inline_has_##name\n{answers}#endif\n"
    )
}

/// In a namespace of their own they clash with no declaration of the text's.
fn constants(macros: &[Macro]) -> String {
    let declare = |it: &Macro| {
        let (name, value) = it.text.split_at(it.name().len());
        format!("inline namespace __cuda_inline_constants {{ constexpr auto {name} = {value}; }}\n")
    };
    macros.iter().map(declare).collect()
}

/// The types of [`cuda_inline_model::integers`].
fn aliases(survey: &Survey) -> String {
    let int64 = survey.dialect.abi.int64_type();
    let i64 = if prefers_int64(survey.texts) {
        int64
    } else {
        "long long"
    };
    format!(
        "namespace __cuda_inline {{\n\
         typedef {i64} __i64; typedef unsigned {i64} __u64;\n}}\n"
    )
}

/// Where a type is named, in the order of how much it shows that the text singles that type out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    Parameter,
    TemplateArgument,
    Specialisation,
}

/// Rust has one `i64` for C++'s two types. It must be the one for which the text has
/// specialisations and overloads, or those would silently be passed over.
fn prefers_int64(texts: &[Text]) -> bool {
    let mut int64 = None;
    let mut long_long = None;
    for text in texts {
        let is_generated = |&at: &usize| {
            text.at(at)
                .get(1..)
                .is_some_and(|it| it.starts_with(ASSERTIONS))
        };
        let end = (0..text.tokens.len())
            .find(is_generated)
            .unwrap_or(usize::MAX);
        for (at, word) in text.words().take_while(|(at, _)| *at < end) {
            match (text.before(at, 1), word) {
                (_, "int64_t" | "uint64_t") => int64 = int64.max(use_of(text, at)),
                ("long", "long") => long_long = long_long.max(use_of(text, at)),
                _ => {}
            }
        }
    }
    int64 > long_long
}

/// The use of the type whose name ends at `last`.
fn use_of(text: &Text, last: usize) -> Option<Use> {
    let is_part = |it: &usize| {
        listed(
            "long unsigned signed const std cuda ::",
            text.before(last, *it),
        )
    };
    let start = last - (1..).take_while(is_part).count();
    let is_suffix = |it: &usize| listed("int const & * __restrict__", text.after(last, *it));
    let end = last + (1..).take_while(is_suffix).count();
    let list = text.parent(last).filter(|&open| text.at(open) == "(");
    let is_defined = list
        .and_then(|open| text.partner(open))
        .is_some_and(|it| text.after(it, 1) == "{");
    match (text.before(start, 1), text.after(end, 1)) {
        ("<", _)
            if listed(
                "template static_cast reinterpret_cast",
                text.before(start, 2),
            ) =>
        {
            None
        }
        ("<" | ",", ">") if listed("{ : ; (", text.after(end, 2)) => Some(Use::Specialisation),
        ("<", "," | ">") | (",", ">") => Some(Use::TemplateArgument),
        ("(" | ",", next) if is_word(next) && listed(", )", text.after(end, 2)) => {
            Some(Use::Parameter)
        }
        ("(" | ",", "," | ")") if is_defined => Some(Use::Parameter),
        _ => None,
    }
}
