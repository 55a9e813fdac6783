//! Cutting the text into chunks, and linking them.

use std::collections::HashMap;

use cuda_inline_model::Abi;
use cuda_inline_model::std_names::host_class;

use super::edit::{Edited, removable};
use super::graph::Graph;
use super::group::Group;
use super::keep::Kept;
use super::node::Nodes;
use crate::library::names::is_in_std;
use crate::model::{Entity, FieldDeclaration, Typed};
use crate::parse::ItemKind;
use crate::source::Sources;
use crate::symbol::sym;
use crate::{Chunk, Extent};

impl Group {
    /// Whether a compile can leave out what is kept of it.
    pub fn is_optional(&self, nodes: &Nodes, kept: &Kept) -> bool {
        let (mut depth, mut has_code) = (0, false);
        for &node in self.nodes.iter().filter(|&&node| kept.is_present(node)) {
            let item = nodes.list[node].item;
            match item.kind {
                _ if nodes.pack_pragmas(item.span).next().is_some() => return false,
                ItemKind::Open => depth += 1,
                ItemKind::Close if depth > 0 => depth -= 1,
                ItemKind::HostFunction if !item.is_implicit => {}
                ItemKind::Kernel
                | ItemKind::DeviceFunction
                | ItemKind::DeviceVariable
                | ItemKind::ConstexprFunction(_)
                    if !item.is_implicit && !item.is_out_of_line && item.members.is_empty() =>
                {
                    has_code = true
                }
                ItemKind::Record if cannot_compile(nodes, node) => has_code = true,
                _ => return false,
            }
        }
        has_code && depth == 0
    }
}

/// Whether it is a plain struct of an included file with a field of a class that `std` lacks here.
/// It must not reach the kernels that do without it.
fn cannot_compile(nodes: &Nodes, node: usize) -> bool {
    let (model, item) = (nodes.model, nodes.item(node));
    let is_lacking = |name| !is_in_std(name) && host_class(name, Abi::target()).is_none();
    let holds_lacking = |field: &FieldDeclaration| {
        let Typed {
            specifiers,
            declarator,
        } = field.typed;
        model.stream.symbol(specifiers.start) == sym::STD
            && is_lacking(model.text(specifiers.start + 2))
            && model.stream.token(declarator.start).is_name()
    };
    let Some(&(Entity::Record(record), _)) = model.defined_at.get(&item.span.start) else {
        return false;
    };
    let mut fields = model.records[record]
        .definition
        .iter()
        .flat_map(|it| &it.fields);
    nodes.list[node].file != 0 && item.members.is_empty() && fields.any(holds_lacking)
}

/// Makes a chunk of each group, and says which chunk each node is in.
pub fn cut(
    nodes: &Nodes,
    sources: &Sources,
    groups: &[&Group],
    edited: &[Edited],
) -> (Vec<Chunk>, Vec<Option<usize>>) {
    let mut chunk_of = vec![None; nodes.list.len()];
    let mut chunks = Vec::new();
    for group in groups {
        for &node in &group.nodes {
            chunk_of[node] = Some(chunks.len());
        }
        let parts = removable(
            &sources.files[group.file],
            &nodes.model.symbols,
            &group.extent,
        );
        let extents = parts.into_iter().map(|part| Extent {
            file: group.file,
            range: edited[group.file].locate(part),
        });
        chunks.push(Chunk {
            extents: extents.collect(),
            needs: Vec::new(),
        });
    }
    (chunks, chunk_of)
}

/// Fills in what each chunk needs, and gives what the text outside them all does.
pub fn link(
    chunks: &mut Vec<Chunk>,
    chunk_of: &[Option<usize>],
    graph: &Graph,
    kept: &Kept,
    outside: &[usize],
) -> Vec<usize> {
    let mut contents = vec![Vec::new(); chunks.len()];
    let merged = |&vertex: &usize| graph.node_of(vertex).unwrap_or(vertex);
    let outside: Vec<usize> = outside.iter().map(merged).collect();
    let mut fixed = [&outside[..], &[graph.implicit(), graph.libraries()]].concat();
    for (node, chunk) in chunk_of
        .iter()
        .enumerate()
        .filter(|(node, _)| kept.is_present(*node))
    {
        chunk
            .map_or(&mut fixed, |chunk| &mut contents[chunk])
            .push(node);
    }
    let mut needs = Needs::new(graph, chunk_of);
    for (index, nodes) in contents.into_iter().enumerate() {
        chunks[index].needs = needs.of(nodes, chunks);
        chunks[index].needs.retain(|&other| other != index);
    }
    let mut always_needed = needs.of(fixed, chunks);
    always_needed.extend(outside.iter().filter_map(|&vertex| *chunk_of.get(vertex)?));
    always_needed.sort_unstable();
    always_needed.dedup();
    always_needed
}

/// Works out which chunks a set of nodes refers to directly.
struct Needs<'a> {
    graph: &'a Graph,
    chunk_of: &'a [Option<usize>],
    /// For each vertex, the last search that met it.
    met_by: Vec<usize>,
    search: usize,
    /// The chunk without text that stands for all the declarations of a name that has many.
    hubs: HashMap<usize, usize>,
}

impl<'a> Needs<'a> {
    fn new(graph: &'a Graph, chunk_of: &'a [Option<usize>]) -> Needs<'a> {
        Needs {
            graph,
            chunk_of,
            met_by: vec![0; graph.edges.len()],
            search: 0,
            hubs: HashMap::new(),
        }
    }

    fn of(&mut self, mut pending: Vec<usize>, chunks: &mut Vec<Chunk>) -> Vec<usize> {
        const MANY: usize = 16;
        self.search += 1;
        let mut needs = Vec::new();
        while let Some(vertex) = pending.pop() {
            let edges = &self.graph.edges[vertex];
            let is_crowded = |edges: &[usize]| {
                edges.len() > MANY
                    && self.graph.is_node(edges[0])
                    && self.graph.is_node(edges[edges.len() - 1])
            };
            if !self.graph.is_node(vertex) && is_crowded(edges) {
                needs.push(*self.hubs.entry(vertex).or_insert_with(|| {
                    chunks.push(Chunk {
                        extents: Vec::new(),
                        needs: edges
                            .iter()
                            .filter_map(|&node| self.chunk_of[node])
                            .collect(),
                    });
                    chunks.len() - 1
                }));
                continue;
            }
            for &next in edges {
                if self.graph.is_node(next) {
                    needs.extend(self.chunk_of[next]);
                } else if self.met_by[next] != self.search
                    && next < self.graph.implicit()
                    && !self.graph.edges[next].is_empty()
                {
                    self.met_by[next] = self.search;
                    pending.push(next);
                }
            }
        }
        needs.sort_unstable();
        needs.dedup();
        needs
    }
}
