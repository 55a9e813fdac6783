//! Working out a Rust constant, as rustc will.

use cuda_inline_syntax::Scalar;
use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Error, GenericArgument, Lit, Member, Path, PathArguments, Type};

use super::expression::{Expression, Kind, is_comparison, unknown};
use super::file;
use super::lookup::{self, Lookup, Stop};
use super::number::{self, Number, built_in};
use super::value::{Step, leaves, members};
use crate::parcel::{Part, Shape, Value};
use crate::types::builtin::ungroup;

/// Each number is an assertion for both compilers.
const MOST_NUMBERS: usize = 4096;

type Outcome<T = Value> = Result<T, Stop>;

/// The value of an expression of this type.
pub fn tokens(tokens: TokenStream, shape: &Shape, lookup: &mut Lookup) -> Outcome {
    let expression = Expression::parse(tokens)?;
    let parts = lookup.parts();
    let value = Evaluator { lookup, parts }.value(&expression, Some(shape))?;
    let shape = shape.clone();
    Ok(Value { shape, ..value })
}

/// The value of a `usize`.
pub fn length(expression: &impl ToTokens, lookup: &mut Lookup) -> Outcome<u64> {
    let size = number::shape_of(Scalar::Size);
    let value = tokens(expression.to_token_stream(), &size, lookup)?;
    Ok(value.numbers[0] as u64)
}

struct Evaluator<'l, 'a> {
    lookup: &'l mut Lookup<'a>,
    parts: Vec<Part>,
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value {
            shape: number::shape_of(number.scalar),
            numbers: vec![number.bits],
        }
    }
}

fn known<T>(value: Option<T>, span: Span) -> Outcome<T> {
    value.ok_or_else(|| unknown(span).into())
}

impl Evaluator<'_, '_> {
    /// `wanted` is the type that a literal without a suffix is to have.
    fn value(&mut self, expression: &Expression, wanted: Option<&Shape>) -> Outcome {
        let span = expression.span;
        let number = match &*expression.kind {
            Kind::Literal(literal) => of_literal(literal, wanted.and_then(number::scalar_of)),
            Kind::Unary(operator, operand) => self.number(operand, wanted)?.unary(*operator),
            Kind::Binary(left, operator, right) => self.binary(left, operator, right, wanted)?,
            Kind::Cast(operand, ty) => self.cast(operand, ty)?,
            Kind::Method(receiver, name, given) => {
                self.method(receiver, &name.to_string(), given)?
            }
            Kind::Path(path) => return self.path(path, wanted, span),
            Kind::Call(path, given) => return self.call(path, given, span),
            Kind::Field(whole, name) => return self.select(whole, &field_name(name), span),
            Kind::Index(whole, at) => {
                let at = self.number(at, Some(&number::shape_of(Scalar::Size)))?;
                return self.select(whole, &at.bits.to_string(), span);
            }
            Kind::Array(elements) => return self.array(elements, 1, wanted, span),
            Kind::Repeat(element, count) => {
                let count = self.number(count, Some(&number::shape_of(Scalar::Size)))?;
                return self.array(
                    std::slice::from_ref(element),
                    count.bits as usize,
                    wanted,
                    span,
                );
            }
            Kind::Struct(path, fields, rest) => {
                let fields = fields.iter().map(|(name, value)| (field_name(name), value));
                return self.structure(path, fields.collect(), rest.as_ref(), span);
            }
            Kind::If(test, yes, no) => return self.choose(test, yes, no, wanted),
        };
        known(number, span).map(Value::from)
    }

    /// An enum counts as the widest integer.
    fn number(&mut self, expression: &Expression, wanted: Option<&Shape>) -> Outcome<Number> {
        let value = self.value(expression, wanted)?;
        let scalar = number::scalar_of(&value.shape).unwrap_or(Scalar::Int128);
        match value.numbers[..] {
            [bits] => Ok(Number { scalar, bits }),
            _ => known(None, expression.span),
        }
    }

    fn binary(
        &mut self,
        left: &Expression,
        operator: &str,
        right: &Expression,
        wanted: Option<&Shape>,
    ) -> Outcome<Option<Number>> {
        let is_shift = matches!(operator, "<<" | ">>");
        let wanted = wanted.filter(|_| !is_comparison(operator));
        if left.is_untyped() && !right.is_untyped() && !is_shift {
            let right = self.number(right, wanted)?;
            let left = self.number(left, Some(&number::shape_of(right.scalar)))?;
            return Ok(left.binary(operator, right));
        }
        let left = self.number(left, wanted);
        if let (Ok(it), "&&" | "||") = (&left, operator)
            && (it.bits != 0) == (operator == "||")
        {
            return left.map(Some);
        }
        let shape = left.as_ref().ok().map(|it| number::shape_of(it.scalar));
        let right = self.number(right, shape.as_ref().filter(|_| !is_shift));
        Ok(left?.binary(operator, right?))
    }

