//! What goes into one module.

use super::{Block, Instance, Kernel};
use crate::wire_structs;

wire_structs! {
    /// A macro that is set at run time.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Define {
        /// Its name.
        pub name: String,
        /// Its value, in C++.
        pub value: String,
    }
}

impl Define {
    /// What follows the name of a variant, as in `[M=8, N=4]`; nothing if there are no macros.
    pub fn label(defines: &[Define]) -> String {
        let pairs = Vec::from_iter(defines.iter().map(|it| format!("{}={}", it.name, it.value)));
        match pairs.is_empty() {
            true => String::new(),
            false => format!("[{}]", pairs.join(", ")),
        }
    }
}

/// A kernel, or one instance of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// An index into [`Block::kernels`].
    pub kernel: usize,
    /// Its template arguments.
    pub instance: Instance,
}

/// The contents of one module.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    /// Its kernels.
    pub entries: Vec<Entry>,
    /// Indexes into [`Block::variables`].
    pub variables: Vec<usize>,
    /// Values for [`Macros::tunable`](super::Macros::tunable).
    pub defines: Vec<Define>,
    /// The byte from which to keep all of the root text, so that what no entry needs is checked too.
    /// An included file may hold kernels that lean on host headers, and those must not spoil the rest.
    pub keeps_root_from: Option<usize>,
    /// Whether it is only to check the text. The line marks are then left out, so that an edit to
    /// the Rust above the block is still a cache hit.
    pub is_check: bool,
}

impl Block {
    /// A module for kernels that share no state.
    pub fn plan_apart(&self, entries: Vec<Entry>, defines: &[Define]) -> Plan {
        let variables = 0..self.variables.len();
        Plan {
            entries,
            defines: defines.to_vec(),
            variables: variables
                .filter(|&it| self.variables[it].is_replicated)
                .collect(),
            ..Plan::default()
        }
    }

    /// The module that holds every variable, and the kernels that share state.
    pub fn plan_shared(&self) -> Plan {
        let mut plan = self.plan_whole();
        plan.entries
            .retain(|entry| self.is_shared(&self.kernels[entry.kernel]));
        plan
    }

    /// A module with everything that is known at build.
    pub fn plan_whole(&self) -> Plan {
        let entries = self.kernels.iter().enumerate().flat_map(|(kernel, it)| {
            it.listed
                .iter()
                .cloned()
                .map(move |instance| Entry { kernel, instance })
        });
        Plan {
            entries: entries.collect(),
            variables: (0..self.variables.len()).collect(),
            ..Plan::default()
        }
    }

    /// The module that is embedded for these macros. A variant leaves out the kernels that would
    /// share something with another.
    pub fn plan_embedded(&self, defines: &[Define]) -> Plan {
        let mut whole = self.plan_whole();
        if defines.is_empty() {
            return whole;
        }
        (whole.entries).retain(|entry| self.kernels[entry.kernel].reaches.allows_variants());
        self.plan_apart(whole.entries, defines)
    }

    /// The kernel of each of the plan's entries.
    pub fn kernels_of(&self, plan: &Plan) -> impl Iterator<Item = &Kernel> {
        plan.entries.iter().map(|entry| &self.kernels[entry.kernel])
    }
}
