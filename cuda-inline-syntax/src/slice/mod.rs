//! Decides what the compiler gets: what is blanked for good, what a compile may leave out, and
//! what is always there.

mod chunk;
mod edit;
mod graph;
mod host;
mod mentions;
mod node;
mod pasting;
mod removal;

use std::collections::BTreeSet;

use chunk::{Group, Needs};
pub use graph::Graph;
use host::HostOnly;
use node::Nodes;

use crate::library::names;
use crate::model::{Model, Takes};
use crate::parse::ItemKind;
use crate::preprocess::Findings;
use crate::read::Reading;
use crate::source::Sources;
use crate::symbol::{BySymbol, Symbol, sym};
use crate::token::Span;
use crate::{Chunk, File};

pub struct Slices {
    pub files: Vec<File>,
    pub chunks: Vec<Chunk>,
    pub always_needed: Vec<usize>,
    pub implied_headers: BTreeSet<&'static str>,
    pub graph: Graph,
    /// By node.
    pub chunk_of: Vec<Option<usize>>,
    /// By vertex.
    pub is_kept: Vec<bool>,
    pub reaches_mutable_state: Vec<bool>,
    pub uses_device_runtime: Vec<bool>,
    /// The span of each declaration at namespace scope, in order, with its node.
    items: Vec<(Span, usize)>,
}

impl Slices {
    /// The node of the declaration at namespace scope that holds the token at `at`.
    pub fn node_at(&self, at: usize) -> Option<usize> {
        node_at(&self.items, at)
    }
}

fn node_at(items: &[(Span, usize)], at: usize) -> Option<usize> {
    items
        .get(items.partition_point(|(span, _)| span.end <= at))
        .filter(|(span, _)| span.start <= at)
        .map(|item| item.1)
}

