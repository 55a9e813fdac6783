//! One pass over a block, for the targets that see the same text.

use crate::parse::Parsed;
use crate::preprocess::ComputedInclude;
use crate::target::Targets;
use crate::token::Span;

/// The declarations that some targets see.
pub struct Reading {
    pub targets: Targets,
    pub parsed: Parsed,
    /// The input's `instances`, `types`, `exports` and then `mentions`.
    pub trailers: Vec<Span>,
    pub computed_includes: Vec<ComputedInclude>,
}

impl Reading {
    /// An `#if` condition that holds on just its targets.
    pub fn condition(&self) -> String {
        self.targets.guard().map_or("1".into(), |it| it.condition)
    }
}
