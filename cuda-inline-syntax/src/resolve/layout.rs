//! Sizes and offsets, by the Itanium C++ ABI.
//!
//! On Windows NVRTC departs from it in two ways: no base lends out its padding, and bit-fields are as
//! under MSVC.

use std::collections::HashSet;

use cuda_inline_model::Abi;

use super::reason::FUNCTION_POINTER;
use super::{Context, Resolver};
use crate::limits::{MAX_TYPE_BYTES, MAX_TYPE_PARTS};
use crate::model::{Definition, FieldDeclaration};
use crate::symbol::sym;
use crate::token::Span;
use crate::value::Outcome;
use crate::{Argument, Type};

/// MSVC has no such attribute, and NVRTC follows neither its rules nor GCC's for these.
const PACKED_BITS_ON_WINDOWS: &str = "a bit-field under `__attribute__((packed))` has no known \
    layout on Windows: use `#pragma pack`";

#[derive(Clone, Debug, Default)]
pub struct Placement {
    pub size: u64,
    pub align: u64,
    /// How much of it a derived class may not reuse; 0 for an empty class.
    data_size: u64,
    /// Whether it is not plain old data in C++03's sense.
    is_elaborate: bool,
    pub has_own_copying: bool,
    /// The first empty classes within it, with their offsets: two of a type may not share one.
    empties: Vec<(Type, u64)>,
    /// Each field's name, by token index, with its type and offset.
    pub fields: Option<Vec<(usize, Type, u64)>>,
}

impl Placement {
    fn plain(size: u64, align: u64) -> Placement {
        Placement {
            size,
            align,
            data_size: size,
            ..Placement::default()
        }
    }
}

/// What attributes ask of a record or a field.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Attributes {
    pub align: Option<u64>,
    pub is_packed: bool,
}

/// A record being laid out.
struct Builder {
    placement: Placement,
    /// The first free bit.
    end: u64,
    /// On Windows, after a bit-field: the size of its type, and how many bits of that are left.
    unit: Option<(u64, u64)>,
    is_union: bool,
    is_packed: bool,
    pack: u64,
}

