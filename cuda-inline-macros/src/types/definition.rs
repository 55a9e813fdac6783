//! The Rust item for a C++ struct, enum or opaque type.

use cuda_inline_model::integers::for_people;
use cuda_inline_syntax::{Enum, Field, Layout, Name, Scalar, Type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::generics::Generic;
use super::impls::Impls;
use super::outline::outline;
use super::record::{Arrangement, Member};
use super::{Scope, Types, builtin, innermost};
use crate::items::doc;
use crate::names::ident;

/// What the trait impls of a generated type are made from.
#[derive(Default)]
struct Generated {
    item: TokenStream,
    /// An expression of type `Contents`.
    shape: TokenStream,
    generics: Vec<Generic>,
    /// Aliases of the mapped types that it holds, of which less is known.
    mapped: Vec<TokenStream>,
    /// Its impls of `Part`.
    routes: TokenStream,
}

/// The fields of a struct that is being generated.
#[derive(Default)]
struct Fields {
    declared: Vec<TokenStream>,
    described: Vec<TokenStream>,
    types: TokenStream,
    /// The `#![map]`s whose types they hold.
    mapped: Vec<usize>,
    /// The struct or enum at the core of each that has one, with that field's position.
    named: Vec<(usize, TokenStream)>,
}

impl Fields {
    fn add_padding(&mut self, position: usize, bytes: usize) {
        let name = format_ident!("_padding{position}");
        self.declared.push(quote! {
            /// Bytes that C++ does not use.
            pub #name: [::core::primitive::u8; #bytes]
        });
    }

    fn use_generics(&mut self, generics: &[Generic]) {
        let is_unused = |it: &&Generic| it.value.is_none() && !it.occurs_in(self.types.clone());
        let unused = Vec::from_iter(generics.iter().filter(is_unused).map(|it| &it.name));
        if !unused.is_empty() {
            self.declared.push(quote! {
                /// Rust wants each type parameter used.
                pub _types: ::core::marker::PhantomData<fn(#(#unused),*)>
            });
        }
    }
}

impl Types<'_> {
    /// The item and its impls. For a generic struct, `key` has no arguments.
    pub(super) fn define(
        &mut self,
        key: &Type,
        name: &Ident,
        cpp: &Name,
        depth: usize,
    ) -> TokenStream {
        let unit = self.unit;
        let mut spelling = unit.spell(key);
        let generated = match (key, unit.layout(key)) {
            (Type::Enum(index), _) => self.enumeration(name, &unit.enums[*index]),
            (Type::Record(index, arguments), _)
                if arguments.is_empty() && !unit.records[*index].template.is_empty() =>
            {
                let record = &unit.records[*index];
                let placeholders = (0..record.template.len()).map(|at| format!("${at}"));
                let placeholders = Vec::from_iter(placeholders).join(", ");
                spelling = format!("::{}<{placeholders}>", crate::source::qualified(cpp));
                let generics = &Generic::of(unit, &record.template, |_| true).unwrap_or_default();
                let arrangement = Arrangement::of_template(record);
                let generated = self.structure(name, arrangement, Scope { depth, generics });
                generated.unwrap_or_default()
            }
            (_, Ok(layout)) => {
                let generics = &[];
                self.arrange(&layout)
                    .and_then(|it| self.structure(name, it, Scope { depth, generics }))
                    .unwrap_or_else(|| self.opaque(name, &layout))
            }
            (_, Err(_)) => unreachable!("`Types::named` has the layout"),
        };
        let shown = for_people(spelling.trim_start_matches("::"));
        let doc = doc(&cpp.doc, &format!("The C++ type `{shown}`."));
        let outline = outline(unit, key, &generated.generics);
        let impls = impls(
            name,
            &spelling,
            outline,
            &generated,
            self.is_value_only(key),
        );
        let Generated { item, routes, .. } = generated;
        quote!(#doc #item #impls #routes)
    }

    fn structure(
        &mut self,
        name: &Ident,
        arranged: Arrangement,
        scope: Scope,
    ) -> Option<Generated> {
        let mut all = Fields::default();
        for (position, member) in arranged.members.iter().enumerate() {
            match member {
                Member::Padding(bytes) => all.add_padding(position, *bytes as usize),
                Member::Field(field) => self.add_field(&mut all, field, scope)?,
            }
        }
        all.use_generics(scope.generics);
        let Fields {
            declared,
            described,
            mapped,
            named,
            ..
        } = all;
        let derives = (mapped.is_empty())
            .then(|| quote!(#[derive(::core::fmt::Debug, ::core::cmp::PartialEq)]));
        let repr = arranged.repr;
        let visibility = &self.items.visibility;
        let root = scope.root();
        let generics = scope.generics.iter().map(Generic::declaration);
        let aliases = mapped.into_iter().map(|it| &self.maps[it].alias);
        let route = |(position, ty): &(usize, _)| quote!(impl ::cuda_inline::__private::Part<#position> for #name { type Type = #ty; });
        Some(Generated {
            item: quote! {
                #[derive(::core::clone::Clone, ::core::marker::Copy)]
                #derives
                #[repr(C, #repr)]
                #visibility struct #name<#(#generics),*> { #(#declared),* }
            },
            shape: quote!(Record(::std::vec![#(#described),*])),
            generics: scope.generics.to_vec(),
            mapped: aliases.map(|alias| quote!(#root #alias)).collect(),
            routes: named.iter().map(route).collect(),
        })
    }

    fn add_field(&mut self, all: &mut Fields, field: &Field, scope: Scope) -> Option<()> {
        let cpp = &field.name;
        let name = ident(cpp);
        let spelling = self.unit.spell(&field.ty);
        let ty = self.rust(&field.ty, scope).ok()?;
        let info = self.type_info(&field.ty, scope);
        let doc = doc(&field.doc, &format!("`{} {cpp}`", for_people(&spelling)));
        let position = all.described.len();
        all.named
            .extend(self.core_of(&field.ty, scope).map(|it| (position, it)));
        all.declared.push(quote!(#doc pub #name: #ty));
        all.described.push(quote!(::cuda_inline::__private::Field(#cpp, #spelling, ::core::mem::offset_of!(Self, #name), #info)));
        self.mapped_within(&field.ty, &mut all.mapped);
        all.types.extend(ty);
        Some(())
    }

    /// The struct or enum that a field holds or points to, if an impl of ours may name it.
    fn core_of(&mut self, field: &Type, scope: Scope) -> Option<TokenStream> {
        let core = innermost(field);
        let is_hidden = &mut |part: &Type| {
            let map = self.map_of(part).map(|index| &self.maps[index]);
            map.is_some_and(|it| !it.reach.covers(&self.items.visibility))
        };
        let is_named = matches!(core, Type::Record(..) | Type::Enum(_));
        if !is_named || !scope.generics.is_empty() || core.any_part(is_hidden) {
            return None;
        }
        match core == field {
            true => self.rust(core, scope).ok(),
            false => self.pointee(core, scope).ok()?,
        }
    }

    fn opaque(&self, name: &Ident, layout: &Layout) -> Generated {
        let size = layout.size as usize;
        let align = Literal::u64_unsuffixed(layout.align);
        let visibility = &self.items.visibility;
        let item = quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq)]
            #[repr(C, align(#align))]
            #visibility struct #name {
                /// Its bytes. Rust cannot name or lay out its fields.
                pub bytes: [::core::primitive::u8; #size],
            }
        };
        Generated {
            item,
            shape: quote!(Opaque),
            ..Generated::default()
        }
    }

    /// A newtype, since a C++ enum can hold any value of its underlying type.
    fn enumeration(&self, name: &Ident, cpp: &Enum) -> Generated {
        let underlying = builtin::scalar(if cpp.underlying == Scalar::Bool {
            Scalar::UnsignedChar
        } else {
            cpp.underlying
        });
        let value = |it: &cuda_inline_syntax::Enumerator| Literal::i128_unsuffixed(it.value);
        let constants = cpp.enumerators.iter().map(|it| {
            let doc = doc(&it.doc, &format!("`{}`", it.value));
            let name = ident(&it.name);
            let value = value(it);
            quote!(#doc pub const #name: Self = Self(#value);)
        });
        let names = cpp.enumerators.iter().map(|it| &it.name);
        let values = cpp.enumerators.iter().map(value);
        let visibility = &self.items.visibility;
        let item = quote! {
            #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
            #[repr(transparent)]
            #visibility struct #name(pub #underlying);
            #[allow(dead_code, non_upper_case_globals)]
            impl #name { #(#constants)* }
        };
        Generated {
            item,
            shape: quote!(Enum(&[#((#names, #values)),*])),
            ..Generated::default()
        }
    }

    /// An expression for the `TypeInfo` of `ty`. It needs the trait `Foreign` in scope.
    pub fn type_info(&mut self, ty: &Type, scope: Scope) -> TokenStream {
        let rust = self.rust(ty, scope).unwrap_or(quote!(::core::ffi::c_void));
        match ty {
            Type::Pointer(pointee, _) => {
                let pointee = self.type_info(pointee, scope);
                quote!(::cuda_inline::__private::TypeInfo::pointer(|| #pointee))
            }
            Type::Array(element, _) => {
                let element = self.type_info(element, scope);
                quote!(::cuda_inline::__private::TypeInfo::array::<#rust>(#element))
            }
            _ => quote!(::cuda_inline::__private::Probe::<#rust>::describe()),
        }
    }
}

fn impls(
    name: &Ident,
    spelling: &str,
    outline: TokenStream,
    of: &Generated,
    is_value_only: bool,
) -> TokenStream {
    let shape = &of.shape;
    let generics = &of.generics;
    let mapped = &of.mapped;
    let driver = quote!(::cuda_inline::cudarc::driver);
    let bounded = generics.iter().map(Generic::bounded);
    let generic = quote!(<#(#bounded),*>);
    let names = generics.iter().map(|it| &it.name);
    let ty = quote!(#name<#(#names),*>);
    // `for<'a>` has rustc test the bound where it is relied on, rather than here.
    let if_zeroable = quote!(where #(for<'a> #mapped: #driver::ValidAsZeroBits + ::core::marker::Send + ::core::marker::Sync,)*);
    let arguments = generics.iter().map(|Generic { name, value }| match value {
        Some(_) => quote!(::std::string::ToString::to_string(&#name)),
        None => quote!(<#name as ::cuda_inline::DeviceType>::describe().spelling),
    });
    let default = (!is_value_only).then(|| {
        quote! {
            impl #generic ::core::default::Default for #ty #if_zeroable {
                fn default() -> Self {
                    ::cuda_inline::__private::zeroed()
                }
            }
        }
    });
    let description = quote! {
        use ::cuda_inline::__private::Foreign as _;
        ::cuda_inline::__private::TypeInfo::generic::<Self>(#spelling, ::std::vec![#(#arguments),*], ::cuda_inline::__private::Contents::#shape)
    };
    let impls = Impls {
        generics: generic,
        ty,
        if_zeroable,
        outline,
        description,
        is_value_only,
    };
    impls
        .tokens()
        .into_iter()
        .chain(default.into_iter().flatten())
        .collect()
}
