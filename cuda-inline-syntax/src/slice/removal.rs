//! Turning the changes to declarations into edits of the text.
//!
//! Most are made in place. One that starts or ends inside a macro call cannot be, so the call is
//! replaced by what is left of its expansion.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::edit::Edits;
use super::stand_in::Replacement;
use crate::model::Model;
use crate::reading::Reading;
use crate::source::Sources;
use crate::stream::Stream;
use crate::symbol::{Symbol, sym};
use crate::token::{Offset, Span, Token, print};

/// An empty macro, which parts a name from its `(`.
const NOTHING: &str = "__CUDA_INLINE_NOTHING";

/// A macro call that is replaced by its expansion.
pub struct Expanded {
    /// The call's tokens, in the first reading that has it.
    pub span: Span,
    /// Its new text in each reading.
    texts: Vec<(usize, String)>,
}

impl Expanded {
    /// Whether anything is left of it but prototypes and semicolons.
    pub fn has_code(&self) -> bool {
        self.texts
            .iter()
            .any(|(_, text)| text.contains(['{', '=', '[']))
    }
}

pub struct Removal<'a> {
    model: &'a Model,
    pub edits: Edits,
    /// By where they start.
    pub calls: BTreeMap<Offset, Expanded>,
}

impl<'a> Removal<'a> {
    pub fn new(model: &'a Model) -> Removal<'a> {
        Removal {
            model,
            edits: Edits::default(),
            calls: BTreeMap::new(),
        }
    }

    /// Makes the changes of one reading. They are in order, and do not overlap.
    pub fn change(&mut self, reading: usize, changes: &[Replacement]) {
        let stream = &self.model.stream;
        let calls = split_calls(self.model, changes);
        for &call in &calls {
            self.expand(reading, call, changes);
        }
        let mut insertions = BTreeMap::<Offset, String>::new();
        for Replacement { span, text } in changes {
            if !span.is_empty() {
                self.edits.blanks.push(stream.extent(*span));
            }
            let next_call = calls.get(calls.partition_point(|call| call.end <= span.start));
            if !text.is_empty() && next_call.is_none_or(|call| call.start > span.start) {
                *insertions
                    .entry(stream.token(span.start).start)
                    .or_default() += &format!(" {text} ");
            }
        }
        for (at, text) in insertions {
            self.edits.insertions.entry(at).or_insert(text);
        }
    }

    fn expand(&mut self, reading: usize, call: Span, changes: &[Replacement]) {
        let stream = &self.model.stream;
        let print = |span| self.print_inert(stream.slice(span));
        let first =
            changes.partition_point(|it| it.span.end <= call.start && it.span.start < call.start);
        let mut pieces = Vec::new();
        let mut at = call.start;
        for change in changes[first..]
            .iter()
            .take_while(|it| it.span.start < call.end)
        {
            pieces.push(print(Span::new(at, change.span.start)));
            pieces.extend((change.span.start >= call.start).then(|| change.text.clone()));
            at = change.span.end;
        }
        pieces.push(print(Span::new(at, call.end)));
        pieces.retain(|piece| !piece.is_empty());

        let extent = stream.extent(call);
        let expanded = self.calls.entry(extent.start).or_insert(Expanded {
            span: call,
            texts: Vec::new(),
        });
        expanded.texts.push((reading, pieces.join(" ")));
        self.edits.blanks.push(extent);
    }

    /// A macro that met its own name left it alone, and the compiler must not expand it now.
    fn print_inert(&self, tokens: &[Token]) -> String {
        let unexpanded = |it: &Token| Token {
            symbol: if it.is_line { sym::LINE } else { it.symbol },
            ..*it
        };
        let tokens = Vec::from_iter(tokens.iter().map(unexpanded));
        let runs = tokens.chunk_by(|name, next| !(name.is_inert && next.symbol == sym::OPEN_PAREN));
        let runs: Vec<_> = runs.map(|it| print(it, &self.model.symbols)).collect();
        runs.join(&format!(" {NOTHING} "))
    }

    /// The calls with a name that no text can keep from expanding again, each with that name.
    pub fn unprintable(&self, sources: &Sources) -> Vec<(Offset, Symbol)> {
        let changes_itself = |name: Symbol| {
            sources.definitions().any(|it| match it {
                [first, next, rest @ ..] if first.symbol == name => {
                    let has_parameters = next.symbol == sym::OPEN_PAREN && !next.follows_space;
                    !has_parameters && (next.symbol != name || !rest.is_empty())
                }
                _ => false,
            })
        };
        let in_call = |(&at, call): (&Offset, &Expanded)| {
            let tokens = self.model.stream.slice(call.span).iter();
            let mut inert = tokens.filter(|it| it.is_inert).map(|it| it.symbol);
            let is_left = |name: Symbol| {
                let mut words = call.texts.iter().flat_map(|it| it.1.split(' '));
                words.any(|word| word == self.model.symbols.text(name))
            };
            Some((at, inert.find(|&it| is_left(it) && changes_itself(it))?))
        };
        self.calls.iter().filter_map(in_call).collect()
    }

    /// Those of `among` that one reading passes twice with different results, which no one text gives.
    pub fn shifting(&self, among: &BTreeSet<Offset>) -> Vec<Offset> {
        let differ = |pair: &[(usize, String)]| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1;
        let shifts = |call: &Expanded| call.texts.windows(2).any(differ);
        let sites = among.iter().copied();
        Vec::from_iter(sites.filter(|at| self.calls.get(at).is_some_and(shifts)))
    }

    /// Puts each call's text in its place. Where targets expand a call differently, that is a macro
    /// of ours, and this gives the directives that define those.
    pub fn place_calls(&mut self, readings: &[Reading]) -> String {
        let mut definitions = String::new();
        let mut texts = self.calls.values().flat_map(|it| &it.texts);
        if texts.any(|it| it.1.contains(NOTHING)) {
            definitions = format!("#define {NOTHING}\n");
        }
        for (number, (&at, Expanded { texts, .. })) in self.calls.iter().enumerate() {
            let mut text = texts[0].1.clone();
            if texts.iter().any(|other| other.1 != text) {
                text = format!("__CUDA_INLINE_CALL_{number}");
                for (reading, expansion) in texts {
                    let condition = readings[*reading].condition();
                    let _ = writeln!(
                        definitions,
                        "#if {condition}\n#define {text} {expansion}\n#endif"
                    );
                }
            }
            if !text.is_empty() {
                self.edits.insertions.insert(at, text + " ");
            }
        }
        definitions
    }
}

/// The expansions of the macro calls that a change starts or ends inside of, in order.
///
/// A token that is replaced by itself is a call's too, even if it is all of the expansion.
fn split_calls(model: &Model, changes: &[Replacement]) -> Vec<Span> {
    let stream = &model.stream;
    let parts = |change: &Replacement| {
        let span = change.span;
        let edge = |at| is_within_call(stream, at).then(|| Span::new(at, at));
        let is_itself = span.end == span.start + 1 && change.text == model.text(span.start);
        [is_itself.then_some(span), edge(span.start), edge(span.end)]
    };
    let mut calls: Vec<Span> = Vec::new();
    for mut call in changes.iter().flat_map(parts).flatten() {
        if calls.last().is_some_and(|last| last.end > call.start) {
            continue;
        }
        while is_within_call(stream, call.start) {
            call.start -= 1;
        }
        while is_within_call(stream, call.end) {
            call.end += 1;
        }
        calls.push(call);
    }
    calls
}

/// Whether the tokens on both sides of the gap before `at` come from one macro call.
pub fn is_within_call(stream: &Stream, at: usize) -> bool {
    let (before, after) = (stream.token(at.wrapping_sub(1)), stream.token(at));
    before.start == after.start && before.symbol != sym::END && after.symbol != sym::END
}
