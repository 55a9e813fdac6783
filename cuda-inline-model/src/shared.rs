//! How C++ spells a type that was written in Rust.
//!
//! Two such types may have one name, and each block chooses what to call those that it imports. So
//! until a block is known, a type is spelled in a namespace that is its own.

use std::fmt::Display;

const NAMESPACE: &str = "::__shared_";

/// An array's spelling. It goes through an alias in the prelude, so that a name or `*` can follow it.
pub fn array(element: &str, length: impl Display) -> String {
    format!("::__cuda_inline::__array<{element}, {length}>")
}

/// The spelling of the type with this identity.
pub fn spelling(id: &str, name: &str) -> String {
    format!("{NAMESPACE}{id}::{name}")
}

/// The namespace and the name, if `spelling` is that of a shared type.
pub fn split(spelling: &str) -> Option<(&str, &str)> {
    let (namespace, name) = spelling.strip_prefix("::")?.split_once("::")?;
    (spelling.starts_with(NAMESPACE) && !name.contains(['*', '<'])).then_some((namespace, name))
}

/// `text` with each shared type under its plain name.
pub fn unqualified(text: &str) -> String {
    let mut pieces = text.split(NAMESPACE);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |all, piece| {
        all + &piece[piece.find("::").unwrap_or(0)..]
    })
}

/// `text` with the second spelling of each pair in place of the first.
pub fn respelled(text: &str, names: &[(String, String)]) -> String {
    let respell = |text: String, (shared, own): &(String, String)| text.replace(shared, own);
    names.iter().fold(text.to_owned(), respell)
}
