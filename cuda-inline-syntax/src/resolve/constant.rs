//! Constant expressions: of integers, and for an export of floating-point numbers too.

use super::name::Meaning;
use super::{Binding, Context, Resolver};
use crate::expression::Expression;
use crate::limits::MAX_RESOLUTION_DEPTH;
use crate::model::Entity;
use crate::symbol::{is_type_keyword, sym};
use crate::token::{Kind, Span, Token};
use crate::value::{Outcome, Value};
use crate::{Scalar, Type};

impl Resolver<'_> {
    pub(super) fn constant(&mut self, span: Span, context: &Context) -> Outcome<Value> {
        self.evaluate(span, context, true)
    }

    /// The type and the value of a constant that is to be exported.
    pub fn exported(&mut self, span: Span, context: &Context) -> Outcome<(Type, Value)> {
        if span.is_empty() {
            return Err("it is a macro with no value".into());
        }
        let value = self.constant(span, context)?;
        let ty = self.enum_of(span, context);
        Ok((ty.unwrap_or(Type::Scalar(value.ty)), value))
    }

    /// The enum of which `span` names an enumerator or a constant, or its integer if it has no name.
    fn enum_of(&mut self, span: Span, context: &Context) -> Option<Type> {
        let stream = &self.model.stream;
        if stream.symbol(span.start) == sym::OPEN_PAREN && stream.after(span.start) == span.end {
            return self.enum_of(stream.inside(span.start), context);
        }
        let (last, _) = stream.path(span.start).filter(|it| it.1 == span.end)?;
        let (entries, place) = self.declarations(span, last, context)?;
        match entries.last()?.entity {
            Entity::Enumerator(id, _) => match self.enum_type(id) {
                Ok(named) => Some(named),
                Err(_) => place
                    .bindings
                    .is_empty()
                    .then(|| Type::Scalar(self.underlying(id))),
            },
            Entity::Variable(_, typed, initializer) => match self.typed(typed, &place).ok()?.0 {
                ty @ Type::Enum(_) => Some(ty),
                Type::Unknown { .. } => {
                    let initializer = stream.unbraced(initializer?);
                    (self.deeper(|this| Ok(this.enum_of(initializer, &place)))).ok()?
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn evaluate(&mut self, span: Span, context: &Context, live: bool) -> Outcome<Value> {
        self.memory.note_read(span);
        self.deeper(|resolver| {
            let mut constant = Constant {
                resolver,
                context,
                rest: span,
            };
            let value = constant.conditional(live)?;
            if constant.rest.is_empty() {
                Ok(value)
            } else {
                Err(constant.unexpected())
            }
        })
    }

    /// The value of `= x`, `{x}` or `(x)`.
    pub(super) fn initial_value(&mut self, initializer: Span, context: &Context) -> Outcome<Value> {
        let key = context.bindings.is_empty().then_some(initializer.start);
        if let Some(&known) = key.and_then(|key| self.memory.constants.get(&key)) {
            return Ok(known);
        }
        let initializer = self.model.stream.unbraced(initializer);
        let value = if initializer.is_empty() {
            Value::new(0, Scalar::Int)
        } else {
            self.constant(initializer, context)?
        };
        self.memory.constants.extend(key.map(|key| (key, value)));
        Ok(value)
    }

    pub(super) fn convert(&mut self, value: Value, ty: &Type) -> Outcome<Value> {
        match ty {
            Type::Scalar(scalar) if scalar.is_integral() || self.memory.has_reals() => {
                Ok(value.to(*scalar))
            }
            Type::Enum(_) => {
                let fits = Scalar::Int.holds(value.number);
                let ty = if fits { Scalar::Int } else { Scalar::LongLong };
                Ok(Value { ty, ..value })
            }
            Type::Unknown { spelling, .. } if spelling == "auto" => Ok(value),
            _ => Err(format!("`{}` is not an integer type", self.spell(ty))),
        }
    }

    pub fn enumerator(&mut self, id: usize, index: usize, context: &Context) -> Outcome<Value> {
        let declared = &self.model.enums[id];
        let enumerator = &declared.enumerators[index];
        // Without an initialiser its value is a count of those before it.
        let first =
            declared.enumerators[index - enumerator.step.clamp(0, index as i128) as usize].span;
        self.memory
            .note_read(Span::new(first.start, enumerator.span.end));
        let inside = context.within(declared.scope);
        let base = enumerator.base.map(|it| self.initial_value(it, &inside));
        let base = base.transpose()?.map_or(0, |base| base.number);
        let number = base.wrapping_add(enumerator.step);
        let ty = self.stated_underlying(id, &inside);
        Ok(Value::new(
            number,
            ty.unwrap_or(narrowest_holding(&[number])),
        ))
    }

    fn stated_underlying(&mut self, id: usize, context: &Context) -> Option<Scalar> {
        let declared = &self.model.enums[id];
        match declared.underlying.map(|span| self.type_id(span, context)) {
            Some(Ok(super::Qualified(Type::Scalar(scalar), _))) => Some(scalar),
            _ => declared.is_scoped.then_some(Scalar::Int),
        }
    }

    pub fn underlying(&mut self, id: usize) -> Scalar {
        if let Some(&known) = self.memory.underlying.get(&id) {
            return known;
        }
        let context = Context::new(self.model.enums[id].scope);
        let scalar = self.stated_underlying(id, &context).unwrap_or_else(|| {
            let indexes = 0..self.model.enums[id].enumerators.len();
            let values = indexes.flat_map(|index| self.enumerator(id, index, &context));
            narrowest_holding(&Vec::from_iter(values.map(|it| it.number)))
        });
        self.memory.underlying.insert(id, scalar);
        scalar
    }
}

fn narrowest_holding(numbers: &[i128]) -> Scalar {
    let holds_all = |ty: &Scalar| numbers.iter().all(|&number| ty.holds(number));
    [Scalar::Int, Scalar::UnsignedInt, Scalar::LongLong]
        .into_iter()
        .find(holds_all)
        .unwrap_or(Scalar::UnsignedLongLong)
}

struct Constant<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    context: &'r Context,
    rest: Span,
}

/// What a short-circuited operand counts as.
const UNUSED: Value = Value {
    number: 0,
    ty: Scalar::Int,
};

impl<'a> Constant<'_, 'a> {
    fn unexpected(&self) -> String {
        let word = self.resolver.model.text(self.rest.start);
        format!("`{word}` is not supported in a constant")
    }

    /// Takes the bracketed group that comes next.
    fn group(&mut self) -> Outcome<Span> {
        if !matches!(self.peek(0).symbol, sym::OPEN_PAREN | sym::OPEN_BRACE) {
            return Err(self.unexpected());
        }
        let stream = &self.resolver.model.stream;
        let inside = stream.inside(self.rest.start);
        self.rest.start = stream.after(self.rest.start);
        Ok(inside)
    }

    /// The type that `span` names, if it names one.
    fn as_type(&mut self, span: Span) -> Option<Type> {
        let ty = self.resolver.type_id(span, self.context).ok()?.0;
        (!matches!(ty, Type::Unknown { .. })).then_some(ty)
    }

    /// `(x)` or `{x}`, converted to `ty`.
    fn construct(&mut self, ty: &Type, live: bool) -> Outcome<Value> {
        let operand = self.group()?;
        let value = if operand.is_empty() {
            UNUSED
        } else {
            self.resolver.evaluate(operand, self.context, live)?
        };
        self.resolver.convert(value, ty)
    }

    fn size_or_alignment(&mut self, wants_size: bool) -> Outcome<Value> {
        let is_pack = self.peek(0).symbol == sym::ELLIPSIS;
        self.advance(usize::from(is_pack));
        let operand = self.group()?;
        let first = self.resolver.model.stream.symbol(operand.start);
        let number = match self.context.binding(first) {
            Some(Binding::Pack(pack)) if is_pack => pack.len() as u64,
            _ => {
                let ty = self
                    .resolver
                    .type_id(operand, self.context)
                    .or_else(|_| self.resolver.type_of(operand, self.context))?;
                let placement = self.resolver.placement(&ty.0)?;
                if wants_size {
                    placement.size
                } else {
                    placement.align
                }
            }
        };
        Ok(Value::new(number.into(), Scalar::Size))
    }

    /// Takes the path that comes next, and gives it with the index of its last name.
    fn path(&mut self) -> Outcome<(Span, usize)> {
        let stream = &self.resolver.model.stream;
        let start = self.rest.start;
        let (last, end) = stream.path(start).ok_or_else(|| self.unexpected())?;
        // In `n < limit, m > 0` the name is a value, whatever the angle brackets suggest.
        let binding = self.context.binding(stream.symbol(last));
        let is_value = last == start && matches!(binding, Some(Binding::Value(_)));
        let is_bare = is_value || end > self.rest.end;
        self.rest.start = if is_bare { last + 1 } else { end };
        Ok((Span::new(start, self.rest.start), last))
    }

    fn named(&mut self, live: bool) -> Outcome<Value> {
        let (path, last) = self.path()?;
        let name = self.resolver.model.text(last);
        let is_call = matches!(self.peek(0).symbol, sym::OPEN_PAREN | sym::OPEN_BRACE);
        if !live {
            // Its type still counts, in a `?:`.
            if !is_call && let Ok(Meaning::Bound(Binding::Value(value))) = self.dead_meaning(path) {
                return Ok(value);
            }
            return is_call.then(|| self.group()).transpose().map(|_| UNUSED);
        }
        match self.resolver.path(path, self.context, false)? {
            Meaning::Bound(Binding::Value(value)) => Ok(value),
            Meaning::Bound(Binding::Type(ty)) if is_call => self.construct(&ty.0, live),
            Meaning::Bound(Binding::Placeholder(_)) => {
                Err("it depends on a template parameter".into())
            }
            Meaning::Functions(overloads, found_in, written) if is_call => {
                let arguments = self.call_arguments()?;
                self.resolver.call(overloads, found_in, written, &arguments)
            }
            Meaning::Foreign(_) if is_call && matches!(name, "min" | "max") => {
                let beats = if name == "min" {
                    sym::LESS
                } else {
                    sym::GREATER
                };
                let choose = |best: Value, next: Value| match next.binary(beats, best) {
                    Ok(verdict) if verdict.is_true() => next,
                    _ => best,
                };
                let chosen = self.call_arguments()?.into_iter().reduce(choose);
                chosen.ok_or_else(|| "`numeric_limits` is not supported in a constant".into())
            }
            Meaning::Foreign(_) if self.resolver.memory.has_reals() => Value::of_real_macro(name)
                .ok_or_else(|| format!("the block declares no constant `{name}`")),
            Meaning::Variable(_) if self.resolver.memory.has_reals() => {
                Err(format!("`{name}` is no constant with a known value"))
            }
            _ => Err(format!("`{name}` is not a known integer constant")),
        }
    }

    /// Only for an export, since a template may name itself where it is short-circuited.
    fn dead_meaning(&mut self, path: Span) -> Outcome<Meaning<'a>> {
        let is_plain = self
            .resolver
            .model
            .stream
            .find(path, &[sym::LESS])
            .is_none();
        match self.resolver.memory.has_reals() && is_plain {
            true => self.resolver.path(path, self.context, false),
            false => Err(String::new()),
        }
    }

    fn call_arguments(&mut self) -> Outcome<Vec<Value>> {
        let list = self.group()?;
        let arguments = self.resolver.model.stream.split(list).into_iter();
        arguments
            .map(|it| self.resolver.constant(it, self.context))
            .collect()
    }
}

