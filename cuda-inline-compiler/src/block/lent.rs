//! Definitions for the Rust structs that a template is given although its block does not import them.

use cuda_inline_model::block::Claim;
use cuda_inline_model::{MOST_PACKED, shared};

/// Defines each shared struct among `claims`, from what its claim says of it.
pub(super) fn definitions<'a>(claims: impl Iterator<Item = &'a Claim>) -> String {
    let mut waiting: Vec<(&Claim, &str, &str)> = Vec::new();
    for claim in claims {
        if let Some((namespace, name)) = shared::split(&claim.spelling)
            && waiting.iter().all(|it| it.0.spelling != claim.spelling)
        {
            waiting.push((claim, namespace, name));
        }
    }
    let declare =
        |(_, namespace, name): &_| format!("namespace {namespace} {{ struct {name}; }}\n");
    let mut text = String::from_iter(waiting.iter().map(declare));
    while let Some(next) =
        (waiting.iter()).position(|it| !waiting.iter().any(|part| holds(it.0, part.0)))
    {
        let (claim, namespace, name) = waiting.remove(next);
        text += &definition(claim, namespace, name);
    }
    text
}

/// Whether `outer` needs the size of `inner`.
fn holds(outer: &Claim, inner: &Claim) -> bool {
    let mut fields = outer.fields.iter().map(|it| &it.spelling);
    fields.any(|it| it.contains(&inner.spelling) && !it.contains('*'))
}

/// Packing to its own alignment changes nothing for a struct that Rust did not pack.
fn definition(claim: &Claim, namespace: &str, name: &str) -> String {
    let align = claim.align.unwrap_or(1);
    let fields = claim.fields.iter();
    let fields = String::from_iter(fields.map(|it| format!("{} {}; ", it.spelling, it.name)));
    let text =
        format!("namespace {namespace} {{ struct alignas({align}) {name} {{ {fields}}}; }}\n");
    match align <= MOST_PACKED {
        true => format!("#pragma pack(push, {align})\n{text}#pragma pack(pop)\n"),
        false => text,
    }
}