pub fn slice(
    model: &Model,
    sources: &Sources,
    findings: &Findings,
    readings: &[Reading],
) -> Slices {
    let nodes = Nodes::new(model, sources, readings);
    let items: Vec<(Span, usize)> = nodes
        .items
        .iter()
        .map(|(item, node)| (item.span, *node))
        .collect();
    let host = host::find(&nodes, !findings.skipped_includes.is_empty());
    let groups = chunk::groups(&nodes);
    let mut graph = Graph::new(&nodes, &host, sources);
    link_kernels(&mut graph, &nodes, readings, &items);
    pasting::link(&mut graph, &nodes, &host, sources, findings);
    let outside = outside_uses(&nodes, &host, &graph, sources, findings, &groups, readings);
    let mutable_variables = readings
        .iter()
        .flat_map(|reading| &reading.parsed.variables)
        .filter(|variable| !variable.is_const && !variable.in_constant_memory);
    let functions = |test: &dyn Fn(&node::Node) -> bool| {
        (0..nodes.list.len())
            .filter(|&index| test(&nodes.list[index]))
            .collect::<Vec<_>>()
    };
    let mut mutable = functions(&|node| {
        match node.item.kind {
            ItemKind::Kernel | ItemKind::DeviceFunction | ItemKind::HostFunction => {
                node.mentions.has_mutable_static
            }
            // One that is kept is compiled as `__device__`.
            kind => kind == ItemKind::HostVariable,
        }
    });
    mutable.extend(mutable_variables.filter_map(|variable| node_at(&items, variable.name)));
    let runtime_names: BTreeSet<Symbol> = (0..model.symbols.count() as Symbol)
        .filter(|&name| names::is_device_runtime(nodes.text(name)))
        .collect();
    let calls_runtime = |node: &node::Node| {
        !runtime_names.is_empty()
            && node
                .mentions
                .names
                .iter()
                .any(|name| runtime_names.contains(name))
    };
    let uses_device_runtime = graph.reaching(functions(&|node| {
        node.mentions.launches || calls_runtime(node)
    }));
    let reaches_mutable_state = graph.reaching(mutable);

    // From here on, what shares its text is kept together.
    let mut keeping = Graph::clone(&graph);
    for group in groups.iter().filter(|group| group.nodes.len() > 1) {
        let is_passenger = |&node: &usize| {
            !host.nodes[node] && !matches!(nodes.kind(node), ItemKind::Open | ItemKind::Close)
        };
        if let Some(first) = group.nodes.iter().copied().find(is_passenger) {
            group
                .nodes
                .iter()
                .filter(|&&node| !matches!(nodes.kind(node), ItemKind::Open | ItemKind::Close))
                .for_each(|&node| keeping.edges[node].push(first));
            keeping.edges[first].extend(group.nodes.iter().copied().filter(is_passenger));
        }
    }
    let roots = (0..nodes.list.len()).filter(|&node| is_root(&nodes, &host, node));
    let is_kept = keeping.reachable(
        roots
            .chain(outside.iter().copied())
            .chain([graph.implicit(), graph.records()]),
    );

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
    let edited = removal::edits(&nodes, &is_kept, &has_kept_text).apply(sources, &model.symbols);

    let optional: Vec<&Group> = groups
        .iter()
        .filter(|group| group.is_optional(&nodes, &is_kept))
        .collect();
    let mut chunk_of = vec![None; nodes.list.len()];
    let mut chunks = Vec::new();
    for group in &optional {
        group
            .nodes
            .iter()
            .for_each(|&node| chunk_of[node] = Some(chunks.len()));
        let parts = edit::removable(&sources.files[group.file], &model.symbols, &group.extent);
        chunks.push(Chunk {
            ranges: parts
                .into_iter()
                .map(|part| (group.file, edited[group.file].locate(part)))
                .collect(),
            needs: Vec::new(),
        });
    }
    let mut needs = Needs::new(&graph, &chunk_of);
    for (index, group) in optional.iter().enumerate() {
        let mut needed = needs.of(
            group
                .nodes
                .iter()
                .copied()
                .filter(|&node| is_kept[node])
                .collect(),
            &mut chunks,
        );
        needed.retain(|&other| other != index);
        chunks[index].needs = needed;
    }
    let fixed = (0..nodes.list.len()).filter(|&node| is_kept[node] && chunk_of[node].is_none());
    let mut always_needed = needs.of(fixed.chain(outside.iter().copied()).collect(), &mut chunks);
    always_needed.extend(outside.iter().filter_map(|&vertex| *chunk_of.get(vertex)?));
    always_needed.sort_unstable();
    always_needed.dedup();

    let files = (sources.files.iter().zip(edited).enumerate())
        .map(|(index, (source, edited))| File {
            path: source.path.clone(),
            name: edit::file_name(sources, index),
            original: source.text.clone(),
            text: edited.text,
        })
        .collect();
    let implied_headers = implied_headers(&nodes, &graph, &is_kept, findings);
    Slices {
        files,
        chunks,
        always_needed,
        implied_headers,
        graph,
        chunk_of,
        is_kept,
        reaches_mutable_state,
        uses_device_runtime,
        items,
    }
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

/// Adds what kernels use without naming it.
fn link_kernels(graph: &mut Graph, nodes: &Nodes, readings: &[Reading], items: &[(Span, usize)]) {
    let mut is_linked = vec![false; nodes.list.len()];
    let mut generals: BySymbol<Option<Vec<usize>>> = BySymbol::default();
    for kernel in readings.iter().flat_map(|reading| &reading.parsed.kernels) {
        let Some(node) = node_at(items, kernel.name)
            .filter(|&node| !std::mem::replace(&mut is_linked[node], true))
        else {
            continue;
        };
        let takes_type = kernel
            .template
            .iter()
            .flatten()
            .any(|parameter| parameter.takes != Takes::Value);
        let mut edges = vec![graph.implicit()];
        edges.extend(takes_type.then(|| graph.records()));
        if kernel.is_specialisation() {
            let stream = &nodes.model.stream;
            let is_general = |&&other: &&usize| {
                nodes.kind(other) == ItemKind::Kernel
                    && stream.symbol(nodes.list[other].item.span.start + 2) != sym::GREATER
            };
            let name = stream.symbol(kernel.name);
            edges.extend_from_slice(generals.entry(name).get_or_insert_with(|| {
                nodes
                    .named
                    .all(name)
                    .iter()
                    .filter(is_general)
                    .copied()
                    .collect()
            }));
        }
        graph.edges[node].append(&mut edges);
    }
}

/// What is used from outside every declaration: by what is compiled after the text, and by branches
/// that no reading took but a run-time define may.
fn outside_uses(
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

fn implied_headers(
    nodes: &Nodes,
    graph: &Graph,
    is_kept: &[bool],
    findings: &Findings,
) -> BTreeSet<&'static str> {
    let mut headers = findings.implied_headers.clone();
    let kept = nodes
        .list
        .iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| **is_kept);
    let standard: BTreeSet<Symbol> = kept
        .flat_map(|(node, _)| &node.mentions.standard)
        .map(|used| used.0)
        .collect();
    headers.extend(
        standard
            .into_iter()
            .filter_map(|name| names::header_of_std(nodes.text(name))),
    );
    for name in (0..nodes.model.symbols.count() as Symbol).filter(|&name| is_kept[graph.name(name)])
    {
        let is_users = nodes.named.all(name).iter().any(|&node| is_kept[node])
            || findings.fixed.contains_key(&name)
            || findings.tunable.contains(&name);
        if !is_users {
            headers.extend(names::header_of(nodes.text(name)));
            headers.extend(
                names::toolkit_header_of(nodes.text(name))
                    .filter(|_| !findings.skipped_includes.is_empty()),
            );
        }
    }
    headers
}