impl Resolver<'_> {
    pub fn placement(&mut self, ty: &Type) -> Outcome<Placement> {
        let plain = |size, align| Ok(Placement::plain(size, align));
        match ty {
            Type::Void => Err("`void` has no size".into()),
            Type::Scalar(scalar) => plain(scalar.size(), scalar.size()),
            Type::Library(library) => plain(library.size, library.align),
            Type::Pointer(..) => plain(8, 8),
            Type::Enum(index) => {
                let size = self.underlying(self.model.named_enums[*index]).size();
                plain(size, size)
            }
            Type::Array(element, length) => self.array_placement(element, length),
            Type::Record(record, arguments) if !ty.is_dependent() => {
                self.record_placement(ty, *record, arguments)
            }
            Type::Parameter(_) | Type::Record(..) => {
                Err("it depends on a template parameter".into())
            }
            Type::Unknown { reason, .. } if reason == FUNCTION_POINTER => plain(8, 8),
            Type::Unknown { reason, .. } => {
                let known = self.memory.placements.get(ty);
                known.cloned().ok_or_else(|| reason.clone())
            }
        }
    }

    fn array_placement(&mut self, element: &Type, length: &Argument) -> Outcome<Placement> {
        let Argument::Value(length) = *length else {
            return Err("its length depends on a template parameter".into());
        };
        let element = self.placement(element)?;
        let length = u64::try_from(length).map_err(|_| "its length is negative or too large")?;
        let size = bounded(length.saturating_mul(element.size))?;
        Ok(Placement {
            size,
            data_size: size,
            fields: None,
            ..element
        })
    }

    fn record_placement(
        &mut self,
        ty: &Type,
        record: usize,
        arguments: &[Argument],
    ) -> Outcome<Placement> {
        if let Some(known) = self.memory.placements.get(ty) {
            return Ok(known.clone());
        }
        let (definition, context) = self.instantiate(record, arguments)?;
        if let Some(defect) = definition.defect {
            let name = self.spell(ty);
            return Err(format!("`{}` {defect}", name.trim_start_matches("::")));
        }
        let builder = self.deeper(|this| this.lay_out(definition, &context))?;
        let mut placement = builder.finish(ty, definition)?;
        // A name that a derived class reuses hides the base's field.
        let mut names = HashSet::new();
        let mut is_new = |name| names.insert(self.model.stream.symbol(name));
        placement.fields = (placement.fields).filter(|fields| fields.iter().all(|it| is_new(it.0)));
        self.memory.placements.insert(ty.clone(), placement.clone());
        Ok(placement)
    }

    fn lay_out(&mut self, definition: &Definition, context: &Context) -> Outcome<Builder> {
        let attributes = self.attributes(&definition.attributes, context)?;
        let mut builder = Builder::new(definition, attributes);
        let outside = context.within(self.model.outside(definition.scope));
        for &base in &self.model.scopes[definition.scope].bases {
            let base = self.type_id(base, &outside)?.0;
            let mut base = self.placement(&base)?;
            base.fields = (base.fields).filter(|it| it.is_empty() || !definition.has_hidden_base);
            builder.add_base(base)?;
        }
        for field in &definition.fields {
            let added = self.add_field(&mut builder, field, context);
            added.map_err(|why| match field.name {
                Some(name) if !why.starts_with("in the field") => {
                    format!("in the field `{}`, {why}", self.model.text(name))
                }
                _ => why,
            })?;
        }
        Ok(builder)
    }

    fn add_field(
        &mut self,
        builder: &mut Builder,
        field: &FieldDeclaration,
        context: &Context,
    ) -> Outcome<()> {
        let ty = self.typed(field.typed, context)?.0;
        let part = self.placement(&ty)?;
        let attributes =
            self.attributes(&[field.typed.specifiers, field.typed.declarator], context)?;
        let is_packed = attributes.is_packed || builder.is_packed;
        // Unlike GCC, nvcc's device code lets a field's own attribute win over `#pragma pack`.
        let align = if is_packed {
            1
        } else {
            part.align.min(builder.pack)
        };
        let align = align.max(attributes.align.unwrap_or(1));
        let whole = &mut builder.placement;
        whole.is_elaborate |= part.is_elaborate;
        let start = if builder.is_union { 0 } else { builder.end };
        if let Some(width) = field.width {
            let width = self.constant(width, context)?.number.clamp(0, 128) as u64;
            whole.fields = None;
            if !Abi::target().is_linux() {
                if is_packed {
                    return Err(PACKED_BITS_ON_WINDOWS.into());
                }
                builder.add_bits_as_msvc(width, part.size, align);
                return Ok(());
            }
            let fits = is_packed || (width > 0 && start % (8 * align) + width <= part.size * 8);
            let start = start.next_multiple_of(if fits { 1 } else { 8 * align });
            builder.end = builder.end.max(start + width);
            whole.align = whole.align.max(field.name.map_or(1, |_| align));
            return Ok(());
        }
        builder.unit = None;
        let offset = builder.place(start.div_ceil(8), align, &part);
        builder.end = builder.end.max(bounded(offset + part.size)? * 8);
        let is_visible =
            field.is_public && self.can_be_named(&ty) && unknown_element(&ty).is_none();
        match (field.name, &mut builder.placement.fields) {
            (Some(name), Some(fields)) if is_visible => fields.push((name, ty, offset)),
            (_, fields) => *fields = None,
        }
        Ok(())
    }

    // attribute = ("alignas" | "__align__") "(" … ")" | "__attribute__" "((" list "))" | "[[" list
    //     "]]"
    pub(super) fn attributes(&mut self, spans: &[Span], context: &Context) -> Outcome<Attributes> {
        let stream = &self.model.stream;
        let mut attributes = Attributes::default();
        for span in spans {
            let mut at = span.start;
            let mut attribute_end = 0;
            while at < span.end {
                if at >= attribute_end {
                    attribute_end = stream.after_attributes(at);
                }
                if at == attribute_end {
                    // A record that is defined here keeps its attributes to itself.
                    let is_tag = matches!(stream.symbol(at), sym::STRUCT..=sym::ENUM);
                    let defined = is_tag.then(|| self.model.defined_at.get(&at)).flatten();
                    at = defined.map_or(stream.after(at), |defined| defined.1);
                    continue;
                }
                match stream.symbol(at) {
                    sym::PACKED | sym::GNU_PACKED => attributes.is_packed = true,
                    sym::ALIGNAS..=sym::BUILTIN_ALIGN | sym::ALIGNED | sym::GNU_ALIGNED => {
                        let align = match stream.symbol(at + 1) {
                            sym::OPEN_PAREN => self.alignment(stream.inside(at + 1), context)?,
                            _ => 16,
                        };
                        attributes.align = attributes.align.max(Some(align));
                    }
                    _ => {}
                }
                at += 1;
            }
        }
        Ok(attributes)
    }

    fn alignment(&mut self, operand: Span, context: &Context) -> Outcome<u64> {
        match self.constant(operand, context) {
            Ok(value) => u64::try_from(value.number.max(1))
                .ok()
                .filter(|align| align.is_power_of_two())
                .ok_or_else(|| "its alignment is not a power of two".into())
                .and_then(bounded),
            Err(why) => self
                .type_id(operand, context)
                .and_then(|ty| self.placement(&ty.0))
                .map(|placement| placement.align)
                .map_err(|_| why),
        }
    }
}

