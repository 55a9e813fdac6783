//! A shared enum.

use cuda_inline_syntax::Scalar;
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{DataEnum, DeriveInput, Error, Fields};

use super::lookup::{self, Lookup, Stop};
use super::repr::Repr;
use super::{Shared, evaluate, number};
use crate::parcel::Subject;
use crate::reserved;
use crate::types::impls::Impls;

pub fn share(
    input: &DeriveInput,
    data: &DataEnum,
    item: &TokenStream,
    lookup: &mut Lookup,
) -> Result<Shared, Stop> {
    let integer = integer(input, data)?;
    let shape = number::shape_of(integer);
    let stated = lookup::all(data.variants.iter().map(|variant| {
        reserved::check_member(&variant.ident)?;
        let Some((_, value)) = &variant.discriminant else {
            return Ok(None);
        };
        let value = evaluate::tokens(value.to_token_stream(), &shape, lookup)?;
        Ok(value.numbers.first().copied())
    }))?;
    let values = stated.into_iter().scan(-1, |last: &mut i128, stated| {
        *last = stated.unwrap_or(*last + 1);
        Some(*last)
    });
    let names = data.variants.iter().map(|it| it.ident.unraw().to_string());

    let mut part = lookup::new_part(&input.ident, item, lookup);
    let variants = Vec::from_iter(names.zip(values));
    part.is_enum = true;
    let enumerator =
        |(name, value): &(_, _)| format!("{name} = {}, ", number::integer_in_cpp(*value));
    let enumerators = String::from_iter(variants.iter().map(enumerator));
    part.text = format!("enum class @ : {} {{ {enumerators}}};", shape.base);
    Ok(Shared {
        items: items(input, data, &variants, &part.spelling()),
        subject: Subject {
            is_value_only: true,
            variants,
            layout: Some((integer.size(), integer.size())),
            ..Subject::default()
        },
        part,
    })
}

/// The integer that the enum is, once it is known to be no more than that.
fn integer(input: &DeriveInput, data: &DataEnum) -> syn::Result<Scalar> {
    let repr = Repr::of(&input.attrs)?;
    if let Some(variant) = data
        .variants
        .iter()
        .find(|it| !matches!(it.fields, Fields::Unit))
    {
        let message =
            "a C++ enum has no fields; share a struct that holds them beside a plain enum";
        return Err(Error::new_spanned(&variant.fields, message));
    }
    if let Some((word, _)) = repr.align {
        let message = "a C++ enum is aligned as its integer is; put it in an aligned struct";
        return Err(Error::new(word.span(), message));
    }
    let mut stated = repr
        .words
        .iter()
        .filter_map(|it| number::named(&it.to_string()));
    let is_c = repr.words.iter().any(|it| it == "C");
    let message = "a shared enum needs an integer of up to 64 bits, as in `#[repr(u32)]`";
    let integer = stated.next().or(is_c.then_some(Scalar::Int));
    (integer.filter(|it| it.size() <= 8)).ok_or_else(|| Error::new(input.ident.span(), message))
}

fn items(
    input: &DeriveInput,
    data: &DataEnum,
    variants: &[(String, i128)],
    spelling: &str,
) -> TokenStream {
    let name = &input.ident;
    let private = quote!(::cuda_inline::__private);
    let confirmations = data.variants.iter().zip(variants).map(|(variant, (_, value))| {
        let (variant, value) = (&variant.ident, Literal::i128_unsuffixed(*value));
        quote_spanned! {variant.span()=>
            const _: () = ::core::assert!(#name::#variant as ::core::primitive::i128 == #value, "C++ would get another value for this variant; write its value as a literal");
        }
    });
    let list = |variants: &[(String, i128)]| {
        let pairs = variants.iter().map(|(name, value)| quote!((#name, #value)));
        quote!(&[#(#pairs),*])
    };
    let mut sorted = variants.to_vec();
    sorted.sort();
    let (in_order, sorted) = (list(variants), list(&sorted));
    let impls = Impls {
        ty: quote!(#name),
        outline: quote!(&#private::Outline::Enum(::core::mem::size_of::<Self>(), #sorted)),
        description: quote!(#private::TypeInfo::new::<Self>(#spelling, #private::Contents::Enum(#in_order))),
        is_value_only: true,
        ..Impls::default()
    };
    let impls = impls.tokens();
    quote!(#impls #(#confirmations)*)
}
