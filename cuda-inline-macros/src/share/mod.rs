//! `#[share]`: the C++ for a Rust constant, struct or enum.
//!
//! The item itself is left as it is. What it names is asked for first, so that its parcel is whole.
//! Whatever is worked out here, rustc is asked to confirm.

mod constant;
mod enumeration;
mod evaluate;
mod expression;
mod field;
mod file;
mod lookup;
mod number;
mod record;
mod repr;
mod value;

use constant::Constant;
pub use evaluate::length;
pub use lookup::{Lookup, Stop};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Data, DeriveInput, Error, Token, Visibility};
pub use value::{assertions_in_cpp, confirmation, declaration, scalar_shape};

use crate::items::allow_lints;
use crate::parcel::{self, Answers, Caller, Offer, Part, Reach, Subject};
use crate::reserved;

const KINDS: &str = "`#[share]` goes on a `const`, a `#[repr(C)]` struct or an enum without fields";

/// A shared item, less what all kinds have in common.
#[derive(Default)]
struct Shared {
    part: Part,
    subject: Subject,
    /// Its impls and assertions.
    items: TokenStream,
}

pub fn attribute(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let added = match (arguments.is_empty(), keyword(item.clone())) {
        (false, _) => Err(Error::new_spanned(
            arguments,
            "`#[share]` takes no arguments",
        )),
        // Unlike an attribute, a derive sees the fields that `#[cfg]` leaves.
        (_, Ok(word)) if word == "struct" || word == "enum" => {
            return quote!(#[derive(::cuda_inline::__private::Share)] #item);
        }
        (_, Ok(word)) if word == "const" => Ok(expand(Answers::default(), item.clone())),
        (_, Ok(word)) => Err(Error::new(word.span(), other_kind(&word))),
        (_, Err(_)) => Err(Error::new(Span::call_site(), KINDS)),
    };
    let added = added.unwrap_or_else(Error::into_compile_error);
    quote!(#item #added)
}

fn keyword(item: TokenStream) -> syn::Result<Ident> {
    let read = |input: ParseStream| {
        input.call(Attribute::parse_outer)?;
        input.parse::<Visibility>()?;
        input.parse::<Option<Token![unsafe]>>()?;
        let is_function = input.peek(Token![const]) && input.peek2(Token![fn]);
        let word = input.call(Ident::parse_any)?;
        input.parse::<TokenStream>()?;
        Ok(if is_function {
            Ident::new("fn", word.span())
        } else {
            word
        })
    };
    read.parse2(item)
}

fn other_kind(keyword: &Ident) -> String {
    let remedy = match &*keyword.to_string() {
        "static" => "make this a `const`",
        "type" => "write the type that this stands for wherever it is shared",
        "union" => "declare this union in a `cuda!` block",
        _ => return KINDS.to_owned(),
    };
    format!("{KINDS}; {remedy}")
}

/// What goes beside the item.
pub fn expand(answers: Answers, item: TokenStream) -> TokenStream {
    let mut lookup = Lookup::new(&answers);
    let (name, visibility, outcome) = match syn::parse2::<DeriveInput>(item.clone()) {
        Ok(input) => {
            let outcome = of_type(&input, &item, &mut lookup);
            (input.ident, input.vis, outcome)
        }
        Err(error) if keyword(item.clone()).is_ok_and(|it| it != "const") => {
            return error.into_compile_error();
        }
        Err(_) => match syn::parse2::<Constant>(item.clone()) {
            Ok(constant) => {
                let outcome = constant.share(&mut lookup);
                (constant.name, constant.visibility, outcome)
            }
            Err(error) => return error.into_compile_error(),
        },
    };
    match check_name(&name).and(outcome) {
        Ok(shared) => finish(shared, &name, &visibility, &lookup),
        Err(Stop::Waiting) => {
            (answers.request(&lookup.missing, Caller::Share, &item)).unwrap_or_default()
        }
        Err(Stop::Refused(error)) => {
            let (error, refusal) = (
                error.into_compile_error(),
                parcel::refusal(&name, &visibility),
            );
            quote!(#error #refusal)
        }
    }
}

fn check_name(name: &Ident) -> Result<(), Stop> {
    if !Offer::suits(name) {
        let message = format!(
            "a shared item has a macro of its name, and `{name}` is one already; choose another name"
        );
        return Err(Error::new(name.span(), message).into());
    }
    Ok(reserved::check_item(name)?)
}

fn of_type(input: &DeriveInput, item: &TokenStream, lookup: &mut Lookup) -> Result<Shared, Stop> {
    if !input.generics.params.is_empty() {
        let message = "a generic type cannot be shared; share one for each set of arguments, or write \
                       a template in a `cuda!` block, which gives a generic Rust struct";
        return Err(Error::new_spanned(&input.generics.params, message).into());
    }
    match &input.data {
        Data::Struct(data) => record::share(input, &data.fields, item, lookup),
        Data::Enum(data) => enumeration::share(input, data, item, lookup),
        Data::Union(data) => Err(Error::new(data.union_token.span, KINDS).into()),
    }
}

fn finish(shared: Shared, name: &Ident, visibility: &Visibility, lookup: &Lookup) -> TokenStream {
    let Shared { part, items, .. } = shared;
    let subject = Subject {
        id: part.id.clone(),
        name: part.name.clone(),
        spelling: part.spelling(),
        reach: Reach::of(visibility),
        ..shared.subject
    };
    let mut parts = lookup.parts();
    parts.push(part);
    let offer = Offer::new(&parts).of(&subject, name, visibility);
    let allow = allow_lints();
    quote!(#allow #[allow(deprecated)] const _: () = { #items }; #offer)
}
