//! What stays in the text.

use std::collections::HashMap;

use super::chunk::Group;
use super::graph::Graph;
use super::host::HostOnly;
use super::node::Nodes;
use crate::parse::ItemKind;
use crate::preprocess::Findings;
use crate::read::Reading;
use crate::source::Sources;
use crate::symbol::{BySymbol, sym};

/// The vertices that are kept: the roots, `outside`, and all that they lead to or share text with.
pub fn kept(
    nodes: &Nodes,
    host: &HostOnly,
    graph: &Graph,
    groups: &[Group],
    outside: &[usize],
) -> Vec<bool> {
    let mut graph = graph.clone();
    for group in groups.iter().filter(|group| group.nodes.len() > 1) {
        let is_declaration =
            |&node: &usize| !matches!(nodes.kind(node), ItemKind::Open | ItemKind::Close);
        let declarations = group.nodes.iter().copied().filter(is_declaration);
        let passengers: Vec<usize> = declarations
            .clone()
            .filter(|&node| !host.nodes[node])
            .collect();
        if let Some(&first) = passengers.first() {
            declarations.for_each(|node| graph.edges[node].push(first));
            graph.edges[first].extend(passengers);
        }
    }
    let roots = (0..nodes.list.len()).filter(|&node| is_root(nodes, host, node));
    let pending = roots
        .chain(outside.iter().copied())
        .chain([graph.implicit(), graph.records()]);
    reached(nodes, &graph, pending.collect())
}

/// What `pending` leads to. A member that is reached by its name counts only once its record is,
/// or else any `value` would bring in what every class with such a member uses.
fn reached(nodes: &Nodes, graph: &Graph, mut pending: Vec<usize>) -> Vec<bool> {
    let mut is_reached = vec![false; graph.edges.len()];
    let mut waiting: HashMap<usize, Vec<usize>> = HashMap::new();
    while let Some(vertex) = pending.pop() {
        match nodes.list.get(vertex).and_then(|node| node.owner) {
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
fn is_root(nodes: &Nodes, host: &HostOnly, index: usize) -> bool {
    let node = &nodes.list[index];
    match node.item.kind {
        _ if node.owner.is_some() => false,
        _ if node.extent.is_none() => true,
        ItemKind::Kernel | ItemKind::Open | ItemKind::Close => true,
        ItemKind::DeviceVariable => node.file == 0 || !host.nodes[index],
        ItemKind::DeviceFunction => {
            node.file == 0 && !(node.item.is_out_of_line && host.nodes[index])
        }
        ItemKind::Unparsed | ItemKind::Alias | ItemKind::Constant => {
            node.file == 0 && !host.nodes[index]
        }
        // It has surely lost its `__global__` or `__device__`, and deserves to be checked.
        ItemKind::HostFunction if node.file == 0 => node
            .mentions
            .names
            .iter()
            .any(|&name| matches!(nodes.text(name), "threadIdx" | "blockIdx" | "__syncthreads")),
        _ => false,
    }
}

/// What is used from outside every declaration: by what is compiled after the text, and by branches
/// that no reading took but a run-time define may.
pub fn outside_uses(
    nodes: &Nodes,
    host: &HostOnly,
    graph: &Graph,
    sources: &Sources,
    findings: &Findings,
    groups: &[Group],
    readings: &[Reading],
) -> Vec<usize> {
    let mut used = Vec::new();
    let trailers = readings
        .iter()
        .flat_map(|reading| &reading.trailers)
        .flat_map(|&span| nodes.model.stream.slice(span));
    for name in trailers
        .filter(|token| token.is_name())
        .map(|token| token.symbol)
    {
        used.push(graph.name(name));
        let is_type_or_constant = |&&node: &&usize| {
            matches!(
                nodes.kind(node),
                ItemKind::Record
                    | ItemKind::Alias
                    | ItemKind::Constant
                    | ItemKind::ConstexprFunction(_)
            )
        };
        used.extend(
            nodes
                .named
                .all(name)
                .iter()
                .filter(|_| host.names.has(name))
                .filter(is_type_or_constant),
        );
    }
    let mut is_listed: BySymbol<bool> = BySymbol::default();
    for file in sources
        .files
        .iter()
        .filter(|_| !findings.tunable.is_empty())
    {
        let mut skipped_to = 0;
        for branch in file
            .directives
            .iter()
            .filter(|directive| directive.opens_branch() && !directive.was_taken)
        {
            let group =
                groups.get(groups.partition_point(|group| group.extent.end <= branch.extent.start));
            if branch.tokens.start < skipped_to
                || group.is_some_and(|group| group.extent.start < branch.extent.start)
            {
                continue;
            }
            skipped_to = file
                .directives
                .get(branch.branch_end)
                .map_or(file.tokens.len(), |end| end.tokens.start);
            if matches!(branch.operands(&file.tokens), [only] if only.symbol == sym::ZERO) {
                continue;
            }
            for token in file.tokens[branch.tokens.end..skipped_to]
                .iter()
                .filter(|token| token.is_name())
            {
                if !std::mem::replace(is_listed.entry(token.symbol), true) {
                    used.extend(
                        graph.edges[graph.name(token.symbol)]
                            .iter()
                            .filter(|&&next| !graph.is_node(next) || !host.nodes[next]),
                    );
                }
            }
        }
    }
    used
}
