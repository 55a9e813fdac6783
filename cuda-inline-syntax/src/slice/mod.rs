//! Decides what the compiler gets: what is blanked for good, what is cut down to a stand-in, what a
//! compile may leave out, and what is always there.

mod changes;
mod chunk;
mod dialect;
mod doubt;
mod edit;
mod error_path;
mod evidence;
mod frozen;
mod graph;
mod group;
mod includes;
mod keep;
mod leniency;
mod links;
mod mentions;
mod needs;
mod node;
mod pasting;
mod removal;
mod stand_in;
mod state;
mod unread;
mod vocabulary;

use std::collections::BTreeMap;
use std::ops::Range;

use changes::Changes;
use doubt::Doubts;
use edit::Edited;
use evidence::Evidence;
pub use graph::Graph;
use keep::Kept;
use node::{Nodes, Places};
use removal::Removal;

use crate::model::Model;
use crate::preprocess::Findings;
use crate::reading::Reading;
use crate::source::{SourceFile, Sources};
use crate::symbol::Symbol;
use crate::token::Offset;
use crate::{File, Position, Slicing};

pub struct Slices {
    pub files: Vec<File>,
    pub slicing: Slicing,
    pub host_extents: Vec<Range<Position>>,
    pub frozen_macros: BTreeMap<Symbol, Offset>,
    /// The macro calls that had to be cut and cannot be, each with the macro that prevents it.
    pub uncuttable: Vec<(Offset, Symbol)>,
    /// The calls that must be written out, in a file that is included twice with different results.
    pub shifting_calls: Vec<Offset>,
    pub graph: Graph,
    pub kept: Kept,
    /// By node.
    pub chunk_of: Vec<Option<usize>>,
    pub host_libraries: Vec<Option<Symbol>>,
    /// By vertex.
    pub reaches_mutable_state: Vec<bool>,
    pub reaches_function_address: Vec<bool>,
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
    let evidence = Evidence::new(&nodes, !findings.skipped_includes.is_empty());
    let doubts = Doubts::find(&nodes, &evidence);
    let mut graph = links::link(&nodes, &evidence, &doubts, sources, readings);
    pasting::link(&mut graph, &nodes, &doubts, sources, findings);

    let groups = group::groups(&nodes);
    let is_reachable = includes::reachable(sources, readings);
    let branches = unread::branches(sources, &is_reachable, findings);
    let mut outside = keep::trailer_uses(&nodes, &doubts, &graph);
    outside.extend(keep::branch_uses(&doubts, &graph, &groups, &branches));
    let kept = Kept::new(&nodes, &evidence, &doubts, &graph, &groups, &outside);
    graph.merge_heads(&kept.is_reached);

    let changes = Changes::new(
        &nodes,
        &evidence,
        &doubts,
        &kept,
        &groups,
        &findings.opaque_calls,
    );
    let mut removal = remove(&nodes, &changes, readings);
    let prelude = changes.has_stand_ins().then_some(stand_in::PRELUDE);
    let preamble = prelude.unwrap_or_default().to_owned()
        + &removal.place_calls(readings)
        + &includes::choose_by_target(sources, readings, &mut removal.edits);
    let edited = (removal.edits).apply(
        sources,
        &model.symbols,
        &is_reachable,
        &findings.device_marks,
    );

    let optional = Vec::from_iter(groups.iter().filter(|it| it.is_optional(&nodes, &kept)));
    let (mut chunks, chunk_of) = chunk::cut(&nodes, sources, &optional, &edited);
    let always_needed = chunk::link(&mut chunks, &chunk_of, &graph, &kept, &outside);
    let unread = branches.iter().map(|branch| branch.tokens);
    let unread = unread.chain(sources.definitions().filter(|_| !branches.is_empty()));
    let slicing = Slicing {
        preamble,
        dropped: changes.dropped(sources),
        chunks,
        always_needed,
        implied_headers: needs::headers(&nodes, &graph, &kept, &evidence.words, findings),
        variable_names: state::variable_names(&nodes, &kept, unread),
    };
    let guessed = unread::guessed_kernels(&branches, &model.symbols, sources);
    Slices {
        files: files(sources, edited, &guessed),
        slicing,
        host_extents: changes.host_extents(sources),
        frozen_macros: frozen::frozen_macros(&removal.calls, &model.stream, sources, findings),
        uncuttable: removal.unprintable(sources),
        shifting_calls: removal.shifting(&findings.opaque_calls),
        chunk_of,
        host_libraries: needs::host_libraries(&nodes),
        reaches_mutable_state: state::mutable_variables(&nodes, &graph, &kept),
        reaches_function_address: state::module_addresses(&nodes, &graph, &kept),
        uses_device_runtime: needs::device_runtime(&nodes, &graph, &kept),
        graph,
        kept,
        places: nodes.places,
    }
}

fn remove<'a>(nodes: &Nodes<'a>, changes: &Changes, readings: &[Reading]) -> Removal<'a> {
    let mut removal = Removal::new(nodes.model);
    let mut items = nodes.items.iter();
    for (number, reading) in readings.iter().enumerate() {
        let mut replacements = Vec::new();
        for &(item, node) in items.by_ref().take(reading.parsed.items.len()) {
            changes.of(item, node, &mut replacements);
        }
        replacements.sort_by_key(|change| change.span.start);
        removal.change(number, &replacements);
    }
    removal
}

fn files(sources: &Sources, edited: Vec<Edited>, guessed: &[(String, Position)]) -> Vec<File> {
    let files = sources.files.iter().zip(edited).enumerate();
    let file = |(index, (source, edited)): (usize, (&SourceFile, Edited))| File {
        path: source.path.clone(),
        name: edit::file_name(sources, index),
        original: source.text.clone(),
        text: edited.text,
        guessed_away: Vec::from_iter(guessed.iter().filter(|it| it.1.file == index).cloned()),
    };
    files.map(file).collect()
}
