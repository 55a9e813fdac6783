//! The types that both languages have without a declaration.

use cuda_inline_syntax::{LibraryKind, LibraryType, Scalar, Type, Unit};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::LitStr;
use syn::spanned::Spanned;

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

/// The aliases of `core::ffi`, likewise.
pub const C_SCALARS: [(&str, Scalar); 13] = [
    ("c_char", Scalar::Char),
    ("c_schar", Scalar::SignedChar),
    ("c_uchar", Scalar::UnsignedChar),
    ("c_short", Scalar::Short),
    ("c_ushort", Scalar::UnsignedShort),
    ("c_int", Scalar::Int),
    ("c_uint", Scalar::UnsignedInt),
    ("c_long", Scalar::Long),
    ("c_ulong", Scalar::UnsignedLong),
    ("c_longlong", Scalar::RustI64),
    ("c_ulonglong", Scalar::RustU64),
    ("c_float", Scalar::Float),
    ("c_double", Scalar::Double),
];

/// The C++ type and the absolute Rust path of the built-in type that has this name in Rust.
pub fn named(name: &str) -> Option<(Type, TokenStream)> {
    if let Some(&(_, found)) = SCALARS.iter().chain(&C_SCALARS).find(|it| it.0 == name) {
        return Some((Type::Scalar(found), scalar(found)));
    }
    let cpp = LibraryType::narrow(name).map_or(name, |narrow| narrow.name);
    Some((Type::Library(LibraryType::named(cpp)?), library(cpp)?))
}

/// Proof that what the user wrote means the type that it seems to.
pub fn assert_same(taken: &TokenStream, written: &TokenStream) -> TokenStream {
    quote_spanned!(written.span()=> const _: ::core::marker::PhantomData<#taken> = ::core::marker::PhantomData::<#written>;)
}

/// The type without its parentheses, or the invisible ones of a `macro_rules!`.
pub fn ungroup(ty: &syn::Type) -> &syn::Type {
    match ty {
        syn::Type::Group(syn::TypeGroup { elem, .. })
        | syn::Type::Paren(syn::TypeParen { elem, .. }) => ungroup(elem),
        other => other,
    }
}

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
