//! The names of headers that are not read: library types, and the standard traits.

use super::name::Meaning;
use super::{Binding, Context, Qualified, Resolver};
use crate::library::types;
use crate::token::Span;
use crate::value::{Outcome, Value};
use crate::{Scalar, Type};

impl<'a> Resolver<'a> {
    /// What the name at `at` means in the namespace `outer`, where the user does not declare it.
    pub(super) fn foreign(
        &mut self,
        outer: &str,
        at: usize,
        arguments: Option<Span>,
        context: &Context,
    ) -> Outcome<Meaning<'a>> {
        let name = self.model.text(at);
        let path = || match outer {
            "" => name.to_string(),
            _ => format!("{outer}::{name}"),
        };
        match (outer, name) {
            ("__cuda_inline", "__i64") => return Ok(scalar(Scalar::RustI64)),
            ("__cuda_inline", "__u64") => return Ok(scalar(Scalar::RustU64)),
            ("__cuda_inline", "__int64_t") => return Ok(scalar(Scalar::Int64)),
            ("__cuda_inline", "__uint64_t") => return Ok(scalar(Scalar::UnsignedInt64)),
            _ => {}
        }
        if let ("__cuda_inline", "__array", Some(arguments)) = (outer, name, arguments)
            && let Ok([Binding::Type(element), Binding::Value(length)]) =
                self.arguments(arguments, context).as_deref()
        {
            return Ok(Meaning::Bound(
                Type::array(element.0.clone(), length.number).into(),
            ));
        }
        if let ("complex", Some(arguments)) = (name, arguments)
            && let Some(complex) = self.complex(&path(), arguments, context)
        {
            return Ok(Meaning::Bound(complex.into()));
        }
        if !matches!(outer, "" | "std" | "cuda::std") {
            return Ok(Meaning::Foreign(path()));
        }
        let Some(arguments) = arguments else {
            return Ok(plain_name(name).unwrap_or_else(|| Meaning::Foreign(path())));
        };
        let shorthand = name.strip_suffix("_t").or(name.strip_suffix("_v"));
        let arguments = self.arguments(arguments, context)?;
        if let ("array", [Binding::Type(element), Binding::Value(length)]) = (name, &arguments[..])
        {
            let outer = if outer.is_empty() { "std" } else { outer };
            return Ok(Meaning::Bound(
                self.std_array(outer, element, length.number)?.into(),
            ));
        }
        let result = self.standard_trait(shorthand.unwrap_or(name), &arguments)?;
        Ok(match result {
            None => Meaning::Foreign(path()),
            Some(result) if shorthand.is_some() => Meaning::Bound(result),
            Some(result) => Meaning::Trait(result),
        })
    }

    fn complex(&mut self, path: &str, arguments: Span, context: &Context) -> Option<Type> {
        let [Binding::Type(part)] = &self.arguments(arguments, context).ok()?[..] else {
            return None;
        };
        types::named(&format!("{path}<{}>", self.spell_qualified(part)))
    }

    /// It has no Rust type, but its size gives one to a struct that holds it.
    fn std_array(&mut self, outer: &str, element: &Qualified, length: i128) -> Outcome<Type> {
        let spelling = format!(
            "::{outer}::array<{}, {length}>",
            self.spell_qualified(element)
        );
        let reason = "it is a `std::array`; use a built-in array";
        let ty = Type::unknown(spelling, reason);
        super::check_size(&ty)?;
        if let Ok(placement) = self.placement(&Type::array(element.0.clone(), length.max(1))) {
            self.memory.placements.insert(ty.clone(), placement);
        }
        Ok(ty)
    }

    fn standard_trait(&mut self, name: &str, arguments: &[Binding]) -> Outcome<Option<Binding>> {
        let is_known = |argument: &Binding| match argument {
            Binding::Type(Qualified(ty, _)) => ty.is_known() && !ty.is_dependent(),
            other => matches!(other, Binding::Value(_)),
        };
        Ok(Some(match (name, arguments) {
            ("conditional", [Binding::Value(test), yes, no]) => {
                if test.is_true() { yes } else { no }.clone()
            }
            ("enable_if", [Binding::Value(test), ..]) if !test.is_true() => {
                return Err("its `enable_if` condition is false".into());
            }
            ("enable_if", [Binding::Value(_)]) => Type::Void.into(),
            ("enable_if", [Binding::Value(_), result]) | ("type_identity", [result]) => {
                result.clone()
            }
            ("integral_constant" | "bool_constant", [.., value @ Binding::Value(_)]) => {
                value.clone()
            }
            _ if !arguments.iter().all(is_known) => return Ok(None),
            ("void", _) => Type::Void.into(),
            ("is_same", [left, right]) => Binding::Value(Value::truth(self.is_same(left, right))),
            ("underlying_type", [Binding::Type(Qualified(Type::Enum(index), _))]) => {
                Type::Scalar(self.underlying(self.model.named_enums[*index])).into()
            }
            (_, [Binding::Type(subject)]) => match test(name, subject) {
                Some(holds) => Binding::Value(Value::truth(holds)),
                None => return Ok(transform(name, subject.clone())?.map(Binding::Type)),
            },
            _ => return Ok(None),
        }))
    }
}

