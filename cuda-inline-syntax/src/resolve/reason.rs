//! The reasons for which a type is unknown that something else depends on.

use cuda_inline_model::has_prefix;

use crate::library::names::header_of_std;
pub(crate) use crate::types::FUNCTION_POINTER;

pub const FUNCTION: &str = "it is a function";
pub const REFERENCE: &str = "it is a reference";
pub const PACK: &str = "it is a parameter pack";
/// An instance of `std::integral_constant`.
pub const TAG: &str = "it is a tag";
pub const UNDECLARED: &str = "is not declared in the block or its local includes";

/// Parts of the reasons that are about the type itself, and not about how far we can see.
const DEFECTS: [&str; 9] = [
    "virtual",
    "is declared but not defined",
    "` is not supported",
    "too large",
    "is missing",
    "is not a type",
    "is no part of a type",
    "`enable_if` condition is false",
    PACK,
];

/// Whether a compiler could lay out a type that is unknown for this reason.
pub fn is_only_unseen(reason: &str) -> bool {
    match reason.strip_suffix(UNDECLARED) {
        Some(start) => {
            let path = start.rsplit('`').nth(1).unwrap_or_default();
            let in_std = path.strip_prefix("std::");
            // What `std` borrows from libcu++ has another layout than under nvcc.
            has_prefix("cuda:: cub::", path) || in_std.and_then(header_of_std).is_some()
        }
        None if reason.contains("in a constant") => true,
        None => reason != FUNCTION_POINTER && !DEFECTS.iter().any(|it| reason.contains(it)),
    }
}
