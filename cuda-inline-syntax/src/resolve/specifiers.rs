//! The type that a declaration's specifiers name.

use super::name::Meaning;
use super::standard::signed_and_unsigned;
use super::{Binding, Context, Qualified, Resolver, is_dependent};
use crate::model::Entity;
use crate::symbol::{Symbol, is_specifier, is_type_keyword, sym};
use crate::token::{Kind, Span};
use crate::value::Outcome;
use crate::{Qualifiers, Scalar, Type};

impl Qualifiers {
    /// Adds the qualifier that `word` is, if it is one.
    pub(super) fn add(&mut self, word: Symbol) {
        self.is_const |= word == sym::CONST;
        self.is_volatile |= word == sym::VOLATILE;
        self.is_restrict |= matches!(word, sym::RESTRICT | sym::RESTRICT_SHORT);
    }
}

impl Resolver<'_> {
    // specifiers = (specifier | attribute | type-keyword | record | enum | decltype | path)*
    /// The type at the start of `span`, and the index after it.
    pub(super) fn specifiers(
        &mut self,
        span: Span,
        context: &Context,
    ) -> Outcome<(Qualified, usize)> {
        let stream = &self.model.stream;
        let (mut at, mut keywords, mut named) = (span.start, Vec::new(), None);
        let mut words = Vec::new();
        loop {
            at = stream.after_attributes(at).min(span.end);
            let symbol = if at < span.end {
                stream.symbol(at)
            } else {
                break;
            };
            if is_specifier(symbol) || stream.token(at).kind == Kind::String {
                words.push(symbol);
                at += 1;
            } else if is_type_keyword(symbol) && named.is_none() {
                keywords.push(symbol);
                at += 1;
            } else if named.is_none() && keywords.is_empty() {
                let (ty, end) = self.named_type(at, context)?;
                (named, at) = (Some(ty), end);
            } else {
                break;
            }
        }
        let mut ty = match named {
            Some(ty) => ty,
            None if keywords.is_empty() => return Err("its type is missing".into()),
            None => self.fundamental(&keywords).into(),
        };
        words.into_iter().for_each(|word| ty.1.add(word));
        Ok((ty, at))
    }

    fn fundamental(&self, keywords: &[Symbol]) -> Type {
        let has = |keyword| keywords.contains(&keyword);
        let longs = keywords
            .iter()
            .filter(|&&keyword| keyword == sym::LONG)
            .count();
        let scalar = match () {
            _ if has(sym::VOID) => return Type::Void,
            _ if keywords
                .iter()
                .any(|keyword| (sym::WCHAR..=sym::AUTO).contains(keyword))
                || (has(sym::DOUBLE) && longs > 0) =>
            {
                let spelling = keywords
                    .iter()
                    .map(|&keyword| self.model.symbols.text(keyword))
                    .collect::<Vec<_>>()
                    .join(" ");
                return Type::Unknown {
                    reason: format!("`{spelling}` is not supported"),
                    spelling,
                };
            }
            _ if has(sym::BOOL) => Scalar::Bool,
            _ if has(sym::FLOAT) => Scalar::Float,
            _ if has(sym::DOUBLE) => Scalar::Double,
            _ if has(sym::CHAR) => Scalar::Char,
            _ if has(sym::SHORT) => Scalar::Short,
            _ if has(sym::INT128) => Scalar::Int128,
            _ => [Scalar::Int, Scalar::Long, Scalar::LongLong][longs.min(2)],
        };
        let pair = (has(sym::SIGNED) || has(sym::UNSIGNED))
            .then(|| signed_and_unsigned(scalar))
            .flatten();
        Type::Scalar(pair.map_or(scalar, |pair| pair[usize::from(has(sym::UNSIGNED))]))
    }

    fn named_type(&mut self, start: usize, context: &Context) -> Outcome<(Qualified, usize)> {
        let stream = &self.model.stream;
        let is_elaborated = matches!(stream.symbol(start), sym::STRUCT..=sym::ENUM);
        if is_elaborated && let Some((entity, end)) = self.model.defined_at.get(&start) {
            let ty = match *entity {
                Entity::Enum(id) => self.enum_type(id).unwrap_or_else(|reason| Type::Unknown {
                    spelling: "int".into(),
                    reason,
                }),
                Entity::Record(record) => Type::Record(record, context.arguments.clone()),
                _ => return Err("its type is missing".into()),
            };
            return Ok((ty.into(), *end));
        }
        let start = if is_elaborated {
            stream.after_attributes(start + 1)
        } else {
            start
        };
        let (meaning, end) = if stream.symbol(start) == sym::DECLTYPE {
            let group_end = stream.after(start + 1);
            let end = stream
                .path(group_end)
                .filter(|_| stream.symbol(group_end) == sym::SCOPE)
                .map_or(group_end, |path| path.1);
            let outer = self
                .type_of(stream.inside(start + 1), context)
                .map(|ty| Meaning::Bound(Binding::Type(ty)));
            (
                outer.and_then(|outer| {
                    self.path_within(Some(outer), Span::new(group_end + 1, end), context, false)
                }),
                end,
            )
        } else {
            let (_, end) = stream.path(start).ok_or("its type is missing")?;
            (
                self.path(Span::new(start, end), context, is_elaborated),
                end,
            )
        };
        let span = Span::new(start, end);
        let reason = match meaning {
            Ok(Meaning::Bound(Binding::Type(ty))) => return Ok((ty, end)),
            Ok(Meaning::Foreign(path)) => {
                format!("`{path}` is not declared in the block or its local includes")
            }
            Ok(Meaning::Trait(_) | Meaning::Bound(Binding::Opaque(_))) => {
                "it is not a plain type".into()
            }
            Ok(Meaning::Bound(Binding::Pack(_))) => "it is a parameter pack".into(),
            Ok(_) => return Err(format!("`{}` is not a type", self.model.text(start))),
            Err(reason) => reason,
        };
        let mut unknown = Type::Unknown {
            spelling: self.spell_tokens(span, context),
            reason,
        };
        if is_dependent(&unknown)
            && let Type::Unknown { spelling, reason } = &mut unknown
        {
            *reason = format!(
                "`{}` depends on a template parameter",
                crate::token::print_as_written(stream.slice(span), &self.model.symbols)
            );
            if stream.path(start).is_some_and(|(last, _)| last > start + 1) {
                spelling.insert_str(0, "typename ");
            }
        }
        super::check_size(&unknown)?;
        Ok((unknown.into(), end))
    }

    /// `decltype`, of a variable, a field or an integer constant.
    pub(super) fn type_of(&mut self, expression: Span, context: &Context) -> Outcome<Qualified> {
        let is_path = self
            .model
            .stream
            .path(expression.start)
            .is_some_and(|path| path.1 == expression.end);
        if is_path && let Meaning::Variable(ty) = self.path(expression, context, false)? {
            return Ok(ty);
        }
        Ok(Type::Scalar(self.constant(expression, context)?.ty).into())
    }
}
