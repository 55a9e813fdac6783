//! The type that a declaration's specifiers name.

use super::name::Meaning;
use super::reason::{PACK, TAG, UNDECLARED};
use super::standard::signed_and_unsigned;
use super::{Binding, Context, Qualified, Resolver};
use crate::model::Entity;
use crate::symbol::{Symbol, is_specifier, is_type_keyword, sym};
use crate::token::{Kind, Span, print_as_written};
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

impl<'a> Resolver<'a> {
    // specifiers = (specifier | attribute | type-keyword | record | enum | decltype | path)*
    /// The type at the start of `span`, and the index after it.
    pub(super) fn specifiers(
        &mut self,
        span: Span,
        context: &Context,
    ) -> Outcome<(Qualified, usize)> {
        let stream = &self.model.stream;
        let mut at = span.start;
        let mut keywords = Vec::new();
        let mut named = None;
        let mut words = Vec::new();
        loop {
            at = stream.after_attributes(at).min(span.end);
            if at == span.end {
                break;
            }
            let symbol = stream.symbol(at);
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
        let longs = keywords.iter().filter(|&&it| it == sym::LONG).count();
        let is_exotic = (sym::WCHAR..=sym::AUTO).any(has) || (has(sym::DOUBLE) && longs > 0);
        let scalar = match () {
            _ if has(sym::VOID) => return Type::Void,
            _ if is_exotic => {
                let words = keywords.iter().map(|&it| self.model.symbols.text(it));
                let spelling = Vec::from_iter(words).join(" ");
                return Type::unknown(&spelling, format!("`{spelling}` is not supported"));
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

    fn named_type(&mut self, mut start: usize, context: &Context) -> Outcome<(Qualified, usize)> {
        let stream = &self.model.stream;
        let is_elaborated = matches!(stream.symbol(start), sym::STRUCT..=sym::ENUM);
        if is_elaborated && let Some((entity, end)) = self.model.defined_at.get(&start) {
            let ty = match *entity {
                Entity::Enum(id) => self
                    .enum_type(id)
                    .unwrap_or_else(|why| Type::unknown("int", why)),
                Entity::Record(record) => Type::Record(record, context.arguments.clone()),
                _ => return Err("its type is missing".into()),
            };
            return Ok((ty.into(), *end));
        }
        if is_elaborated {
            start = stream.after_attributes(start + 1);
        }
        let (meaning, end) = if stream.symbol(start) == sym::DECLTYPE {
            self.decltype(start, context)
        } else {
            let (_, end) = stream.path(start).ok_or("its type is missing")?;
            let path = Span::new(start, end);
            (self.path(path, context, is_elaborated), end)
        };
        if !matches!(meaning, Ok(Meaning::Bound(_))) && self.is_tag(start) {
            let spelling = self.spell_tokens(Span::new(start, end), context);
            return Ok((Type::unknown(spelling, TAG).into(), end));
        }
        let reason = match meaning {
            Ok(Meaning::Bound(Binding::Type(ty))) => return Ok((ty, end)),
            Ok(Meaning::Foreign(path)) => {
                format!("`{path}` {UNDECLARED}")
            }
            Ok(Meaning::Trait(_) | Meaning::Bound(Binding::Opaque(_))) => {
                "it is not a plain type".into()
            }
            Ok(Meaning::Bound(Binding::Pack(_))) => PACK.into(),
            Ok(_) => return Err(format!("`{}` is not a type", self.model.text(start))),
            Err(reason) => reason,
        };
        let unknown = self.unknown(Span::new(start, end), reason, context);
        super::check_size(&unknown)?;
        Ok((unknown.into(), end))
    }

    /// Whether the path at `start` ends with one of the standard's constants as types.
    fn is_tag(&self, start: usize) -> bool {
        let last = self
            .model
            .stream
            .path(start)
            .map(|it| self.model.text(it.0));
        matches!(
            last,
            Some("bool_constant" | "integral_constant" | "true_type" | "false_type")
        )
    }

    // decltype = "decltype" "(" expression ")" ("::" path)?
    fn decltype(&mut self, start: usize, context: &Context) -> (Outcome<Meaning<'a>>, usize) {
        let stream = &self.model.stream;
        let scope = stream.after(start + 1);
        let rest = Span::new(scope + 1, stream.after_member(scope));
        let outer = self.type_of(stream.inside(start + 1), context);
        let outer = outer.map(|ty| Some(Meaning::Bound(Binding::Type(ty))));
        let meaning = outer.and_then(|outer| self.path_within(outer, rest, context, false));
        (meaning, stream.after_member(scope))
    }

    /// The type that `span` names, which could not be resolved.
    fn unknown(&mut self, span: Span, mut reason: String, context: &Context) -> Type {
        let stream = &self.model.stream;
        let mut spelling = self.spell_tokens(span, context);
        if spelling.contains('$') {
            let written = print_as_written(stream.slice(span), &self.model.symbols);
            reason = format!("`{written}` depends on a template parameter");
            if stream
                .path(span.start)
                .is_some_and(|it| it.0 > span.start + 1)
            {
                spelling.insert_str(0, "typename ");
            }
        }
        Type::Unknown { spelling, reason }
    }

    /// `decltype`, of a variable, a field or an integer constant.
    pub(super) fn type_of(&mut self, expression: Span, context: &Context) -> Outcome<Qualified> {
        let path = self.model.stream.path(expression.start);
        let is_path = path.is_some_and(|path| path.1 == expression.end);
        if is_path && let Meaning::Variable(ty) = self.path(expression, context, false)? {
            return Ok(ty);
        }
        Ok(Type::Scalar(self.constant(expression, context)?.ty).into())
    }
}
