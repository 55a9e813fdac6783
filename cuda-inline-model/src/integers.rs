//! The integer types of `<stdint.h>`, and the aliases by which generated C++ names the 64-bit ones.

use crate::{Abi, is_word_char};

/// `int64_t`. Generated C++ cannot spell it in keywords, since a compile that fails with `long`
/// is tried again with `long long`.
pub const INT64: &str = "::__cuda_inline::__int64_t";
/// `uint64_t`.
pub const UINT64: &str = "::__cuda_inline::__uint64_t";
/// Rust's `i64`: whichever of `int64_t` and `long long` the text's templates and overloads name.
pub const RUST_I64: &str = "::__cuda_inline::__i64";
/// Rust's `u64`.
pub const RUST_U64: &str = "::__cuda_inline::__u64";

/// `spelling` with `signed` in place of [`INT64`], and `long long` in place of [`RUST_I64`].
pub fn in_keywords(spelling: &str, signed: &str) -> String {
    spelling
        .replace(INT64, signed)
        .replace(UINT64, &format!("unsigned {signed}"))
        .replace(RUST_I64, "long long")
        .replace(RUST_U64, "unsigned long long")
}

/// `spelling` with one name for all the types that are `i64` in Rust, and one for `u64`.
fn as_rust_sees(spelling: &str) -> String {
    in_keywords(spelling, "long long")
}

/// The same, with `long` and `char` as the types that `c_long` and `c_char` are aliases of.
pub(crate) fn as_rust_sees_on(abi: Abi, spelling: &str) -> String {
    let spelling = as_rust_sees(spelling);
    let pieces = Vec::from_iter(spelling.split_inclusive(|c| !is_word_char(c)));
    let respelled = pieces.iter().enumerate().map(|(index, piece)| {
        let word = piece.trim_end_matches(|c| !is_word_char(c));
        let before = index.checked_sub(1).map_or("", |it| pieces[it]);
        let after = pieces.get(index + 1).filter(|_| piece.ends_with(' '));
        let after = after.map_or("", |it| it.trim_end_matches(|c| !is_word_char(c)));
        let same = match (before, word, after) {
            ("long ", "long", _) | (_, "long", "long" | "double") => word,
            (_, "long", _) if abi.long_size() == 4 => "int",
            (_, "long", _) => "long long",
            ("signed " | "unsigned ", "char", _) => word,
            (_, "char", _) if abi.is_char_signed() => "signed char",
            (_, "char", _) => "unsigned char",
            _ => word,
        };
        same.to_owned() + &piece[word.len()..]
    });
    respelled.collect()
}

/// `spelling` without the aliases, for a message.
pub fn for_people(spelling: &str) -> String {
    as_rust_sees(
        &spelling
            .replace(INT64, "int64_t")
            .replace(UINT64, "uint64_t"),
    )
}

/// A signed integer type and its unsigned counterpart.
#[derive(Clone, Copy, Debug)]
pub struct Integer {
    /// The keywords for it, after `signed` or `unsigned`.
    pub keywords: &'static str,
    /// Its width.
    pub bits: u32,
}

impl Integer {
    pub(crate) fn new(keywords: &'static str, abi: Abi) -> Integer {
        let bits = match keywords {
            "char" => 8,
            "short" => 16,
            "int" => 32,
            "long" => 8 * abi.long_size() as u32,
            _ => 64,
        };
        Integer { keywords, bits }
    }

    /// The suffix of a literal of this type, after any promotion to `int`.
    pub(crate) fn suffix(self, is_signed: bool) -> String {
        let sign = if is_signed || self.bits < 32 { "" } else { "U" };
        sign.to_owned() + &"L".repeat(self.keywords.matches("long").count())
    }

    /// Its largest value, as a literal.
    pub(crate) fn largest(self, is_signed: bool) -> String {
        let value = u64::MAX >> (64 - self.bits + u32::from(is_signed));
        format!("{value}{}", self.suffix(is_signed))
    }

    /// Its smallest value, if signed.
    pub(crate) fn smallest(self) -> String {
        format!("(-{} - 1)", self.largest(true))
    }
}

/// The types of `<stdint.h>`, each with the middle of its name: `_fast16` for `int_fast16_t`.
pub fn sized(abi: Abi) -> [(&'static str, Integer); 14] {
    let wide = abi.int64_type();
    let fast = if abi.is_linux() { wide } else { "int" };
    #[rustfmt::skip]
    let types = [
        ("8", "char"), ("16", "short"), ("32", "int"), ("64", wide),
        ("_least8", "char"), ("_least16", "short"), ("_least32", "int"), ("_least64", wide),
        ("_fast8", "char"), ("_fast16", fast), ("_fast32", fast), ("_fast64", wide),
        ("ptr", wide), ("max", wide),
    ];
    types.map(|(middle, keywords)| (middle, Integer::new(keywords, abi)))
}

/// The type of a name such as `int_fast16_t` or `uint64_t`.
pub fn named(name: &str, abi: Abi) -> Option<Integer> {
    let signed = name.strip_prefix('u').unwrap_or(name);
    let middle = signed.strip_prefix("int")?.strip_suffix("_t")?;
    let found = sized(abi).into_iter().find(|it| it.0 == middle);
    found.map(|(_, integer)| integer)
}
