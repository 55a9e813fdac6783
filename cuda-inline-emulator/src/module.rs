use std::collections::BTreeSet;
use std::sync::Arc;

use crate::error::{Error, ErrorKind};
use crate::launch::{Argument, Launch};
use crate::program::{Entry, MAX_BLOCK_THREADS, Program};
use crate::variables::Variables;
use crate::{decode, machine, syntax};

/// Decoded PTX, ready to run any number of times and from any number of threads.
pub struct Module {
    program: Program,
}

impl Module {
    /// Reads and decodes PTX.
    ///
    /// An unsupported instruction is no error here. It becomes one when a thread reaches it.
    pub fn parse(ptx: &str) -> Result<Module, Error> {
        Ok(Module {
            program: decode::program(syntax::parse(ptx)?),
        })
    }

    /// The lowered names of the kernels.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.program.entries.iter().map(|entry| entry.name.as_str())
    }

    /// What a kernel and the functions that it may call hold outside the supported subset, sorted.
    ///
    /// The list is empty for a name that is not among the [`entries`](Self::entries).
    pub fn unsupported(&self, entry: &str) -> Vec<String> {
        let mut pending = Vec::from_iter(self.entry(entry).map(|entry| entry.function));
        let mut seen = BTreeSet::new();
        let mut unsupported = BTreeSet::new();
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                let function = &self.program.functions[index];
                unsupported.extend(function.unsupported.iter().cloned());
                pending.extend(self.program.possible_callees(function));
            }
        }
        unsupported.into_iter().collect()
    }

    /// The largest block that a kernel may be launched with: its launch bounds, or else 1,024.
    pub fn max_threads(&self, entry: &str) -> u32 {
        self.entry(entry)
            .map_or(MAX_BLOCK_THREADS, |entry| entry.max_threads)
    }

    /// The module's variables with their initial values.
    pub fn variables(&self) -> Variables {
        Variables::new(Arc::clone(&self.program.variables))
    }

    /// Runs a kernel, with one argument for each of its parameters, up to its end or its first fault.
    ///
    /// After a fault, the arguments and variables hold what had been written until then.
    pub fn run(
        &self,
        launch: &Launch<'_>,
        arguments: &mut [Argument<'_>],
        variables: &mut Variables,
    ) -> Result<(), Error> {
        let invalid = |message| Error::new(ErrorKind::InvalidLaunch, message);
        let entry = self
            .entry(launch.entry)
            .ok_or_else(|| invalid(format!("the PTX has no kernel named `{}`", launch.entry)))?;
        if !Arc::ptr_eq(&variables.declared, &self.program.variables)
            && variables.declared != self.program.variables
        {
            return Err(invalid(
                "the variables are another module's: get them from this one".to_owned(),
            ));
        }
        launch.check(entry, arguments)?;
        machine::run(&self.program, entry, launch, arguments, variables)
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.program.entries.iter().find(|entry| entry.name == name)
    }
}

impl std::fmt::Debug for Module {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.entries()).finish()
    }
}
