//! Decides what the compiler gets: what is blanked for good, what a compile may leave out, and
//! what is always there.

mod chunk;
mod dialect;
mod edit;
mod graph;
mod host;
mod keep;
mod mentions;
mod needs;
mod node;
mod pasting;
mod removal;

use std::collections::BTreeSet;

pub use graph::Graph;
use node::{Nodes, Places};

use crate::model::Model;
use crate::preprocess::Findings;
use crate::read::Reading;
use crate::source::Sources;
use crate::symbol::Symbol;
use crate::{Chunk, File};

pub struct Slices {
    pub files: Vec<File>,
    pub chunks: Vec<Chunk>,
    pub always_needed: Vec<usize>,
    pub implied_headers: BTreeSet<&'static str>,
    pub graph: Graph,
    /// By node.
    pub chunk_of: Vec<Option<usize>>,
    pub host_libraries: Vec<Option<Symbol>>,
    /// By vertex.
    pub is_kept: Vec<bool>,
    pub reaches_mutable_state: Vec<bool>,
    pub uses_device_runtime: Vec<bool>,
    places: Places,
}

impl Slices {
    /// The node of the declaration at namespace scope that holds the token at `at`.
    pub fn node_at(&self, at: usize) -> Option<usize> {
        self.places.node_at(at)
    }
}

pub fn slice(
    model: &Model,
    sources: &Sources,
    findings: &Findings,
    readings: &[Reading],
) -> Slices {
    let nodes = Nodes::new(model, sources, readings);
    let host = host::find(&nodes, !findings.skipped_includes.is_empty());
    let mut graph = Graph::new(&nodes, &host, sources);
    graph.link_kernels(&nodes, readings);
    pasting::link(&mut graph, &nodes, &host, sources, findings);

    let groups = chunk::groups(&nodes);
    let outside = keep::outside_uses(&nodes, &host, &graph, sources, findings, &groups, readings);
    let is_kept = keep::kept(&nodes, &host, &graph, &groups, &outside);
    let edited = removal::edits(&nodes, &groups, &is_kept).apply(
        sources,
        &model.symbols,
        &findings.device_marks,
    );

    let optional: Vec<_> = groups
        .iter()
        .filter(|group| group.is_optional(&nodes, &is_kept))
        .collect();
    let (mut chunks, chunk_of) = chunk::cut(&nodes, sources, &optional, &edited);
    let always_needed = chunk::link(&mut chunks, &chunk_of, &graph, &is_kept, &outside);

    let files =
        (sources.files.iter().zip(edited).enumerate()).map(|(index, (source, edited))| File {
            path: source.path.clone(),
            name: edit::file_name(sources, index),
            original: source.text.clone(),
            text: edited.text,
        });
    Slices {
        files: files.collect(),
        chunks,
        always_needed,
        chunk_of,
        host_libraries: needs::host_libraries(&nodes),
        implied_headers: needs::headers(&nodes, &graph, &is_kept, findings),
        reaches_mutable_state: needs::mutable_state(&nodes, &graph, readings),
        uses_device_runtime: needs::device_runtime(&nodes, &graph),
        graph,
        is_kept,
        places: nodes.places,
    }
}
