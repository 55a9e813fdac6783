//! A shared struct.

use std::collections::BTreeSet;

use cuda_inline_model::MOST_PACKED;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Error, Fields, Member};

use super::Shared;
use super::field::{FieldType, Resolver};
use super::lookup::{self, Lookup, Stop};
use super::repr::Repr;
use crate::parcel::{Part, Subject};
use crate::reserved;
use crate::types::impls::Impls;

struct Field {
    member: Member,
    /// Its name in C++.
    name: String,
    ty: FieldType,
}

pub fn share(
    input: &DeriveInput,
    written: &Fields,
    item: &TokenStream,
    lookup: &mut Lookup,
) -> Result<Shared, Stop> {
    let repr = Repr::of(&input.attrs)?;
    let refuse = |message| Err(Error::new(input.ident.span(), message).into());
    if !repr.words.iter().any(|it| it == "C") {
        return refuse(
            "a shared struct needs `#[repr(C)]`, or Rust may lay its fields out in any way",
        );
    } else if written.is_empty() {
        return refuse(
            "a struct without fields takes no bytes in Rust and one in C++; give it a field",
        );
    }
    let mut resolver = Resolver::new(lookup, Some(&input.ident));
    let field = |(member, written): (Member, &syn::Field)| {
        let name = match &member {
            Member::Named(name) => {
                reserved::check_member(name).map(|()| name.unraw().to_string())?
            }
            Member::Unnamed(position) => format!("_{}", position.index),
        };
        let ty = resolver.resolve(&written.ty)?;
        Ok(Field { member, name, ty })
    };
    let fields = lookup::all(written.members().zip(written).map(field))?;
    let Resolver {
        pointees, checks, ..
    } = resolver;

    let mut part = lookup::new_part(&input.ident, item, lookup);
    let own = part.spelling();
    let (layout, offsets) = layout(&fields, &repr).unzip();
    part.offsets = offsets.unwrap_or_default();
    part.text = declaration(&fields, &repr).replace(FieldType::OWN, "::@");
    part.fields = Vec::from_iter(
        fields
            .iter()
            .map(|it| (it.name.clone(), it.ty.shape.clone())),
    );
    part.pointees = pointees;
    let is_value_only = fields.iter().any(|it| it.ty.is_value_only);
    let impls = impls(&input.ident, &fields, &own, is_value_only);
    let routes = routes(input, &fields, &part);
    Ok(Shared {
        items: quote!(#impls #routes #checks),
        subject: Subject {
            is_value_only,
            layout,
            ..Subject::default()
        },
        part,
    })
}

fn declaration(fields: &[Field], repr: &Repr) -> String {
    let headers = BTreeSet::from_iter(fields.iter().flat_map(|it| &it.ty.headers));
    let includes = String::from_iter(headers.iter().map(|it| format!("#include <{it}>\n")));
    let declare = |it: &Field| it.ty.shape.declare(&it.name) + "; ";
    let members = String::from_iter(fields.iter().map(declare));
    // Unlike `alignas`, this allows a field to ask for more, as Rust does.
    let aligned = (repr.align.as_ref()).map(|it| format!("__attribute__((aligned({}))) ", it.1));
    let text = format!("struct {}@ {{ {members}}};", aligned.unwrap_or_default());
    match repr.packed.map(|it| it.min(MOST_PACKED)) {
        Some(bytes) => format!("{includes}#pragma pack(push, {bytes})\n{text}\n#pragma pack(pop)"),
        None => includes + &text,
    }
}

/// The size and the alignment, and each field's offset.
fn layout(fields: &[Field], repr: &Repr) -> Option<((u64, u64), Vec<u64>)> {
    let (mut end, mut widest, mut offsets) = (0u64, repr.least_alignment(), Vec::new());
    for field in fields {
        let (size, align) = field.ty.layout?;
        let align = align.min(repr.packed.unwrap_or(align));
        let offset = end.checked_next_multiple_of(align)?;
        (end, widest) = (offset.checked_add(size)?, widest.max(align));
        offsets.push(offset);
    }
    Some(((end.checked_next_multiple_of(widest)?, widest), offsets))
}

fn impls(name: &Ident, fields: &[Field], spelling: &str, is_value_only: bool) -> TokenStream {
    let private = quote!(::cuda_inline::__private);
    let (mut outlines, mut described) = (Vec::new(), Vec::new());
    for Field { member, name, ty } in fields {
        let FieldType { outline, info, .. } = ty;
        let spelling = ty.spelling.replace(FieldType::OWN, spelling);
        let offset = quote!(::core::mem::offset_of!(Self, #member));
        outlines.push(quote!((#name, ::core::option::Option::Some(#offset), #outline)));
        described.push(quote!(#private::Field(#name, #spelling, #offset, #info)));
    }
    let contents = quote!(#private::Contents::Record(::std::vec![#(#described),*]));
    let impls = Impls {
        ty: quote!(#name),
        outline: quote!(&#private::Outline::Record(&[#(#outlines),*])),
        description: quote!(#private::TypeInfo::new::<Self>(#spelling, #contents)),
        is_value_only,
        ..Impls::default()
    };
    impls.tokens()
}

/// The impls by which a block finds the types of the fields, and another struct finds this one.
fn routes(input: &DeriveInput, fields: &[Field], part: &Part) -> TokenStream {
    let name = &input.ident;
    let route = |(position, field): (usize, &Field)| {
        let (ty, _) = (field.ty.named.as_ref()).filter(|it| it.1.covers(&input.vis))?;
        Some(quote_spanned! {ty.span()=>
            impl ::cuda_inline::__private::Part<#position> for #name { type Type = #ty; }
        })
    };
    let routes = fields.iter().enumerate().filter_map(route);
    let id = Literal::u64_unsuffixed(u64::from_str_radix(&part.id, 16).unwrap_or_default());
    quote!(#(#routes)* impl ::cuda_inline::__private::OnCycle<#id> for #name {})
}