/// A name without template arguments.
fn plain_name<'a>(name: &str) -> Option<Meaning<'a>> {
    Some(match (name, types::named(name)) {
        (_, Some(ty)) => Meaning::Bound(ty.into()),
        ("true_type" | "false_type", _) => {
            Meaning::Trait(Binding::Value(Value::truth(name == "true_type")))
        }
        ("warpSize", _) => Meaning::Variable(Type::Scalar(Scalar::Int).into()),
        _ => Meaning::Bound(Binding::Value(types::limit(name)?)),
    })
}

/// A trait that makes one type of another.
fn transform(name: &str, Qualified(ty, mut qualifiers): Qualified) -> Outcome<Option<Qualified>> {
    match name {
        "remove_const" | "add_const" => qualifiers.is_const = name == "add_const",
        "remove_volatile" => qualifiers.is_volatile = false,
        _ => {}
    }
    Ok(Some(match (name, ty) {
        ("decay", Type::Array(element, _)) => Type::Pointer(element, qualifiers).into(),
        ("remove_cv" | "remove_cvref" | "decay", ty) => ty.into(),
        ("remove_pointer", Type::Pointer(pointee, qualifiers)) => Qualified(*pointee, qualifiers),
        ("remove_const" | "add_const" | "remove_volatile", ty)
        | ("remove_pointer" | "remove_reference", ty) => Qualified(ty, qualifiers),
        ("add_pointer", ty) => Type::Pointer(Box::new(ty), qualifiers).into(),
        ("make_signed" | "make_unsigned", Type::Scalar(scalar)) => {
            let pair = signed_and_unsigned(scalar).ok_or("only integers are signed or unsigned")?;
            let scalar = pair[usize::from(name == "make_unsigned")];
            Qualified(Type::Scalar(scalar), qualifiers)
        }
        _ => return Ok(None),
    }))
}

/// Whether a type meets a standard concept, if that is one of those for numbers.
pub(super) fn meets(concept: &str, ty: &Qualified) -> Option<bool> {
    let is = |name| test(name, ty).filter(|_| ty.0.is_known());
    match concept {
        "integral" => is("is_integral"),
        "floating_point" => is("is_floating_point"),
        "signed_integral" => Some(is("is_integral")? && is("is_signed")?),
        "unsigned_integral" => Some(is("is_integral")? && is("is_unsigned")?),
        _ => None,
    }
}

/// A trait that is true or false of a type.
fn test(name: &str, Qualified(ty, qualifiers): &Qualified) -> Option<bool> {
    let is_scalar = |test: fn(Scalar) -> bool| matches!(ty, Type::Scalar(it) if test(*it));
    Some(match name {
        "is_void" => *ty == Type::Void,
        "is_const" => qualifiers.is_const,
        "is_pointer" => matches!(ty, Type::Pointer(..)),
        "is_enum" => matches!(ty, Type::Enum(_)),
        "is_arithmetic" => is_scalar(|_| true),
        "is_integral" => is_scalar(Scalar::is_integral),
        "is_floating_point" => is_scalar(|it| !it.is_integral()),
        "is_signed" => is_scalar(Scalar::is_signed),
        "is_unsigned" => is_scalar(|it| !it.is_signed()),
        _ => return None,
    })
}

fn scalar<'a>(scalar: Scalar) -> Meaning<'a> {
    Meaning::Bound(Binding::Type(Type::Scalar(scalar).into()))
}

pub fn signed_and_unsigned(scalar: Scalar) -> Option<[Scalar; 2]> {
    use Scalar::*;
    let pairs = [
        [SignedChar, UnsignedChar],
        [Short, UnsignedShort],
        [Int, UnsignedInt],
        [Long, UnsignedLong],
        [LongLong, UnsignedLongLong],
        [Int64, UnsignedInt64],
        [RustI64, RustU64],
        [Int128, UnsignedInt128],
        [PtrDiff, Size],
    ];
    pairs
        .into_iter()
        .find(|pair| pair.contains(if scalar == Char { &SignedChar } else { &scalar }))
}
