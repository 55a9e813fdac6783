//! The macros that nvcc's host compiler and its headers define.

pub(crate) mod compiler;
pub mod library;

use crate::words::{leading_name, listed};

/// The attributes for which `__has_attribute` holds, with or without underscores around them.
pub const ATTRIBUTES: &str = "aligned always_inline deprecated noinline noreturn packed unused";

/// A macro's definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Macro {
    /// What follows `#define`.
    pub text: String,
}

impl Macro {
    /// The macro that `#define text` makes.
    pub fn new(text: impl Into<String>) -> Macro {
        Macro { text: text.into() }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        leading_name(&self.text)
    }

    /// Whether no program may use its name for anything else.
    pub fn is_reserved(&self) -> bool {
        self.text.starts_with('_')
    }
}

/// The macros of a list of definitions, with semicolons between them.
pub(crate) fn table(list: &str) -> impl Iterator<Item = Macro> {
    list.split(';').map(|text| Macro::new(text.trim()))
}

/// What NVRTC defines by itself as nvcc does, in the form that follows `#define`. nvcc lacks
/// `__CUDACC_RTC__`, but a text that tests it has been written for NVRTC.
pub const BUILT_IN: &[&str] = &[
    "__CUDACC__ 1",
    "__CUDACC_RTC__ 1",
    "__CUDACC_VER_BUILD__ 0",
    "__NVCC_DIAG_PRAGMA_SUPPORT__ 1",
    "__CUDA_RUNTIME_H__",
    "__CUDA_RUNTIME_API_H__",
    "__DRIVER_TYPES_H__",
    "__VECTOR_TYPES_H__",
    "__CUDA_ARCH_HAS_FEATURE__(x) __CUDA_ARCH_FEAT_##x",
];

/// Whether NVRTC may define it where nvcc does not.
pub fn is_nvrtcs_own(name: &str) -> bool {
    let names = "__EDG__ __EDG_VERSION__ __USE_FAST_MATH__ __CUDA_FTZ __CUDA_PREC_DIV \
        __CUDA_PREC_SQRT";
    name.starts_with("__cpp_") || listed(names, name)
}
