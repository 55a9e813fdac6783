//! The type that a declarator makes of its specifiers' type.

use super::reason::{FUNCTION, FUNCTION_POINTER, REFERENCE};
use super::{Binding, Context, Qualified, Resolver, check_size};
use crate::model::Typed;
use crate::symbol::{Symbol, is_specifier, sym};
use crate::token::Span;
use crate::value::Outcome;
use crate::{Argument, Type};

impl Resolver<'_> {
    /// The type and the name of a parameter, or of anything else that is declared in one piece.
    pub(super) fn declared(
        &mut self,
        span: Span,
        context: &Context,
    ) -> Outcome<(Qualified, Option<usize>)> {
        self.memory.note_read(span);
        self.deeper(|this| {
            let (base, end) = this.specifiers(span, context)?;
            this.declarator(base, Span::new(end, span.end), context)
        })
    }

    pub fn type_id(&mut self, span: Span, context: &Context) -> Outcome<Qualified> {
        match self.declared(span, context)? {
            (ty, None) => Ok(ty),
            (_, Some(name)) => Err(format!("`{}` is no part of a type", self.model.text(name))),
        }
    }

    pub(super) fn typed(&mut self, typed: Typed, context: &Context) -> Outcome<Qualified> {
        self.memory.note_read(typed.declarator);
        let base = self.declared(typed.specifiers, context)?.0;
        Ok(self.declarator(base, typed.declarator, context)?.0)
    }

    // declarator = ("*" qualifier* | "&" | "&&")* (name | "(" declarator ")")? ("[" length? "]" |
    //     "(" parameters ")")*
    fn declarator(
        &mut self,
        mut ty: Qualified,
        span: Span,
        context: &Context,
    ) -> Outcome<(Qualified, Option<usize>)> {
        let stream = &self.model.stream;
        let mut at = span.start;
        let next = |at: &mut usize| {
            *at = stream.after_attributes(*at);
            if *at < span.end {
                stream.symbol(*at)
            } else {
                sym::END
            }
        };
        while self.prefix(&mut ty, next(&mut at))? {
            at += 1;
        }
        let mut name = None;
        let mut nested = None;
        if next(&mut at) == sym::OPEN_PAREN && self.opens_declarator(at) {
            (nested, at) = (Some(stream.inside(at)), stream.after(at));
        } else if let Some((last, end)) = stream.path(at).filter(|_| at < span.end) {
            (name, at) = (Some(last), end);
        }
        let mut suffixes = Vec::new();
        while matches!(next(&mut at), sym::OPEN_BRACKET | sym::OPEN_PAREN) {
            suffixes.push(at);
            at = stream.after(at);
        }
        if !matches!(next(&mut at), sym::END | sym::NOEXCEPT) {
            return Err(format!("`{}` is no part of a type", self.model.text(at)));
        }
        for open in suffixes.into_iter().rev() {
            ty = self.suffix(ty, open, context)?;
            check_size(&ty.0)?;
        }
        match nested {
            Some(nested) => self.deeper(|this| this.declarator(ty, nested, context)),
            None => Ok((ty, name)),
        }
    }

    /// Applies a token that comes before a declarator's name, if it is one.
    fn prefix(&mut self, ty: &mut Qualified, symbol: Symbol) -> Outcome<bool> {
        match symbol {
            sym::STAR => *ty = pointer_to(ty.clone())?.into(),
            sym::AMPERSAND | sym::AND => {
                let spelling = self.spell_qualified(ty) + self.model.symbols.text(symbol);
                if symbol == sym::AMPERSAND {
                    self.memory.referents.insert(spelling.clone(), ty.clone());
                }
                *ty = Type::unknown(spelling, REFERENCE).into();
                check_size(&ty.0)?;
            }
            word if is_specifier(word) => ty.1.add(word),
            other => return Ok(other == sym::ELLIPSIS),
        }
        Ok(true)
    }

    /// Whether the `(` at `at` holds a declarator, rather than parameters.
    fn opens_declarator(&self, at: usize) -> bool {
        let stream = &self.model.stream;
        let is_name = stream.token(at + 1).is_name()
            && stream.symbol(at + 2) == sym::CLOSE_PAREN
            && matches!(stream.symbol(at + 3), sym::OPEN_PAREN | sym::OPEN_BRACKET);
        is_name || matches!(stream.symbol(at + 1), sym::STAR | sym::AMPERSAND | sym::AND)
    }

    /// Applies the array bound or the parameter list that opens at `open`.
    fn suffix(&mut self, ty: Qualified, open: usize, context: &Context) -> Outcome<Qualified> {
        let inside = self.model.stream.inside(open);
        if self.model.stream.symbol(open) == sym::OPEN_BRACKET {
            return Ok(Qualified(self.array(ty.0, inside, context), ty.1));
        }
        let result = self.spell_qualified(&ty);
        let parameters = self.spell_parameters(inside, context)?;
        let spelling = format!("::__cuda_inline::__identity<{result}({parameters})>");
        Ok(Type::unknown(spelling, FUNCTION).into())
    }

    fn spell_parameters(&mut self, list: Span, context: &Context) -> Outcome<String> {
        let mut spellings = Vec::new();
        for parameter in self.model.stream.split(list) {
            spellings.push(match self.model.stream.symbol(parameter.start) {
                sym::ELLIPSIS => "...".into(),
                _ => {
                    let ty = self.declared(parameter, context)?.0;
                    self.spell_qualified(&ty)
                }
            });
        }
        Ok(spellings.join(", "))
    }

    /// An array whose length is left out has none.
    fn array(&mut self, element: Type, length: Span, context: &Context) -> Type {
        let stream = &self.model.stream;
        let known = match context.binding(stream.symbol(length.start)) {
            _ if length.is_empty() => Ok(Argument::Value(0)),
            Some(Binding::Placeholder(position)) if length.end == length.start + 1 => {
                Ok(Argument::Parameter(*position))
            }
            _ => self
                .constant(length, context)
                .map(|value| Argument::Value(value.number)),
        };
        let reason = match known {
            Ok(length) => return Type::Array(Box::new(element), Box::new(length)),
            Err(why) => format!("the length of the array is not known: {why}"),
        };
        let name = self.spell(&element);
        let length = self.spell_tokens(length, context);
        let spelling = cuda_inline_model::shared::array(&name, format_args!("({length})"));
        let decays_as = Type::array(element, 0).into();
        self.memory.qualified.insert(spelling.clone(), decays_as);
        Type::Unknown { spelling, reason }
    }

    /// The pointer that is passed for `ty`, if that is a reference to an object.
    pub(super) fn as_pointer(&self, ty: &Type) -> Option<Type> {
        let Type::Unknown { spelling, .. } = ty else {
            return None;
        };
        let pointer = pointer_to(self.memory.referents.get(spelling)?.clone()).ok();
        pointer.filter(|it| matches!(it, Type::Pointer(..)))
    }

    /// The type that a parameter declared as `ty` has.
    pub(super) fn decay(&self, Qualified(ty, qualifiers): Qualified) -> Outcome<Type> {
        match ty {
            Type::Array(element, _) => Ok(Type::Pointer(element, qualifiers)),
            Type::Unknown { ref reason, .. } if reason == FUNCTION => pointer_to(ty.into()),
            Type::Unknown { ref spelling, .. } => match self.memory.qualified.get(spelling) {
                Some(Qualified(Type::Array(element, _), _)) => {
                    Ok(Type::Pointer(element.clone(), qualifiers))
                }
                _ => Ok(ty),
            },
            _ => Ok(ty),
        }
    }
}

fn pointer_to(Qualified(pointee, mut qualifiers): Qualified) -> Outcome<Type> {
    qualifiers.is_restrict &= matches!(pointee, Type::Pointer(..) | Type::Array(..));
    let pointer = match pointee {
        Type::Unknown { spelling, reason } if reason == FUNCTION => {
            Type::unknown(spelling + "*", FUNCTION_POINTER)
        }
        _ => Type::Pointer(Box::new(pointee), qualifiers),
    };
    check_size(&pointer)?;
    Ok(pointer)
}
