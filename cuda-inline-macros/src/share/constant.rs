//! A shared constant.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Token, Type, Visibility};

use super::field::Resolver;
use super::lookup::{self, Lookup, Stop};
use super::{Shared, evaluate, value};
use crate::parcel::Subject;

const MISREAD: &str = "C++ would get another value for this constant; write its value as a literal";

pub struct Constant {
    pub visibility: Visibility,
    pub name: Ident,
    ty: Type,
    value: TokenStream,
}

impl Parse for Constant {
    fn parse(input: ParseStream) -> syn::Result<Constant> {
        input.call(Attribute::parse_outer)?;
        let visibility = input.parse()?;
        input.parse::<Token![const]>()?;
        let name = input.parse()?;
        let (_, ty, _): (Token![:], _, Token![=]) =
            (input.parse()?, input.parse()?, input.parse()?);
        let mut value = Vec::<TokenTree>::from_iter(input.parse::<TokenStream>()?);
        value.pop();
        Ok(Constant {
            visibility,
            name,
            ty,
            value: value.into_iter().collect(),
        })
    }
}

impl Constant {
    pub(super) fn share(&self, lookup: &mut Lookup) -> Result<Shared, Stop> {
        let Constant { name, value, .. } = self;
        let mut resolver = Resolver::new(lookup, None);
        let (ty, checks) = (resolver.resolve(&self.ty)?, resolver.checks);
        let worked_out = evaluate::tokens(value.clone(), &ty.shape, lookup)?;
        let parts = lookup.parts();
        let includes = ty.headers.iter().map(|it| format!("#include <{it}>\n"));
        let mut part = lookup::new_part(name, value, lookup);
        part.text = String::from_iter(includes) + &value::declaration(&worked_out, &parts);
        part.assertions = Some(value::assertions_in_cpp(&worked_out, &parts));
        let confirmation = value::confirmation(&worked_out, &parts, &quote!(#name), MISREAD);
        Ok(Shared {
            part,
            items: quote!(#checks #confirmation),
            subject: Subject {
                value: Some(worked_out),
                ..Subject::default()
            },
        })
    }
}
