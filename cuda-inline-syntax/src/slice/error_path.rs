//! The ways in which a `constexpr` function gives up on the host: it throws, prints or exits.
//!
//! A constant never takes such a path, so each becomes a call that is no constant. A `throw` traps
//! if a kernel comes to it, and the others have no body.

use cuda_inline_model::listed;

use crate::model::Model;
use crate::parse::{Item, ItemKind};
use crate::symbol::sym;
use crate::token::Span;

const REPORTERS: &str =
    "abort exit _Exit terminate fprintf fputs puts perror fflush cerr cout clog";

/// Each such expression, in order.
pub fn find(model: &Model, item: &Item) -> Vec<Span> {
    let (ItemKind::ConstexprFunction(_), Some(function)) = (item.kind, item.function()) else {
        return Vec::new();
    };
    let (stream, body) = (&model.stream, function.ending);
    let mut found = Vec::new();
    let mut at = body.start;
    while at < body.end {
        let start = at;
        at += 1;
        if stream.symbol(start) == sym::THROW || is_report(model, item, start) {
            let ends = [
                sym::SEMICOLON,
                sym::COLON,
                sym::CLOSE_PAREN,
                sym::CLOSE_BRACE,
            ];
            while at < body.end && !ends.contains(&stream.symbol(at)) {
                at = stream.after(at);
            }
            found.push(Span::new(start, at));
        }
    }
    found
}

/// Whether a statement that calls one of the library's reporters starts at `at`.
fn is_report(model: &Model, item: &Item, at: usize) -> bool {
    let stream = &model.stream;
    let starts_statement = matches!(
        stream.symbol(at - 1),
        sym::SEMICOLON
            | sym::OPEN_BRACE
            | sym::CLOSE_BRACE
            | sym::CLOSE_PAREN
            | sym::ELSE
            | sym::COLON
    );
    let is_qualified = stream.symbol(at) == sym::STD;
    let name = if is_qualified { at + 2 } else { at };
    let is_own = || {
        let is_same = |at: usize| stream.symbol(at) == stream.symbol(name);
        let is_local =
            |at| is_same(at) && stream.symbol(at - 1) != sym::SCOPE && !is_used(model, at);
        let bodies = model.records.iter().flat_map(|it| &it.definition);
        (item.span.start + 1..name).any(is_local)
            || model.entries.keys().any(|it| it.1 == stream.symbol(name))
            || bodies
                .flat_map(|it| &it.fields)
                .filter_map(|it| it.name)
                .any(is_same)
    };
    starts_statement
        && is_used(model, name)
        && listed(REPORTERS, model.text(name))
        && (is_qualified || !is_own())
}

/// Whether the name at `at` is called or written to.
fn is_used(model: &Model, at: usize) -> bool {
    model.stream.symbol(at + 1) == sym::OPEN_PAREN || model.text(at + 1) == "<<"
}