    fn choose(
        &mut self,
        test: &Expression,
        yes: &Expression,
        no: &Expression,
        wanted: Option<&Shape>,
    ) -> Outcome {
        let (taken, other) = match self.number(test, None)?.bits {
            0 => (no, yes),
            _ => (yes, no),
        };
        let needs_type = wanted.is_none() && taken.is_untyped();
        let shape = needs_type.then(|| self.value(other, None)).transpose()?;
        self.value(taken, wanted.or(shape.as_ref().map(|it| &it.shape)))
    }

    fn cast(&mut self, operand: &Expression, ty: &Type) -> Outcome<Option<Number>> {
        let Type::Path(ty) = ungroup(ty) else {
            return Ok(None);
        };
        let Some(to) = names(&ty.path).last().and_then(|it| number::named(it)) else {
            return Ok(None);
        };
        let wanted = operand.is_literal().then(|| number::shape_of(to));
        Ok(self.number(operand, wanted.as_ref())?.cast(to))
    }

    fn method(
        &mut self,
        receiver: &Expression,
        name: &str,
        given: &[Expression],
    ) -> Outcome<Option<Number>> {
        if name == "len" {
            let length = self.value(receiver, None)?.shape.layers.first().copied();
            return Ok(length
                .flatten()
                .and_then(|it| Number::integer(it.into(), Scalar::Size)));
        }
        let receiver = self.number(receiver, None)?;
        let wanted = number::shape_of(if name == "pow" {
            Scalar::UnsignedInt
        } else {
            receiver.scalar
        });
        let given = lookup::all(given.iter().map(|it| self.number(it, Some(&wanted))))?;
        Ok(receiver.method(name, &given))
    }

    fn path(&mut self, path: &Path, wanted: Option<&Shape>, span: Span) -> Outcome {
        let names = names(path);
        let scalar = match &names[..] {
            [.., ty, module, _] if module == "consts" => number::named(ty),
            [module, name] if module == "consts" => imported_float(name, wanted),
            [.., ty, _] => number::named(ty),
            [name] => imported_float(name, wanted),
            [] => None,
        };
        let name = &names[names.len() - 1];
        if let Some(scalar) = scalar {
            return known(Number::associated(scalar, name), span).map(Value::from);
        }
        let Some(owner) = owner(path) else {
            return known(self.lookup.parcel(path)?.subject.value.clone(), span);
        };
        let shape = self.shape_of(&owner, span)?;
        known(
            built_in(&names[names.len() - 2]).is_none().then_some(()),
            span,
        )?;
        let mut variants = self.lookup.parcel(&owner)?.subject.variants.iter();
        let numbers = vec![known(variants.find(|it| it.0 == *name), span)?.1];
        Ok(Value { shape, numbers })
    }

    fn call(&mut self, path: &Path, given: &[Expression], span: Span) -> Outcome {
        let names = names(path);
        let names = Vec::from_iter(names.iter().map(String::as_str));
        let positions = |keys: &mut dyn Iterator<Item = String>| keys.zip(given).collect();
        match (&names[..], given) {
            ([.., name @ ("size_of" | "align_of")], []) => {
                let (size, align) = self.layout(path, span)?;
                let bytes = if *name == "size_of" { size } else { align };
                known(Number::integer(bytes.into(), Scalar::Size), span).map(Value::from)
            }
            ([.., ty @ ("f32" | "f64"), "from_bits"], [bits]) => {
                let bits = self
                    .number(bits, Some(&number::shape_of(Scalar::RustU64)))?
                    .bits;
                known(number::named(ty), span).map(|scalar| Number { scalar, bits }.into())
            }
            ([.., ty, "new"], _) if built_in(ty).is_some() => {
                let fields = positions(&mut "xyzw".chars().map(String::from));
                self.structure(&known(owner(path), span)?, fields, None, span)
            }
            ([.., name], _) if name.starts_with(char::is_uppercase) && owner(path).is_none() => {
                let fields = positions(&mut (0..).map(|it| format!("_{it}")));
                self.structure(path, fields, None, span)
            }
            _ => known(None, span),
        }
    }

    /// That of the `T` in `size_of::<T>`.
    fn layout(&mut self, function: &Path, span: Span) -> Outcome<(u64, u64)> {
        if let Some(PathArguments::AngleBracketed(given)) =
            function.segments.last().map(|it| &it.arguments)
            && let Some(GenericArgument::Type(ty)) = given.args.first()
        {
            return self.layout_of(ty, span);
        }
        known(None, span)
    }

    fn layout_of(&mut self, ty: &Type, span: Span) -> Outcome<(u64, u64)> {
        let layout = match ungroup(ty) {
            Type::Array(array) => {
                let (size, align) = self.layout_of(&array.elem, span)?;
                let size = size.checked_mul(length(&array.len, self.lookup)?);
                size.map(|size| (size, align))
            }
            Type::Path(ty) => match &*names(&ty.path).pop().unwrap_or_default() {
                "Self" => None,
                "Ptr" => built_in("u64").map(|it| it.1),
                name => match built_in(name) {
                    Some((_, layout)) => Some(layout),
                    None => self.lookup.parcel(&ty.path)?.subject.layout,
                },
            },
            _ => None,
        };
        known(layout, span)
    }

