//! The Rust names that C++ cannot have.

use cuda_inline_model::Abi;
use cuda_inline_model::library::LibraryType;
use cuda_inline_model::macros::library;
use cuda_inline_model::{Dialect, integers, listed, math};
use proc_macro2::Ident;
use syn::ext::IdentExt;
use syn::{Error, Result};

const KEYWORDS: &str = "alignas alignof and asm auto bitand bitor bool break case catch char class \
    compl const constexpr continue decltype default delete do double else enum explicit export extern false \
    float for friend goto if inline int long mutable namespace new noexcept not nullptr operator or private \
    protected public register return short signed sizeof static struct switch template this throw true try \
    typedef typeid typename union unsigned using virtual void volatile while xor";

/// The keywords that some dialects lack, or that no one would give to a parameter.
const RARER_KEYWORDS: &str = "and_eq char8_t char16_t char32_t co_await co_return co_yield concept \
    const_cast consteval constinit dynamic_cast not_eq or_eq reinterpret_cast requires static_assert \
    static_cast thread_local typeof wchar_t xor_eq";

/// Some of what CUDA declares in every text, at the global scope.
const BUILT_IN: &str = "threadIdx blockIdx blockDim gridDim warpSize std cuda min max \
    abs norm clock main printf malloc free";

pub fn is_keyword(name: &str) -> bool {
    listed(KEYWORDS, name)
}

/// For a field or a variant.
pub fn check_member(ident: &Ident) -> Result<()> {
    let name = ident.unraw().to_string();
    let after_line = name.strip_prefix('_');
    let what = if is_keyword(&name) || listed(RARER_KEYWORDS, &name) {
        "is a keyword in C++"
    } else if after_line
        .is_some_and(|it| it.starts_with(|c: char| c == '_' || c.is_ascii_uppercase()))
    {
        "starts as only the C++ compiler's own names may"
    } else if !name.is_ascii() {
        "has a letter that NVRTC does not take in a name"
    } else if listed("size_t ptrdiff_t", &name) {
        "is a type in C++"
    } else if is_macro(&name) {
        "is a macro in C++"
    } else {
        return Ok(());
    };
    Err(refusal(ident, what))
}

/// For a type or a constant.
pub fn check_item(ident: &Ident) -> Result<()> {
    check_member(ident)?;
    let name = ident.unraw().to_string();
    let is_taken = listed(BUILT_IN, &name)
        || math::real_type(&name).is_some()
        || LibraryType::named(&name).is_some()
        || integers::named(&name, Abi::target()).is_some();
    match is_taken {
        true => Err(refusal(ident, "is taken in CUDA C++")),
        false => Ok(()),
    }
}

/// Whether it is one that stands for something without arguments.
fn is_macro(name: &str) -> bool {
    let of_header = library::find(name).map(|it| it.1.clone());
    let mut all = Dialect::default().predefined().into_iter().chain(of_header);
    listed("NULL CUDA_VERSION CUDART_VERSION", name)
        || all.any(|it| it.name() == name && !it.text[name.len()..].starts_with('('))
}

fn refusal(ident: &Ident, what: &str) -> Error {
    let message = format!("`{}` {what}; choose another name", ident.unraw());
    Error::new(ident.span(), message)
}
