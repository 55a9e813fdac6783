//! Choosing the Rust fields that put a C++ struct's bytes in the same places.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::Hash;

use cuda_inline_syntax::{
    Argument, Field, Layout, LibraryKind, Record, Scalar, TemplateParameterKind, Type,
};
use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{Types, parts_of};

pub enum Member {
    Field(Field),
    Padding(u64),
}

/// The members of a `#[repr(C)]` struct, and what else its `repr` needs.
pub struct Arrangement {
    pub members: Vec<Member>,
    pub repr: Option<TokenStream>,
}

impl Arrangement {
    /// For a template whose fields lie where C would put them.
    pub fn of_template(record: &Record) -> Arrangement {
        let fields = record.plain_fields.iter().flatten();
        let mut members: Vec<_> = fields.cloned().map(Member::Field).collect();
        members.extend(members.is_empty().then_some(Member::Padding(1)));
        let align = record.align.map(Literal::u64_unsuffixed);
        let repr = align.map(|align| quote!(align(#align)));
        Arrangement { members, repr }
    }
}

impl Types<'_> {
    /// Whether one generic Rust struct can stand for every instance of a template.
    pub(super) fn has_generic_form(&self, index: usize) -> bool {
        remembered(&self.generic_forms, &index, || {
            self.find_generic_form(index)
        })
    }

    fn find_generic_form(&self, index: usize) -> bool {
        let record = &self.unit.records[index];
        let is_simple = |kind: &TemplateParameterKind| match kind {
            TemplateParameterKind::Value(Type::Scalar(scalar)) => {
                !matches!(scalar, Scalar::Float | Scalar::Double)
            }
            other => *other == TemplateParameterKind::Type,
        };
        let are_expressible =
            |fields: &Vec<Field>| fields.iter().all(|it| self.is_expressible(&it.ty, 0));
        !record.template.is_empty()
            && record.template.iter().all(|it| is_simple(&it.kind))
            && record.plain_fields.as_ref().is_some_and(are_expressible)
    }

    pub(super) fn is_generic(&self, index: usize, arguments: &[Argument]) -> bool {
        self.has_generic_form(index)
            && arguments
                .iter()
                .all(|argument| self.is_expressible_argument(argument, 0))
    }

    /// Whether [`Types::rust`] will succeed, found out without generating anything.
    fn is_expressible(&self, ty: &Type, pointers: usize) -> bool {
        match ty {
            Type::Void | Type::Unknown { .. } => false,
            Type::Pointer(pointee, _) => {
                !pointee.is_dependent() || self.is_expressible(pointee, pointers + 1)
            }
            Type::Array(element, _) => self.is_expressible(element, pointers),
            // Behind a pointer a template may name itself, so its fields are not followed.
            Type::Record(index, arguments) if ty.is_dependent() => {
                arguments
                    .iter()
                    .all(|it| self.is_expressible_argument(it, pointers))
                    && if pointers > 0 {
                        self.unit.records[*index].plain_fields.is_some()
                    } else {
                        self.has_generic_form(*index)
                    }
            }
            Type::Record(..) => self.unit.layout(ty).is_ok(),
            Type::Scalar(_) | Type::Library(_) | Type::Enum(_) | Type::Parameter(_) => true,
        }
    }

    fn is_expressible_argument(&self, argument: &Argument, pointers: usize) -> bool {
        match argument {
            Argument::Type(ty) => self.is_expressible(ty, pointers),
            Argument::Value(value) => *value >= 0,
            Argument::Parameter(_) => true,
        }
    }

    /// `None` if Rust cannot express the layout, so that the struct must be opaque.
    pub(super) fn arrange(&self, layout: &Layout) -> Option<Arrangement> {
        let fields = layout.fields.as_ref()?;
        let layouts = fields.iter().map(|it| self.unit.layout(&it.0.ty).ok());
        let layouts: Vec<_> = layouts.collect::<Option<_>>()?;
        let natural = layouts.iter().map(|it| it.align).max().unwrap_or(1);
        let align = Literal::u64_unsuffixed(layout.align);
        let repr = match layout.align.cmp(&natural) {
            std::cmp::Ordering::Equal => None,
            std::cmp::Ordering::Greater => Some(quote!(align(#align))),
            // rustc refuses to pack a type that states its alignment.
            _ if fields.iter().any(|it| self.states_alignment(&it.0.ty)) => {
                return None;
            }
            std::cmp::Ordering::Less => Some(quote!(packed(#align))),
        };

        let mut members = Vec::new();
        let mut end = 0u64;
        for ((field, offset), own) in fields.iter().zip(&layouts) {
            let align = own.align.min(layout.align);
            if *offset < end || offset % align != 0 {
                return None;
            }
            if *offset > end.next_multiple_of(align) {
                members.push(Member::Padding(offset - end));
            }
            members.push(Member::Field(field.clone()));
            end = offset + own.size;
        }
        if end.next_multiple_of(layout.align) < layout.size {
            members.push(Member::Padding(layout.size - end));
        }
        (end <= layout.size).then_some(Arrangement { members, repr })
    }

    /// Whether the Rust type for `ty` may hold a `repr(align)`.
    fn states_alignment(&self, ty: &Type) -> bool {
        match ty {
            _ if self.map_of(ty).is_some() => true,
            Type::Array(element, _) => self.states_alignment(element),
            Type::Library(library) => {
                let is_odd =
                    library.kind == LibraryKind::Vector && library.name.ends_with(['1', '3']);
                !is_odd
                    && !matches!(library.kind, LibraryKind::Narrow(rust) if !rust.ends_with('2') || library.size == 1)
            }
            Type::Record(index, _) => remembered(&self.stated_alignments, ty, || {
                let layout = self.unit.layout(ty).ok();
                let arranged = layout.as_ref().and_then(|layout| self.arrange(layout));
                let fields = layout.and_then(|layout| layout.fields).unwrap_or_default();
                self.unit.records[*index].align.is_some()
                    || arranged.is_none_or(|it| it.repr.is_some())
                    || fields
                        .iter()
                        .any(|(field, _)| self.states_alignment(&field.ty))
            }),
            _ => false,
        }
    }

    /// The mapped types that `ty` holds by value.
    pub(super) fn mapped_within(&self, ty: &Type, found: &mut Vec<usize>) {
        if !self.maps.is_empty() {
            let parts = parts_of(self.unit, ty, |it| self.map_of(it).is_none());
            found.extend(parts.iter().filter_map(|it| self.map_of(it)));
        }
    }
}

fn remembered<K: Clone + Eq + Hash>(
    answers: &RefCell<HashMap<K, bool>>,
    question: &K,
    answer: impl FnOnce() -> bool,
) -> bool {
    if let Some(&known) = answers.borrow().get(question) {
        return known;
    }
    // A template that holds another instance of itself comes back to the question.
    answers.borrow_mut().insert(question.clone(), false);
    let found = answer();
    answers.borrow_mut().insert(question.clone(), found);
    found
}