impl Builder {
    fn new(definition: &Definition, attributes: Attributes) -> Builder {
        Builder {
            placement: Placement {
                align: attributes.align.unwrap_or(1),
                is_elaborate: definition.is_elaborate,
                has_own_copying: definition.has_own_copying,
                fields: (!definition.is_union).then(Vec::new),
                ..Placement::default()
            },
            end: 0,
            unit: None,
            is_union: definition.is_union,
            is_packed: attributes.is_packed,
            pack: definition.pack.unwrap_or(u64::MAX),
        }
    }

    fn finish(self, ty: &Type, definition: &Definition) -> Outcome<Placement> {
        let mut whole = self.placement;
        let used = self.end.div_ceil(8);
        let unpadded = whole.size.max(used);
        let least = u64::from(definition.fields.iter().all(|it| it.width.is_some()));
        whole.size = bounded(unpadded.max(least).next_multiple_of(whole.align))?;
        whole.data_size = match used {
            0 => 0,
            _ if whole.is_elaborate && Abi::target().is_linux() => unpadded,
            _ => whole.size,
        };
        whole.empties.extend((used == 0).then(|| (ty.clone(), 0)));
        Ok(whole)
    }

    /// A bit-field takes a whole value of its type, which only the next ones of that size share.
    fn add_bits_as_msvc(&mut self, width: u64, size: u64, align: u64) {
        let before = self.unit.take();
        if self.is_union {
            self.end = self.end.max(if width > 0 { 8 * size } else { 0 });
            return;
        }
        let shared = before.filter(|&(own, left)| own == size && (1..=left).contains(&width));
        if let Some((_, left)) = shared {
            self.unit = Some((size, left - width));
        } else if width > 0 || before.is_some() {
            self.placement.align = self.placement.align.max(align);
            self.end = self.end.next_multiple_of(8 * align);
            if width > 0 {
                self.end += 8 * size;
                self.unit = Some((size, (8 * size).saturating_sub(width)));
            }
        }
    }

    fn clashes(&self, part: &Placement, offset: u64) -> bool {
        let is_taken = |(ty, within): &(Type, u64)| {
            let mut own = self.placement.empties.iter();
            own.any(|(other, at)| *at == offset + within && other == ty)
        };
        !self.is_union && part.empties.iter().any(is_taken)
    }

    /// The offset, from `start` on, at which a base or a field goes.
    fn place(&mut self, start: u64, align: u64, part: &Placement) -> u64 {
        let mut offset = start.next_multiple_of(align);
        while self.clashes(part, offset) {
            offset += align;
        }
        let room = MAX_TYPE_PARTS.saturating_sub(self.placement.empties.len());
        let moved = part
            .empties
            .iter()
            .map(|(ty, at)| (ty.clone(), offset + at));
        self.placement.empties.extend(moved.take(room));
        self.placement.align = self.placement.align.max(align);
        self.placement.has_own_copying |= part.has_own_copying;
        offset
    }

    fn add_base(&mut self, base: Placement) -> Outcome<()> {
        let is_empty = base.data_size == 0;
        let start = if is_empty && !self.clashes(&base, 0) {
            0
        } else {
            self.end / 8
        };
        let align = if self.is_packed {
            1
        } else {
            base.align.min(self.pack)
        };
        let offset = self.place(start, align, &base);
        if is_empty {
            self.placement.size = self.placement.size.max(offset + base.size);
        } else {
            self.end = bounded(offset + base.data_size)? * 8;
        }
        match (&mut self.placement.fields, base.fields) {
            (Some(fields), Some(inherited)) => {
                let inherited = inherited.into_iter();
                fields.extend(inherited.map(|(name, ty, within)| (name, ty, offset + within)));
            }
            (fields, _) => *fields = None,
        }
        Ok(())
    }
}

/// Why the type, or the element of an array, is unknown. Its size may still be known, which gives
/// the record around it a size.
pub fn unknown_element(ty: &Type) -> Option<&str> {
    match ty {
        Type::Array(element, _) => unknown_element(element),
        Type::Unknown { reason, .. } => Some(reason),
        _ => None,
    }
}

fn bounded(bytes: u64) -> Outcome<u64> {
    if bytes > MAX_TYPE_BYTES {
        Err("it is too large".into())
    } else {
        Ok(bytes)
    }
}
