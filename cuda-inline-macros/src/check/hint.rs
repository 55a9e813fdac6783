//! The remedy for an NVRTC error whose cause is a common one.

use cuda_inline_compiler::{Cause, Diagnostic};
use cuda_inline_model::headers::likely_header_of;

/// `word` is what the error points at, and `is_attribute` whether the text is a `#[kernel]`.
pub fn hint(error: &Diagnostic, word: &str, is_attribute: bool) -> Option<String> {
    let unknown = match error.cause() {
        // Within a macro's expansion the error points at the macro's name.
        Cause::UnknownName(quoted) => quoted.unwrap_or(word),
        _ => "",
    };
    if let Some(header) = likely_header_of(unknown) {
        return Some(match is_attribute {
            true => format!("add `include(\"<{header}>\")` to the attribute"),
            false => format!("add `#include <{header}>`"),
        });
    }
    let hint = match error.cause() {
        Cause::NotInStd => {
            "device code has little of `std`; use `cuda::std`, from the headers <cuda/std/…>"
        }
        _ if !unknown.is_empty() && !unknown.contains(char::is_lowercase) => match is_attribute {
            true => {
                "for a Rust `const`, mark it `#[share]` and add it to the attribute's `import(…)`"
            }
            false => "for a Rust `const`, mark it `#[share]` and add it to `#![import(…)]`",
        },
        _ if !is_attribute => return None,
        Cause::NotAssignable => {
            "a `&[T]` cannot be written; to write a slice, declare it `&mut [T]`"
        }
        _ if error.mentions("__cuda_inline::span<") => {
            "in C++ a slice has `size()`, `data()` and `[]`"
        }
        _ => return None,
    };
    Some(hint.to_owned())
}
