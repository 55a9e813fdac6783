//! The type that a declarator makes of its specifiers' type.

use super::{Binding, Context, Qualified, Resolver, check_size};
use crate::model::Typed;
use crate::symbol::{is_specifier, sym};
use crate::token::Span;
use crate::value::Outcome;
use crate::{Argument, Type};

const FUNCTION: &str = "it is a function";
pub const FUNCTION_POINTER: &str = "it is a pointer to a function";

impl Resolver<'_> {
    /// The type and the name of a parameter, or of anything else that is declared in one piece.
    pub(super) fn declared(
        &mut self,
        span: Span,
        context: &Context,
    ) -> Outcome<(Qualified, Option<usize>)> {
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
        loop {
            match next(&mut at) {
                sym::STAR => ty = pointer_to(ty)?.into(),
                sym::AMPERSAND | sym::AND => {
                    let spelling = format!("{}{}", self.spell_qualified(&ty), self.model.text(at));
                    ty = Type::Unknown {
                        spelling,
                        reason: "it is a reference".into(),
                    }
                    .into();
                    check_size(&ty.0)?;
                }
                word if is_specifier(word) => ty.1.add(word),
                sym::ELLIPSIS => {}
                _ => break,
            }
            at += 1;
        }
        let (mut name, mut nested) = (None, None);
        let is_bracketed_name = stream.token(at + 1).is_name()
            && stream.symbol(at + 2) == sym::CLOSE_PAREN
            && matches!(stream.symbol(at + 3), sym::OPEN_PAREN | sym::OPEN_BRACKET);
        if next(&mut at) == sym::OPEN_PAREN
            && (is_bracketed_name
                || matches!(stream.symbol(at + 1), sym::STAR | sym::AMPERSAND | sym::AND))
        {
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
            ty = match stream.symbol(open) {
                sym::OPEN_BRACKET => {
                    Qualified(self.array(ty.0, stream.inside(open), context), ty.1)
                }
                _ => {
                    let (result, parameters) = (
                        self.spell_qualified(&ty),
                        self.spell_parameters(stream.inside(open), context)?,
                    );
                    Type::Unknown {
                        spelling: format!("::__cuda_inline::identity<{result}({parameters})>"),
                        reason: FUNCTION.into(),
                    }
                    .into()
                }
            };
            check_size(&ty.0)?;
        }
        match nested {
            Some(nested) => self.deeper(|this| this.declarator(ty, nested, context)),
            None => Ok((ty, name)),
        }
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
        match known {
            Ok(length) => Type::Array(Box::new(element), Box::new(length)),
            Err(reason) => {
                let spelling = format!(
                    "::__cuda_inline::array<{}, ({})>",
                    self.spell(&element),
                    self.spell_tokens(length, context)
                );
                self.memory.qualified.insert(
                    spelling.clone(),
                    Type::Array(Box::new(element), Box::new(Argument::Value(0))).into(),
                );
                Type::Unknown {
                    spelling,
                    reason: format!("the length of the array is not known: {reason}"),
                }
            }
        }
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
        Type::Unknown { spelling, reason } if reason == FUNCTION => Type::Unknown {
            spelling: spelling + "*",
            reason: FUNCTION_POINTER.into(),
        },
        _ => Type::Pointer(Box::new(pointee), qualifiers),
    };
    check_size(&pointer)?;
    Ok(pointer)
}
