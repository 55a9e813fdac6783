//! The types that both languages have without a declaration.

use cuda_inline_syntax::{LibraryKind, LibraryType, Scalar, Type, Unit};
use proc_macro2::TokenStream;
use quote::quote;
use syn::LitStr;

use crate::names::{ident, replace_words};

/// Each Rust scalar, with the C++ type that it stands for.
pub const SCALARS: [(&str, Scalar); 15] = [
    ("bool", Scalar::Bool),
    ("i8", Scalar::SignedChar),
    ("u8", Scalar::UnsignedChar),
    ("i16", Scalar::Short),
    ("u16", Scalar::UnsignedShort),
    ("i32", Scalar::Int),
    ("u32", Scalar::UnsignedInt),
    ("i64", Scalar::RustI64),
    ("u64", Scalar::RustU64),
    ("i128", Scalar::Int128),
    ("u128", Scalar::UnsignedInt128),
    ("isize", Scalar::PtrDiff),
    ("usize", Scalar::Size),
    ("f32", Scalar::Float),
    ("f64", Scalar::Double),
];

pub fn scalar(scalar: Scalar) -> TokenStream {
    let scalar = match scalar {
        Scalar::Char => return quote!(::core::ffi::c_char),
        Scalar::Long => return quote!(::core::ffi::c_long),
        Scalar::UnsignedLong => return quote!(::core::ffi::c_ulong),
        Scalar::LongLong | Scalar::Int64 => Scalar::RustI64,
        Scalar::UnsignedLongLong | Scalar::UnsignedInt64 => Scalar::RustU64,
        other => other,
    };
    let names = SCALARS
        .iter()
        .filter(|(_, it)| *it == scalar)
        .map(|(name, _)| ident(name));
    quote!(#(::core::primitive::#names)*)
}

/// The runtime's type for a vector, narrow, packed or complex type of this C++ name.
pub fn library(name: &str) -> Option<TokenStream> {
    let runtime = |module: TokenStream, name| {
        let name = ident(name);
        quote!(::cuda_inline::#module #name)
    };
    match LibraryType::named(name).filter(|it| it.name == name)?.kind {
        LibraryKind::Vector => Some(runtime(quote!(), name)),
        LibraryKind::Complex(vector) => Some(runtime(quote!(), vector)),
        LibraryKind::Packed => Some(runtime(quote!(), name)),
        // These exist with or without their feature.
        LibraryKind::Narrow(rust) => Some(runtime(quote!(__private::), rust)),
        _ => None,
    }
}

/// An instance with C++'s names for numbers in place of Rust's, but for those that `is_taken`.
pub fn cpp_instance(instance: &LitStr, is_taken: impl Fn(&str) -> bool) -> LitStr {
    let text = replace_words(&instance.value(), |word| {
        let scalar = SCALARS.iter().find(|(rust, _)| *rust == word);
        let scalar = scalar.map(|(_, scalar)| Unit::default().spell(&Type::Scalar(*scalar)));
        let cpp = scalar.or_else(|| Some(LibraryType::narrow(word)?.name.to_owned()));
        cpp.filter(|_| !is_taken(word))
    });
    LitStr::new(&text, instance.span())
}
