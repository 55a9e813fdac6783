//! The C++ types that have a Rust type already: by `#![map]`, by an import, or by coming with one.

use cuda_inline_syntax::{Type, Unit};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{Types, can_be_mapped, innermost, parts_of};
use crate::imports::Imported;
use crate::parcel::Reach;
use crate::settings::Settings;
use crate::source::qualified;

pub const BY_VALUE_ONLY: &str = "is or holds a Rust enum, which goes to a kernel by value only, as a \
    kernel could store a number that is none of its variants; use an integer, or an enum from a `cuda!` block";

pub struct Mapping {
    pub ty: Type,
    /// The name by which generated code knows the Rust type.
    pub alias: Ident,
    pub span: Span,
    pub reach: Reach,
    /// Whether the block asserts its layout even if nothing uses it.
    pub is_confirmed: bool,
}

/// Whether `ty` is or holds one of Rust's enums.
pub fn is_value_only(unit: &Unit, imported: &Imported, ty: &Type) -> bool {
    let is_rust_enum = |part: &Type| matches!(part, Type::Enum(index) if imported.is_rust_enum(&qualified(&unit.enums[*index].name)));
    !imported.parts.is_empty() && parts_of(unit, ty, |_| true).iter().any(is_rust_enum)
}

impl Types<'_> {
    pub(super) fn map_all(&mut self, settings: &Settings) {
        let unit = self.unit;
        for (map, ty) in settings.maps.iter().zip(&unit.types) {
            let rust = self.items.outside(map.value.to_token_stream());
            if let Ok(ty) = ty {
                self.map(ty, rust, map.span, Reach::default(), false);
            }
        }
        let first = self.maps.len();
        for (item, ty) in self.source.imported_types(settings) {
            let rust = self.items.outside(item.path.to_token_stream());
            match ty {
                _ if item.subject.is_template => self.map_template(&item.spelling, rust),
                Some(ty) => self.map(ty, rust, item.span(), item.subject.reach, true),
                None => {}
            }
        }
        let mut next = first;
        while let Some(Mapping {
            ty, alias, span, ..
        }) = self.maps.get(next)
        {
            let (fields, alias, span) = (unit.fields(ty), alias.clone(), *span);
            for (position, field) in fields.iter().enumerate() {
                let rust = quote_spanned!(span=> <#alias as ::cuda_inline::__private::Part<#position>>::Type);
                let ty = innermost(&field.ty);
                if matches!(ty, Type::Record(..) | Type::Enum(_)) && unit.layout(ty).is_ok() {
                    self.map(ty, rust, span, Reach::default(), false);
                }
            }
            next += 1;
        }
    }

    fn map(&mut self, ty: &Type, rust: TokenStream, span: Span, reach: Reach, is_confirmed: bool) {
        if !can_be_mapped(ty) || self.map_of(ty).is_some() {
            return;
        }
        let alias = format_ident!("__CudaInlineMap{}x{}", self.items.tag, self.maps.len());
        self.items.push(&[], quote!(type #alias = #rust;));
        self.maps.push(Mapping {
            ty: ty.clone(),
            alias,
            span,
            reach,
            is_confirmed,
        });
    }

    /// Takes another block's generic struct for one that has been generated here.
    fn map_template(&mut self, spelling: &str, rust: TokenStream) {
        let mut records = self.unit.records.iter();
        let Some(index) = records.position(|it| format!("::{}", qualified(&it.name)) == spelling)
        else {
            return;
        };
        let (key, alias) = (
            Type::Record(index, Vec::new()),
            format_ident!("__CudaInlineTemplate{}x{index}", self.items.tag),
        );
        if self
            .paths
            .insert(key, (Vec::new(), alias.clone()))
            .is_none()
        {
            self.items.push(&[], quote!(use #rust as #alias;));
        }
    }

    /// The index of the mapping for `ty`.
    pub(super) fn map_of(&self, ty: &Type) -> Option<usize> {
        self.maps.iter().position(|it| it.ty == *ty)
    }

    pub(super) fn is_value_only(&self, ty: &Type) -> bool {
        is_value_only(self.unit, self.imported, ty)
    }

    /// Refuses a type that came with an import, and that no Rust path is known for.
    pub(super) fn check_imported(&self, ty: &Type) -> Result<(), String> {
        let name = self.name_of(ty);
        let is_template = matches!(ty, Type::Record(index, _) if self.paths.contains_key(&Type::Record(*index, Vec::new())));
        let is_borrowed = matches!(ty, Type::Record(..) | Type::Enum(_))
            && name.position.file == 0
            && self.source.is_borrowed(name.position);
        match is_borrowed && !is_template && self.map_of(ty).is_none() {
            true => Err(format!(
                "`{}` only came along with an import; import it too",
                name.identifier
            )),
            false => Ok(()),
        }
    }

    /// Refuses a parameter for what it makes of an imported type.
    pub fn check_parameter(&self, ty: &Type) -> Result<(), String> {
        let core = innermost(ty);
        self.check_imported(core)?;
        match matches!(ty, Type::Pointer(..)) && self.is_value_only(core) {
            true => Err(format!(
                "`{}` {BY_VALUE_ONLY}",
                self.name_of(core).identifier
            )),
            false => Ok(()),
        }
    }
}
