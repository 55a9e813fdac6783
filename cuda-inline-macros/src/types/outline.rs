//! Writing a type's `Outline`, by which rustc compares two types for `#![map]`.

use std::collections::HashMap;

use cuda_inline_syntax::{Argument, Field, LibraryKind, Scalar, Type, Unit};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::builtin;
use super::generics::Generic;

/// A constant cannot refer to itself, so a struct that does is unrolled this many times.
const MOST_POINTERS_FOLLOWED: usize = 4;
/// Where structs point to many others, fewer pointers are followed, to stay within this.
const MOST_FIELDS: usize = 256;
/// A struct within another is compared by its size if it has this many fields, nested ones counted.
/// Otherwise the outline could double with each level.
const MOST_NESTED_FIELDS: usize = 1024;

/// An expression of type `&'static Outline`. For a generic struct, `ty` has no arguments.
pub fn outline(unit: &Unit, ty: &Type, generics: &[Generic]) -> TokenStream {
    let arguments: Vec<_> = generics.iter().map(of_generic).collect();
    let following = |pointers| {
        let mut writer = Writer {
            unit,
            pointers,
            fields: 0,
            written: HashMap::new(),
        };
        let outline = match ty {
            Type::Record(index, _) if !generics.is_empty() => writer.template(*index, &arguments),
            Type::Record(..) if !ty.is_dependent() => writer.laid_out(ty),
            _ => writer.of(ty, &[]),
        };
        (writer.fields <= MOST_FIELDS || pointers == 0).then_some(outline)
    };
    let outline = (0..=MOST_POINTERS_FOLLOWED).rev().find_map(following);
    quote!({ use ::cuda_inline::__private::Outline as __Outline; #outline })
}

/// The outline of a type parameter, or the value of a const one.
fn of_generic(Generic { name, value }: &Generic) -> TokenStream {
    value
        .as_ref()
        .map_or_else(|| of_rust(&quote!(#name)), |_| quote!(#name))
}

fn of_rust(ty: &TokenStream) -> TokenStream {
    quote!(<#ty as ::cuda_inline::DeviceType>::OUTLINE)
}

struct Writer<'a> {
    unit: &'a Unit,
    /// How many more pointers to follow from here.
    pointers: usize,
    /// How many fields have been written.
    fields: usize,
    /// Each struct within another, by how many pointers it follows, with the fields in its outline.
    written: HashMap<(Type, usize), (TokenStream, usize)>,
}

impl Writer<'_> {
    /// `arguments` stand for the parameters of the template that `ty` is written in.
    fn of(&mut self, ty: &Type, arguments: &[TokenStream]) -> TokenStream {
        match ty {
            Type::Void | Type::Unknown { .. } => quote!(&__Outline::Any),
            Type::Scalar(scalar) => of_rust(&builtin::scalar(*scalar)),
            Type::Library(library) if library.kind == LibraryKind::Handle => {
                of_rust(&builtin::scalar(Scalar::UnsignedLongLong))
            }
            Type::Library(library) => {
                builtin::library(library.name).map_or_else(|| self.laid_out(ty), |it| of_rust(&it))
            }
            Type::Parameter(position) => self.argument(&Argument::Parameter(*position), arguments),
            Type::Pointer(pointee, _) => self.pointer(pointee, arguments),
            Type::Array(element, length) => {
                let element = self.of(element, arguments);
                let length = self.argument(length, arguments);
                quote!(&__Outline::Array(#length as ::core::primitive::usize, #element))
            }
            Type::Enum(index) => self.enumeration(*index),
            Type::Record(index, given) if ty.is_dependent() => {
                let given = given.iter().map(|it| self.argument(it, arguments));
                let given: Vec<_> = given.collect();
                self.template(*index, &given)
            }
            Type::Record(..) => self.nested(ty),
        }
    }

    fn nested(&mut self, ty: &Type) -> TokenStream {
        let key = (ty.clone(), self.pointers);
        let before = self.fields;
        let (outline, fields) = self.written.get(&key).cloned().unwrap_or_else(|| {
            let outline = self.laid_out(ty);
            match (self.fields - before, self.unit.layout(ty)) {
                (MOST_NESTED_FIELDS.., Ok(layout)) if self.pointers == 0 => {
                    let size = layout.size as usize;
                    (quote!(&__Outline::Opaque(#size)), 0)
                }
                // Too large as it is, so the outline will be written again with fewer pointers.
                (MOST_NESTED_FIELDS.., _) => (quote!(&__Outline::Any), MOST_NESTED_FIELDS),
                (fields, _) => (outline, fields),
            }
        });
        self.fields = before + fields;
        self.written.insert(key, (outline.clone(), fields));
        outline
    }

    fn argument(&mut self, argument: &Argument, arguments: &[TokenStream]) -> TokenStream {
        match argument {
            Argument::Type(ty) => self.of(ty, arguments),
            Argument::Value(value) => quote!(#value),
            Argument::Parameter(position) => arguments.get(*position).cloned().unwrap_or_default(),
        }
    }

    fn pointer(&mut self, pointee: &Type, arguments: &[TokenStream]) -> TokenStream {
        let cost = usize::from(matches!(pointee, Type::Record(..)));
        if cost > 0 && (self.pointers == 0 || self.fields > MOST_FIELDS) {
            return quote!(&__Outline::Pointer(&__Outline::Any));
        }
        self.pointers -= cost;
        let pointee = self.of(pointee, arguments);
        self.pointers += cost;
        quote!(&__Outline::Pointer(#pointee))
    }

    fn enumeration(&self, index: usize) -> TokenStream {
        let layout = self.unit.layout(&Type::Enum(index));
        let size = layout.map_or(0, |layout| layout.size as usize);
        let mut enumerators: Vec<_> = self.unit.enums[index].enumerators.iter().collect();
        enumerators.sort_by_key(|it| &it.name);
        let names = enumerators.iter().map(|it| &it.name);
        let values = (enumerators.iter()).map(|it| Literal::i128_unsuffixed(it.value));
        quote!(&__Outline::Enum(#size, &[#((#names, #values)),*]))
    }

    fn laid_out(&mut self, ty: &Type) -> TokenStream {
        let Ok(layout) = self.unit.layout(ty) else {
            return quote!(&__Outline::Any);
        };
        let Some(fields) = &layout.fields else {
            let size = layout.size as usize;
            return quote!(&__Outline::Opaque(#size));
        };
        let fields = fields.iter().map(|(field, offset)| {
            let offset = *offset as usize;
            self.field(field, quote!(Some(#offset)), &[])
        });
        quote!(&__Outline::Record(&[#(#fields),*]))
    }

    fn template(&mut self, index: usize, arguments: &[TokenStream]) -> TokenStream {
        let Some(fields) = &self.unit.records[index].plain_fields else {
            return quote!(&__Outline::Any);
        };
        let fields = (fields.iter()).map(|field| self.field(field, quote!(None), arguments));
        quote!(&__Outline::Record(&[#(#fields),*]))
    }

    fn field(&mut self, field: &Field, offset: TokenStream, given: &[TokenStream]) -> TokenStream {
        self.fields += 1;
        let name = &field.name;
        let ty = self.of(&field.ty, given);
        quote!((#name, ::core::option::Option::#offset, #ty))
    }
}