    fn shape_of(&mut self, ty: &Path, span: Span) -> Outcome<Shape> {
        match names(ty).last() {
            Some(name) if name == "Self" => known(None, span),
            name => match name.and_then(|it| built_in(it)) {
                Some((shape, _)) => Ok(shape),
                None => Ok(self.lookup.parcel(ty)?.subject.shape()),
            },
        }
    }

    fn structure(
        &mut self,
        ty: &Path,
        given: Vec<(String, &Expression)>,
        rest: Option<&Expression>,
        span: Span,
    ) -> Outcome {
        let shape = self.shape_of(ty, span)?;
        let fields = members(&shape, &self.parts);
        known(fields.first(), span)?;
        let values = lookup::all(fields.iter().map(|(step, shape)| {
            let name = key(step);
            match given.iter().find(|it| it.0 == name) {
                Some((_, value)) => self.value(value, Some(shape)),
                None => self.select(known(rest, span)?, &name, span),
            }
        }))?;
        joined(shape, &values, 1, span)
    }

    fn array(
        &mut self,
        elements: &[Expression],
        times: usize,
        wanted: Option<&Shape>,
        span: Span,
    ) -> Outcome {
        let wanted = wanted.map(Shape::element);
        let values = lookup::all(elements.iter().map(|it| self.value(it, wanted.as_ref())))?;
        let mut shape = values[0].shape.clone();
        let length = values.len().saturating_mul(times);
        shape.layers.insert(0, Some(length as u64));
        known((length > 0).then_some(()), span)?;
        joined(shape, &values, times, span)
    }

    /// The field of this name, or the element at this index.
    fn select(&mut self, whole: &Expression, wanted: &str, span: Span) -> Outcome {
        let whole = self.value(whole, None)?;
        let mut start = 0;
        for (step, shape) in members(&whole.shape, &self.parts) {
            let end = start + leaves(&shape, &self.parts).len();
            if key(&step) == wanted {
                let numbers = known(whole.numbers.get(start..end), span)?.to_vec();
                return Ok(Value { shape, numbers });
            }
            start = end;
        }
        known(None, span)
    }
}

/// The type of `name`, if it is `PI` or the like and comes from a `use std::f32::consts::…`.
fn imported_float(name: &str, wanted: Option<&Shape>) -> Option<Scalar> {
    Number::mathematical(Scalar::Double, name)?;
    let floats = file::floats_with_constant(name).into_iter();
    let wanted = wanted.and_then(number::scalar_of);
    let floats = floats.filter_map(number::named);
    floats
        .filter(|_| wanted.is_none_or(|it| !it.is_integral()))
        .max_by_key(|it| Some(*it) == wanted)
}

fn joined(shape: Shape, values: &[Value], times: usize, span: Span) -> Outcome {
    let numbers = Vec::from_iter(values.iter().flat_map(|it| it.numbers.iter().copied()));
    if numbers.len().saturating_mul(times) > MOST_NUMBERS {
        let message = format!(
            "a shared constant can hold at most {MOST_NUMBERS} numbers; write this one to a \
             `__constant__` variable or a buffer"
        );
        return Err(Error::new(span, message).into());
    }
    let numbers = numbers.repeat(times);
    Ok(Value { shape, numbers })
}

fn of_literal(literal: &Lit, wanted: Option<Scalar>) -> Option<Number> {
    let (digits, default) = match literal {
        Lit::Bool(truth) => return Some(Number::truth(truth.value)),
        Lit::Byte(byte) => return Number::integer(byte.value().into(), Scalar::UnsignedChar),
        Lit::Char(letter) => {
            return Number::integer(u32::from(letter.value()).into(), Scalar::UnsignedInt);
        }
        Lit::Int(it) => (it.base10_digits(), Scalar::Int),
        Lit::Float(it) => (it.base10_digits(), Scalar::Double),
        _ => return None,
    };
    let wanted = wanted.filter(|it| it.is_integral() == default.is_integral());
    match number::named(literal.suffix())
        .or(wanted)
        .unwrap_or(default)
    {
        Scalar::Float => Some(Number::real(
            digits.parse::<f32>().ok()?.into(),
            Scalar::Float,
        )),
        Scalar::Double => Some(Number::real(digits.parse().ok()?, Scalar::Double)),
        scalar => digits.parse().ok().map(|bits| Number { scalar, bits }),
    }
}

fn names(path: &Path) -> Vec<String> {
    Vec::from_iter(path.segments.iter().map(|it| it.ident.unraw().to_string()))
}

/// The type in `Type::name`, which is told from a module by its capital or by being built in.
fn owner(path: &Path) -> Option<Path> {
    let mut owner = path.clone();
    owner.segments.pop();
    owner.segments.pop_punct();
    let name = names(&owner).pop()?;
    (name.starts_with(char::is_uppercase) || built_in(&name).is_some()).then_some(owner)
}

fn field_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => format!("_{}", position.index),
    }
}

fn key(step: &Step) -> String {
    match step {
        Step::Index(at) => at.to_string(),
        Step::Field(name) => name.clone(),
    }
}
