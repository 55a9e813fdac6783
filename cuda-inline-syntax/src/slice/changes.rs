//! What must change in each declaration for the compiler to get what is kept of it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::doubt::Doubts;
use super::evidence::Evidence;
use super::group::Group;
use super::keep::Kept;
use super::leniency;
use super::node::{Nodes, own_spans};
use super::removal::is_within_call;
use super::stand_in::{Replacement, Writer, number_of};
use crate::parse::{Item, ItemKind};
use crate::source::Sources;
use crate::symbol::sym;
use crate::token::{Offset, Span, print};
use crate::{Dropped, Position};

pub struct Changes<'a> {
    nodes: &'a Nodes<'a>,
    evidence: &'a Evidence<'a>,
    doubts: &'a Doubts,
    kept: &'a Kept,
    opaque_calls: &'a BTreeSet<Offset>,
    /// By node, whether another reading keeps more of the same text.
    is_overruled: Vec<bool>,
    /// The changes to each node that has a stand-in, or `None` where nothing stays of it.
    stand_ins: HashMap<usize, Option<Vec<Replacement>>>,
    /// The changes to each whole node that needs some.
    repairs: HashMap<usize, Vec<Replacement>>,
    rewrites: HashMap<usize, Vec<Replacement>>,
}

impl<'a> Changes<'a> {
    pub fn new(
        nodes: &'a Nodes<'a>,
        evidence: &'a Evidence<'a>,
        doubts: &'a Doubts,
        kept: &'a Kept,
        groups: &[Group],
        opaque_calls: &'a BTreeSet<Offset>,
    ) -> Changes<'a> {
        let stand_ins = (0..nodes.list.len()).filter(|&node| kept.is_stand_in(node));
        let writer = |node| Writer::new(nodes, evidence, doubts, kept, node);
        let may_name_host_class = |node| {
            let has_stranger = doubts.is_direct[node] && nodes.kind(node) == ItemKind::Record;
            has_stranger
                || evidence.lacking(node).is_some()
                || !nodes.list[node].error_paths.is_empty()
        };
        let repaired = kept.matching(may_name_host_class).into_iter();
        let repairs = repaired.map(|node| (node, writer(node).repairs()));
        let repairs: HashMap<_, _> = repairs.filter(|it| !it.1.is_empty()).collect();
        Changes {
            nodes,
            evidence,
            doubts,
            kept,
            opaque_calls,
            is_overruled: overruled(nodes, kept, groups),
            stand_ins: stand_ins.map(|node| (node, writer(node).write())).collect(),
            repairs,
            rewrites: leniency::rewrites(nodes),
        }
    }

    pub fn has_stand_ins(&self) -> bool {
        self.stand_ins.values().any(Option::is_some) || !self.repairs.is_empty()
    }

    /// The changes to an item and its members. `node` is for the same tokens, in any reading.
    pub fn of(&self, item: &Item, node: usize, changes: &mut Vec<Replacement>) {
        self.of_one(item, node, changes);
        for (member, member_node) in item.members.iter().zip(node + 1..) {
            if self.kept.is_whole(node) {
                self.of_one(member, member_node, changes);
            }
        }
    }

    fn of_one(&self, item: &Item, node: usize, changes: &mut Vec<Replacement>) {
        if self.nodes.list[node].extent.is_none() || self.is_overruled[node] {
            return;
        }
        let own = match self.stand_ins.get(&node) {
            Some(Some(stand_in)) => stand_in.clone(),
            _ if self.kept.is_whole(node) => {
                let repairs = [&self.repairs, &self.rewrites].map(|it| it.get(&node));
                let repairs = repairs.into_iter().flatten().flatten().cloned();
                let mut own = Vec::from_iter(repairs.chain(self.host_mark(node)));
                own.extend(self.expansions(node, &own));
                own
            }
            _ => return changes.push(self.with_pragmas(item.span, String::new())),
        };
        let shift = item.span.start - self.nodes.item(node).span.start;
        changes.extend(own.into_iter().map(|Replacement { span, text }| {
            self.with_pragmas(Span::new(span.start + shift, span.end + shift), text)
        }));
    }

    /// A `_Pragma("pack(…)")` holds for what follows, wherever it stands.
    fn with_pragmas(&self, span: Span, mut text: String) -> Replacement {
        for pragma in self.nodes.pack_pragmas(span) {
            text += &format!(" {}", print(pragma, &self.nodes.model.symbols));
        }
        Replacement::new(span, text)
    }

    /// Replacing one token of a macro call by itself has the whole call written out.
    fn expansions(&self, node: usize, others: &[Replacement]) -> Vec<Replacement> {
        let (model, stream) = (self.nodes.model, &self.nodes.model.stream);
        let spans = own_spans(self.nodes.item(node)).into_iter();
        let spans = spans.filter(|_| !self.opaque_calls.is_empty());
        let is_first = |span: Span, at: usize| at == span.start || !is_within_call(stream, at);
        let firsts = spans.flat_map(|it| (it.start..it.end).filter(move |&at| is_first(it, at)));
        firsts
            .filter(|&at| self.opaque_calls.contains(&stream.token(at).start))
            .filter(|at| {
                !others
                    .iter()
                    .any(|it| (it.span.start..it.span.end).contains(at))
            })
            .map(|at| Replacement::new(Span::new(at, at + 1), model.text(at)))
            .collect()
    }

    /// NVRTC refuses to see a function that is for the host alone. nvcc lets device code call one
    /// that is `constexpr`, and use a class that has one.
    fn host_mark(&self, node: usize) -> Option<Replacement> {
        let item = self.nodes.item(node);
        match item.kind {
            ItemKind::ConstexprFunction(at) => Some(Replacement::before(at?, "__device__")),
            ItemKind::HostFunction if self.nodes.list[node].owner.is_some() => {
                let head = Span::new(item.span.start, item.function()?.name);
                Some(Replacement::blank(
                    self.nodes.model.stream.find(head, &[sym::HOST])?,
                ))
            }
            _ => None,
        }
    }

    pub fn host_extents(&self, sources: &Sources) -> Vec<Range<Position>> {
        let is_hosts = |&node: &usize| {
            let is_function = self.nodes.kind(node) == ItemKind::HostFunction;
            self.kept.is_stand_in(node) || (self.kept.is_whole(node) && is_function)
        };
        let nodes = (0..self.nodes.list.len()).filter(is_hosts);
        let extents = nodes.filter_map(|node| self.nodes.list[node].extent.as_ref());
        extents
            .map(|it| sources.position(it.start)..sources.position(it.end))
            .collect()
    }

    /// What a message about a use of each stand-in should say.
    pub fn dropped(&self, sources: &Sources) -> Vec<Dropped> {
        let mut dropped = Vec::new();
        for node in (0..self.nodes.list.len()).filter(|node| self.stand_ins.contains_key(node)) {
            let is_useless =
                self.stand_ins[&node].is_none() && !self.nodes.item(node).is_out_of_line;
            let writer = Writer::new(self.nodes, self.evidence, self.doubts, self.kept, node);
            let extent = self.nodes.model.stream.extent(self.nodes.item(node).span);
            for name in writer.names().into_iter().filter(|_| !is_useless) {
                let name = self.nodes.text(name);
                dropped.push(Dropped {
                    name: name.into(),
                    number: number_of(name),
                    position: sources.position(extent.start),
                    reason: writer.reason(),
                });
            }
        }
        dropped
    }
}

/// One text can read as host code for one target, and as device code for another.
fn overruled(nodes: &Nodes, kept: &Kept, groups: &[Group]) -> Vec<bool> {
    let stream = &nodes.model.stream;
    let level = |node: usize| (kept.is_whole(node), kept.is_present(node));
    let mut is_overruled = vec![false; nodes.list.len()];
    for group in groups.iter().filter(|group| group.nodes.len() > 1) {
        let mut most_by_reading = HashMap::new();
        for &node in &group.nodes {
            let most = most_by_reading.entry(nodes.list[node].reading).or_default();
            *most = level(node).max(*most);
        }
        for &node in &group.nodes {
            let span = nodes.item(node).span;
            // What shares a macro call is changed in that call's expansion, reading by reading.
            let is_apart = !is_within_call(stream, span.start) && !is_within_call(stream, span.end);
            let mut others = most_by_reading
                .iter()
                .filter(|it| *it.0 != nodes.list[node].reading);
            is_overruled[node] = is_apart && others.any(|(_, most)| *most > level(node));
        }
    }
    is_overruled
}
