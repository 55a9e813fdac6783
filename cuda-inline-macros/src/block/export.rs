//! `#![export]`: a Rust constant for each C++ one.

use cuda_inline_syntax::{Export, Number, Scalar, Type, Unit};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;

use crate::names::ident;
use crate::parcel::{self, Offer, Part, Subject, Value};
use crate::report::Report;
use crate::settings::{ExportSetting, Settings};
use crate::share;
use crate::source::{Source, qualified};
use crate::types::{Scope, Types};

/// Adds the constants, and gives the C++ that asserts their values. `parts` are the block's own.
pub fn add_all(
    source: &Source,
    settings: &Settings,
    parts: &[Part],
    types: &mut Types,
    report: &mut Report,
) -> String {
    let mut assertions = String::new();
    for (asked, export) in settings.exports.iter().zip(&source.unit.exports) {
        let added = (export.value.as_ref()).map(|(ty, number)| {
            let value = value(&source.unit, ty, *number);
            assertions += &share::assertions_in_cpp(&value, &[]).replace('@', &asked.cpp);
            let constant = Constant {
                asked,
                export,
                ty,
                value,
            };
            constant.add(source, settings, parts, types, *number)
        });
        let refusal = export.refusal.clone().or(added.and_then(Result::err));
        if let Some(why) =
            refusal.filter(|_| !source.text.is_guessed && source.unit.errors.is_empty())
        {
            report.error(
                asked.span,
                format!("`{}` cannot be exported: {why}", asked.cpp),
            );
        }
    }
    assertions
}

fn value(unit: &Unit, ty: &Type, number: Number) -> Value {
    let bits = match (number, ty) {
        (Number::Integer(integer), _) => integer,
        (Number::Real(real), Type::Scalar(Scalar::Float)) => (real as f32).to_bits().into(),
        (Number::Real(real), _) => real.to_bits().into(),
    };
    let shape = match ty {
        Type::Scalar(scalar) => share::scalar_shape(*scalar),
        _ => parcel::Shape::of(unit.spell(ty), unit.layout(ty).map_or(0, |it| it.size)),
    };
    let numbers = vec![bits];
    Value { shape, numbers }
}

struct Constant<'a> {
    asked: &'a ExportSetting,
    export: &'a Export,
    ty: &'a Type,
    value: Value,
}

impl Constant<'_> {
    fn add(
        &self,
        source: &Source,
        settings: &Settings,
        parts: &[Part],
        types: &mut Types,
        number: Number,
    ) -> Result<(), String> {
        let ExportSetting { name, cpp, .. } = self.asked;
        let modules = match self.asked.is_renamed {
            true => &[][..],
            false => &self.export.namespace,
        };
        let depth = modules.len();
        let rust = types.rust(
            self.ty,
            Scope {
                depth,
                generics: &[],
            },
        )?;
        let expression = match (self.ty, number) {
            (Type::Enum(index), Number::Integer(value)) => {
                let declared = &source.unit.enums[*index];
                let literal = Literal::i128_unsuffixed(value);
                match settings.imported.is_rust_enum(&qualified(&declared.name)) {
                    true => {
                        let variant = declared.enumerators.iter().find(|it| it.value == value);
                        let variant = ident(
                            &variant
                                .ok_or("it is none of its Rust enum's variants")?
                                .name,
                        );
                        quote!(#rust::#variant)
                    }
                    false => quote!(#rust { 0: #literal }),
                }
            }
            (ty, _) => self.literal(ty, &rust, number),
        };
        let (doc, visibility) = (
            format!("The C++ constant `{cpp}`."),
            &types.items.visibility,
        );
        let item = quote!(#[doc = #doc] #visibility const #name: #rust = #expression;);
        types.items.push(modules, item);
        let (offer, subject) = self.parcel(parts);
        types.items.push_macro(modules, name, &offer, subject);
        Ok(())
    }

    fn literal(&self, ty: &Type, rust: &TokenStream, number: Number) -> TokenStream {
        let bits = Literal::i128_unsuffixed(self.value.numbers[0]);
        match (number, ty) {
            (Number::Integer(value), Type::Scalar(Scalar::Bool)) => (value != 0).to_token_stream(),
            // The reader holds the upper half of a `u128`'s values as negative ones.
            (Number::Integer(value @ ..0), Type::Scalar(Scalar::UnsignedInt128)) => {
                (value as u128).to_token_stream()
            }
            (Number::Integer(_), _) => bits.to_token_stream(),
            (Number::Real(real), _) if !real.is_finite() => quote!(#rust::from_bits(#bits)),
            (Number::Real(real), Type::Scalar(Scalar::Float)) => {
                Literal::f32_suffixed(real as f32).to_token_stream()
            }
            (Number::Real(real), _) => Literal::f64_suffixed(real).to_token_stream(),
        }
    }

    /// A number stands alone, while an enumerator needs its block for its type.
    fn parcel(&self, block_parts: &[Part]) -> (Offer, Subject) {
        let block = block_parts
            .last()
            .map(|it| it.id.clone())
            .unwrap_or_default();
        let name = self.asked.name.unraw().to_string();
        let part = Part {
            id: parcel::first_identity(&[&block, &self.asked.cpp]),
            name: name.clone(),
            text: share::declaration(&self.value, &[]),
            assertions: Some(share::assertions_in_cpp(&self.value, &[])),
            exported_from: Some((block, self.asked.cpp.clone())),
            ..Part::default()
        };
        let subject = Subject {
            id: part.id.clone(),
            spelling: part.spelling(),
            name,
            value: Some(self.value.clone()),
            ..Subject::default()
        };
        let needed = block_parts
            .iter()
            .filter(|_| matches!(self.ty, Type::Enum(_)));
        (
            Offer::new(&needed.cloned().chain([part]).collect()),
            subject,
        )
    }
}
