//! The values of the constants that a block hands to Rust.

use cuda_inline_model::is_word_char;

use super::drift::Drift;
use crate::model::{Entity, Model, ScopeId};
use crate::preprocess::Findings;
use crate::reading::Reading;
use crate::resolve::{Context, Memory, Resolver};
use crate::source::Sources;
use crate::symbol::sym;
use crate::token::Span;
use crate::{Export, Input, Number};

/// The answer to each of [`Input::exports`], by the reading for the block's first target.
pub fn exports(
    model: &Model,
    sources: &Sources,
    findings: &Findings,
    reading: &Reading,
    input: &Input,
) -> Vec<Export> {
    if input.exports.is_empty() {
        return Vec::new();
    }
    let drift = Drift::new(sources, &model.symbols, findings);
    let global = reading.parsed.global_scope;
    let spans = &reading.trailers[input.instances.len() + input.types.len()..];
    let export = |(text, &span): (&String, &Span)| {
        // What another question left in memory would not be read again, and so would not be traced.
        let mut memory = Memory::for_export();
        let found = Resolver::new(model, &mut memory).exported(span, &Context::new(global));
        let words = text.split(|it| !is_word_char(it));
        let is_text = |it: &&Span| !it.is_empty() && it.end <= reading.trailers[0].start;
        let read = memory.trail().iter().filter(is_text);
        let is_steady = drift.refuse(
            words.filter_map(|word| model.symbols.find(word)),
            read.map(|&span| model.stream.extent(span)),
        );
        let is_steady = is_steady.and(
            model
                .symbols
                .find(text)
                .map_or(Ok(()), |it| drift.refuse_redefined(it)),
        );
        let (refusal, value) = match found {
            Ok((ty, value)) => {
                let number = value
                    .real()
                    .map_or(Number::Integer(value.number), Number::Real);
                (None, Some((ty, number)))
            }
            Err(why) => (Some(unknown(&why)), None),
        };
        Export {
            namespace: namespace(model, global, span),
            refusal: is_steady.err().or(refusal),
            value,
        }
    };
    input.exports.iter().zip(spans).map(export).collect()
}

fn unknown(why: &str) -> String {
    format!(
        "its value cannot be worked out at build, since {why}; an export is a number, a `bool` or an \
         enumerator, made of literals, operators, other constants and simple `constexpr` functions"
    )
}

/// The namespaces with which the path at `span` begins.
fn namespace(model: &Model, global: ScopeId, span: Span) -> Vec<String> {
    let first = span.start + usize::from(model.stream.symbol(span.start) == sym::SCOPE);
    let is_namespace = |&at: &usize| {
        let found = || model.find_path(global, Span::new(first, at + 1));
        model.stream.symbol(at + 1) == sym::SCOPE && matches!(found(), Some(Entity::Namespace(_)))
    };
    let names = (first..span.end).step_by(2).take_while(is_namespace);
    names.map(|at| model.text(at).to_owned()).collect()
}