impl Expression for Constant<'_, '_> {
    fn peek(&self, ahead: usize) -> Token {
        if self.rest.start + ahead < self.rest.end {
            *self.resolver.model.stream.token(self.rest.start + ahead)
        } else {
            Token::END
        }
    }

    fn advance(&mut self, count: usize) {
        self.rest.start += count;
    }

    // operand = literal | "(" type ")" unary | "(" expression ")" | sizeof | alignof | cast | path
    //     call?
    fn operand(&mut self, live: bool) -> Outcome<Value> {
        let model = self.resolver.model;
        let token = self.peek(0);
        let at = self.rest.start;
        if token.is_name() || token.symbol == sym::SCOPE {
            return self.named(live);
        }
        if token.symbol == sym::OPEN_PAREN {
            let inside = self.group()?;
            return match self.as_type(inside) {
                Some(ty) => self
                    .nested(|this| this.unary(live))
                    .and_then(|value| self.resolver.convert(value, &ty)),
                None => self.resolver.evaluate(inside, self.context, live),
            };
        }
        let unexpected = || format!("`{}` is not supported in a constant", model.text(at));
        self.advance(1);
        match token.symbol {
            _ if token.kind == Kind::Number => {
                let has_reals = self.resolver.memory.has_reals();
                let real = has_reals.then(|| Value::of_real_literal(model.text(at)));
                (real.flatten()).map_or_else(|| Value::of_number(model.text(at)), Ok)
            }
            _ if token.kind == Kind::Character => Value::of_character(model.text(at)),
            sym::TRUE | sym::FALSE => Ok(Value::truth(token.symbol == sym::TRUE)),
            sym::SIZEOF | sym::ALIGNOF | sym::GNU_ALIGNOF => {
                self.size_or_alignment(token.symbol == sym::SIZEOF)
            }
            sym::STATIC_CAST => {
                self.rest.start = model.stream.after_angles(at + 1).ok_or_else(unexpected)?;
                let ty = self
                    .resolver
                    .type_id(Span::new(at + 2, self.rest.start - 1), self.context)?;
                self.construct(&ty.0, live)
            }
            keyword if is_type_keyword(keyword) => {
                let ty = self.resolver.type_id(Span::new(at, at + 1), self.context)?;
                self.construct(&ty.0, live)
            }
            _ => Err(unexpected()),
        }
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Outcome<Value>) -> Outcome<Value> {
        if self.resolver.depth >= MAX_RESOLUTION_DEPTH {
            return Err("it refers to itself, or nests too deeply".into());
        }
        self.resolver.step()?;
        self.resolver.depth += 1;
        let value = read(self);
        self.resolver.depth -= 1;
        value
    }
}
