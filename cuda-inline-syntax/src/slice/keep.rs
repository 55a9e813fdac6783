//! What stays in the text.

use std::collections::HashMap;

use super::doubt::Doubts;
use super::evidence::Evidence;
use super::graph::Graph;
use super::group::Group;
use super::node::Nodes;
use super::unread::Branch;
use crate::parse::ItemKind;
use crate::symbol::{BySymbol, Symbol};

/// The vertices that are reached, and so what becomes of each node.
#[derive(Default)]
pub struct Kept {
    pub is_reached: Vec<bool>,
    node_count: usize,
}

impl Kept {
    /// Keeps the roots, `outside`, and all that they lead to or share text with.
    pub fn new(
        nodes: &Nodes,
        evidence: &Evidence,
        doubts: &Doubts,
        graph: &Graph,
        groups: &[Group],
        outside: &[usize],
    ) -> Kept {
        let mut graph = graph.clone();
        for group in groups.iter().filter(|group| group.nodes.len() > 1) {
            link_group(&mut graph, nodes, doubts, group);
        }
        let node_count = nodes.list.len();
        let roots = (0..node_count).filter(|&node| is_root(nodes, evidence, doubts, node));
        let pending = roots.chain(outside.iter().copied()).chain([
            graph.implicit(),
            graph.records(),
            graph.libraries(),
        ]);
        Kept {
            is_reached: reached(nodes, &graph, pending.collect()),
            node_count,
        }
    }

    pub fn is_whole(&self, node: usize) -> bool {
        self.is_reached[node]
    }

    /// Whether it is whole or has a stand-in.
    pub fn is_present(&self, node: usize) -> bool {
        self.is_reached[self.node_count + node]
    }

    pub fn is_stand_in(&self, node: usize) -> bool {
        self.is_present(node) && !self.is_whole(node)
    }

    /// The whole nodes that pass a test.
    pub fn matching(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.node_count)
            .filter(|&node| self.is_whole(node) && test(node))
            .collect()
    }
}

/// What shares its text with something kept is kept too, unless it is doubted.
fn link_group(graph: &mut Graph, nodes: &Nodes, doubts: &Doubts, group: &Group) {
    let is_declaration =
        |&node: &usize| !matches!(nodes.kind(node), ItemKind::Open | ItemKind::Close);
    let declarations = group.nodes.iter().copied().filter(is_declaration);
    let passengers: Vec<usize> = declarations.clone().filter(|&it| !doubts.has(it)).collect();
    if let Some(&first) = passengers.first() {
        declarations.for_each(|node| graph.link(node, first));
        graph.edges[first].extend(passengers);
    }
}

/// What `pending` leads to. A member that is reached by its name counts only once its record is,
/// or else any `value` would bring in what every class with such a member uses.
fn reached(nodes: &Nodes, graph: &Graph, mut pending: Vec<usize>) -> Vec<bool> {
    let mut is_reached = vec![false; graph.edges.len()];
    let mut waiting: HashMap<usize, Vec<usize>> = HashMap::new();
    while let Some(vertex) = pending.pop() {
        match graph
            .node_of(vertex)
            .and_then(|node| nodes.list[node].owner)
        {
            Some(owner) if !is_reached[owner] => waiting.entry(owner).or_default().push(vertex),
            _ if is_reached[vertex] => {}
            _ => {
                is_reached[vertex] = true;
                pending.extend_from_slice(&graph.edges[vertex]);
                pending.extend(waiting.remove(&vertex).unwrap_or_default());
            }
        }
    }
    is_reached
}

/// Whether it is kept even if nothing uses it.
fn is_root(nodes: &Nodes, evidence: &Evidence, doubts: &Doubts, index: usize) -> bool {
    let node = &nodes.list[index];
    let is_doubted = doubts.has(index);
    match node.item.kind {
        _ if node.owner.is_some() => false,
        _ if node.extent.is_none() => true,
        ItemKind::Kernel | ItemKind::Open | ItemKind::Close => true,
        ItemKind::DeviceVariable => node.file == 0 || !is_doubted,
        ItemKind::DeviceFunction => {
            let is_for_host = doubts.is_certain(index) && evidence.words.has_host_headers;
            node.file == 0 && !(node.item.is_out_of_line && is_doubted) && !is_for_host
        }
        ItemKind::Instantiation => !is_doubted,
        ItemKind::Unparsed | ItemKind::Alias | ItemKind::Constant => node.file == 0 && !is_doubted,
        // It has surely lost its `__global__` or `__device__`, and deserves to be checked.
        ItemKind::HostFunction if node.file == 0 => node
            .mentions
            .names
            .iter()
            .any(|&name| matches!(nodes.text(name), "threadIdx" | "blockIdx" | "__syncthreads")),
        _ => false,
    }
}

/// What is used by the text that is compiled after the block's own.
pub fn trailer_uses(nodes: &Nodes, doubts: &Doubts, graph: &Graph) -> Vec<usize> {
    let is_type_or_constant = |&&node: &&usize| {
        matches!(
            nodes.kind(node),
            ItemKind::Record
                | ItemKind::Alias
                | ItemKind::Constant
                | ItemKind::ConstexprFunction(_)
        )
    };
    let trailers = nodes.trailers.iter();
    let tokens = trailers.flat_map(|&span| nodes.model.stream.slice(span));
    let mut used = Vec::new();
    for name in tokens.filter(|it| it.is_name()).map(|it| it.symbol) {
        used.push(graph.name(name));
        let declarations = nodes
            .named
            .all(name)
            .iter()
            .filter(|_| doubts.names.has(name));
        used.extend(declarations.filter(is_type_or_constant));
    }
    used
}

/// What is used by branches outside every declaration that a run-time define may take.
pub fn branch_uses(
    doubts: &Doubts,
    graph: &Graph,
    groups: &[Group],
    branches: &[Branch],
) -> Vec<usize> {
    let is_outside = |branch: &&Branch| {
        let group = groups.get(groups.partition_point(|it| it.extent.end <= branch.start));
        group.is_none_or(|group| group.extent.start >= branch.start)
    };
    let mut is_listed = BySymbol::<bool>::default();
    let is_new = |name: &Symbol| !std::mem::replace(is_listed.entry(*name), true);
    let tokens = branches.iter().filter(is_outside).flat_map(|it| it.tokens);
    let names = tokens
        .filter(|it| it.is_name())
        .map(|it| it.symbol)
        .filter(is_new);
    let found = names.flat_map(|name| &graph.edges[graph.name(name)]);
    // The branch may as well be host code, so it keeps nothing whole that is doubted.
    let at_most_head = |&next: &usize| match graph.is_node(next) && doubts.has(next) {
        true => graph.head(next),
        false => next,
    };
    found.map(at_most_head).collect()
}
