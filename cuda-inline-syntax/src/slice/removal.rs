//! Turning the declarations that are not kept into edits.
//!
//! Most are blanked. One that shares a macro call with kept code cannot be, so the call is replaced
//! by the expansion of the rest.

use std::collections::BTreeMap;

use super::chunk::Group;
use super::edit::Edits;
use super::node::Nodes;
use crate::parse::ItemKind;
use crate::stream::Stream;
use crate::symbol::sym;
use crate::token::{Kind, Span, Token, print};

pub fn edits(nodes: &Nodes, groups: &[Group], is_kept: &[bool]) -> Edits {
    let mut has_kept_text = vec![false; nodes.list.len()];
    for group in groups
        .iter()
        .filter(|group| group.nodes.iter().any(|&node| is_kept[node]))
    {
        group
            .nodes
            .iter()
            .for_each(|&node| has_kept_text[node] = true);
    }
    let stream = &nodes.model.stream;
    let mut dropped: Vec<(Span, bool)> = Vec::new();
    // nvcc lets device code use a `__host__ constexpr` function, which NVRTC refuses to see at all.
    let mut annotated: Vec<usize> = Vec::new();
    for &(item, node) in nodes
        .items
        .iter()
        .filter(|(_, node)| nodes.list[*node].extent.is_some())
    {
        if !is_kept[node] {
            dropped.push((item.span, !has_kept_text[node]));
            continue;
        }
        for (item, node) in [item].into_iter().chain(&item.members).zip(node..) {
            match item.kind {
                _ if !is_kept[node] && nodes.list[node].extent.is_some() => {
                    dropped.push((item.span, true))
                }
                ItemKind::ConstexprFunction(Some(at)) => annotated.push(at),
                _ => {}
            }
        }
    }

    let mut edits = Edits::default();
    let mut calls = Calls {
        nodes,
        dropped: &dropped,
        annotated: &annotated,
        rewritten: BTreeMap::new(),
    };
    for &(span, is_alone) in &dropped {
        let is_mixed = [span.start, span.end]
            .map(|edge| calls.rewrite_at(edge, &mut edits))
            .contains(&true);
        if is_alone || is_mixed {
            edits.blanks.push(stream.extent(span));
        }
    }
    for &at in &annotated {
        if !calls.rewrite_at(at, &mut edits) {
            edits
                .insertions
                .entry(stream.token(at).start)
                .or_insert_with(|| "__device__ ".into());
        }
    }
    edits
}

struct Calls<'a> {
    nodes: &'a Nodes<'a>,
    dropped: &'a [(Span, bool)],
    annotated: &'a [usize],
    /// The expansions that have been looked at, by start: their ends, and whether any of it stays.
    rewritten: BTreeMap<usize, (usize, bool)>,
}

impl Calls<'_> {
    /// Rewrites the macro call whose expansion runs across the gap before `edge`, if there is one
    /// and some of it stays.
    fn rewrite_at(&mut self, edge: usize, edits: &mut Edits) -> bool {
        let stream = &self.nodes.model.stream;
        if !is_within_call(stream, edge) {
            return false;
        }
        if let Some((_, &(_, is_mixed))) = self
            .rewritten
            .range(..edge)
            .next_back()
            .filter(|(_, known)| known.0 > edge)
        {
            return is_mixed;
        }
        let mut call = Span::new(edge, edge);
        while is_within_call(stream, call.start) {
            call.start -= 1;
        }
        while is_within_call(stream, call.end) {
            call.end += 1;
        }
        let mut rest = Vec::new();
        for at in call.start..call.end {
            let next_dropped = self
                .dropped
                .get(self.dropped.partition_point(|(span, _)| span.end <= at));
            if next_dropped.is_none_or(|(span, _)| span.start > at) {
                rest.extend(
                    self.annotated
                        .binary_search(&at)
                        .ok()
                        .map(|_| Token::new(Kind::Word, sym::DEVICE)),
                );
                rest.push(*stream.token(at));
            }
        }
        let is_mixed = rest.iter().any(|token| token.symbol != sym::SEMICOLON);
        if is_mixed {
            edits.blanks.push(stream.extent(call));
            edits
                .insertions
                .entry(stream.token(edge).start)
                .or_insert_with(|| print(&rest, &self.nodes.model.symbols) + " ");
        }
        self.rewritten.insert(call.start, (call.end, is_mixed));
        is_mixed
    }
}

/// Whether the tokens on both sides of the gap before `at` come from one macro call.
fn is_within_call(stream: &Stream, at: usize) -> bool {
    let (before, after) = (stream.token(at.wrapping_sub(1)), stream.token(at));
    before.start == after.start && before.symbol != sym::END && after.symbol != sym::END
}
