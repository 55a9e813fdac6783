//! A macro's definition, cut into the parts that substitution copies.

use crate::symbol::{Symbol, sym};
use crate::token::{Kind, Span, Token};
use crate::value::Outcome;

#[derive(Debug)]
pub struct Macro {
    /// How many parameters it has, `...` included; `None` if it is object-like.
    pub arity: Option<usize>,
    pub is_variadic: bool,
    pub body: Vec<Token>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    /// Tokens of the body.
    Text(Span),
    /// An argument, by position, and whether a space comes before it.
    Argument(usize, bool),
    /// `#parameter`.
    Quoted(usize),
    /// `##`.
    Paste,
    /// `__VA_OPT__`, with the index of the part after its `)`.
    Optional(usize),
}

impl Macro {
    /// Reads what follows the name in a `#define`.
    pub fn parse(tokens: &[Token]) -> Outcome<Macro> {
        if tokens
            .first()
            .is_none_or(|first| first.symbol != sym::OPEN_PAREN || first.follows_space)
        {
            return Ok(Macro {
                arity: None,
                is_variadic: false,
                body: tokens.to_vec(),
                parts: parts(tokens, &[]),
            });
        }
        let malformed = "a macro's parameters are names between `(` and `)`, separated by commas";
        let close = tokens
            .iter()
            .position(|token| token.symbol == sym::CLOSE_PAREN)
            .ok_or(malformed)?;
        let mut parameters = Vec::new();
        let mut is_variadic = false;
        for parameter in tokens[1..close].split(|token| token.symbol == sym::COMMA) {
            is_variadic = parameter
                .last()
                .is_some_and(|last| last.symbol == sym::ELLIPSIS);
            match &parameter[..parameter.len() - usize::from(is_variadic)] {
                [] if is_variadic => parameters.push(sym::VA_ARGS),
                [] if close == 1 => {}
                [name] if name.kind == Kind::Word => parameters.push(name.symbol),
                _ => return Err(malformed.into()),
            }
        }
        let body = &tokens[close + 1..];
        Ok(Macro {
            arity: Some(parameters.len()),
            is_variadic,
            body: body.to_vec(),
            parts: parts(body, &parameters),
        })
    }
}

fn parts(body: &[Token], parameters: &[Symbol]) -> Vec<Part> {
    let mut sorted: Vec<(Symbol, usize)> = parameters.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    let position = |at: usize| {
        let token = body
            .get(at)
            .filter(|token| matches!(token.kind, Kind::Word))?;
        Some(
            sorted[sorted
                .binary_search_by_key(&token.symbol, |entry| entry.0)
                .ok()?]
            .1,
        )
    };
    let mut parts = Vec::new();
    // The open `__VA_OPT__`, and how many parentheses are open inside it.
    let mut optional: Option<(usize, usize)> = None;
    let (mut at, mut text_start) = (0, 0);
    while at < body.len() {
        let opens = || {
            body.get(at + 1)
                .is_some_and(|next| next.symbol == sym::OPEN_PAREN)
        };
        let special = match (body[at].symbol, &mut optional) {
            (sym::PASTE, _) => Some((Some(Part::Paste), 1)),
            (sym::HASH, _) => position(at + 1).map(|index| (Some(Part::Quoted(index)), 2)),
            (sym::VA_OPT, None) if opens() => Some((Some(Part::Optional(usize::MAX)), 2)),
            (sym::CLOSE_PAREN, Some((_, 0))) => Some((None, 1)),
            (bracket @ (sym::OPEN_PAREN | sym::CLOSE_PAREN), Some((_, depth))) => {
                *depth = if bracket == sym::OPEN_PAREN {
                    *depth + 1
                } else {
                    *depth - 1
                };
                None
            }
            _ => position(at).map(|index| (Some(Part::Argument(index, body[at].follows_space)), 1)),
        };
        let Some((part, length)) = special else {
            at += 1;
            continue;
        };
        if text_start < at {
            parts.push(Part::Text(Span::new(text_start, at)));
        }
        match (part, optional) {
            (Some(Part::Optional(_)), _) => optional = Some((parts.len(), 0)),
            (None, Some((start, _))) => {
                (parts[start], optional) = (Part::Optional(parts.len()), None)
            }
            _ => {}
        }
        parts.extend(part);
        at += length;
        text_start = at;
    }
    if text_start < at {
        parts.push(Part::Text(Span::new(text_start, at)));
    }
    parts
}
