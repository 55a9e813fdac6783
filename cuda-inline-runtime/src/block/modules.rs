//! Making a block's modules, from the binary or through the cache.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cuda_inline_compiler::block::{
    Embedded, Holdings, Subject, Symbols, dropped_notes, signature_seen,
};
use cuda_inline_compiler::{self as compiler, Arch, Artifact, Goal, Request, report};
use cuda_inline_model::block::{Block, Define, Entry, Plan};

use super::BlockState;
use crate::base::Cause;
use crate::base::error::from_compiler;
use crate::module::{Manifest, Module, Purpose};
use crate::{Error, Origin, Result};

impl BlockState {
    /// The module that holds the block's mutable variables.
    pub(crate) fn shared_module(&self, purpose: Purpose) -> Result<Arc<Module>> {
        self.numbered_module(&[], 0, purpose)
    }

    /// The embedded module that holds `entry`, or else the shared one.
    pub(super) fn module_known_at_build(
        &self,
        entry: &Entry,
        defines: &[Define],
        purpose: Purpose,
    ) -> Result<Arc<Module>> {
        let embedded = self.embedded_for(defines, purpose);
        let number = embedded.map_or(0, |it| it.module_of(self.description(), entry));
        self.numbered_module(defines, number, purpose)
    }

    fn numbered_module(
        &self,
        defines: &[Define],
        number: usize,
        purpose: Purpose,
    ) -> Result<Arc<Module>> {
        let make = || match self.embedded_for(defines, purpose) {
            Some(embedded) => self.open(embedded, number, purpose),
            None => self.fetch(self.description().plan_shared(), purpose),
        };
        // A module that will not run holds no state, and `compile` should report the cache.
        if !purpose.runs() {
            return make();
        }
        self.shared
            .get_or_try_make((purpose, defines.to_vec(), number), make)
            .cloned()
    }

    pub(super) fn embedded_for(
        &self,
        defines: &[Define],
        purpose: Purpose,
    ) -> Option<Embedded<'static>> {
        let Purpose { arch, driver, goal } = purpose;
        let fits = |embedded: &Embedded| {
            let runs = embedded.arch == arch || (arch.is_portable() && embedded.arch.runs_on(arch));
            let loads = driver.is_none_or(|driver| driver.major >= embedded.toolkit.major);
            runs && loads && goal == Goal::Cubin && embedded.defines == defines
        };
        let all = self.embedded.iter().filter_map(|it| Embedded::open(it));
        all.filter(fits)
            .max_by_key(|embedded| (embedded.arch.number(), !embedded.arch.is_portable()))
    }

    fn open(&self, embedded: Embedded<'_>, number: usize, purpose: Purpose) -> Result<Arc<Module>> {
        let block = self.description();
        let arch = embedded.arch;
        let (plan, artifact) = embedded
            .module(block, number)
            .expect("the macro encoded it");
        let (label, variant) = (&block.label, Define::label(&plan.defines));
        report::event(format_args!(
            "{label}{variant}: using the embedded cubin for {arch}"
        ));
        if compiler::dump_dir().is_some() {
            compiler::dump(&Request::of(block, &plan, arch), &artifact);
        }
        self.admit(artifact, Origin::Embedded, Duration::ZERO, plan, purpose)
    }

    pub(super) fn fetch(&self, plan: Plan, purpose: Purpose) -> Result<Arc<Module>> {
        let block = self.description();
        let arch = block.target(purpose.arch);
        let arch = arch.ok_or(Cause::OtherArch(&block.archs, purpose.arch))?;
        let began = Instant::now();
        match purpose.fetch(Request::of(block, &plan, arch)) {
            Ok((artifact, origin)) => self.admit(artifact, origin, began.elapsed(), plan, purpose),
            Err(error) => Err(explain(error, block, &plan, arch)),
        }
    }

    /// The module of this code, unless it would split what the block's kernels share.
    fn admit(
        &self,
        artifact: Artifact,
        origin: Origin,
        fetched_in: Duration,
        plan: Plan,
        purpose: Purpose,
    ) -> Result<Arc<Module>> {
        let block = self.description();
        if purpose.runs() {
            let holdings = Holdings::of(block, &plan, &artifact);
            self.holders.admit(purpose, &plan, holdings)?;
        }
        let manifest = Manifest {
            symbols: Symbols::of(block, &plan, &artifact),
            checks_bounds: block.checks_bounds,
            fetched_in,
            plan,
        };
        Ok(Arc::new(Module::new(artifact, origin, manifest)))
    }
}

/// Says so if the user's text compiled, and only our assertions about it failed.
fn explain(error: compiler::Error, block: &Block, plan: &Plan, arch: Arch) -> Error {
    let compiler::Error::Failed { diagnostics, .. } = &error else {
        return from_compiler(error);
    };
    let Some(first) = diagnostics.iter().find(|it| it.is_error()) else {
        return from_compiler(error);
    };
    let subject = Subject::of(plan, first);
    let cause = match plan.defines.is_empty() {
        true => "the compiler does not confirm the types that Rust was built with",
        false => "a `define` must not change the types that Rust was built with",
    };
    let mut lines = match subject {
        Some(_) => vec![format!("{cause}: {}", first.message)],
        None => [vec![error.to_string()], dropped_notes(block, first)].concat(),
    };
    if let Some(Subject::Entry(entry)) = subject {
        let expected = block.kernels[entry.kernel].signature(&entry.instance);
        lines.push(format!("Rust passes ({expected})"));
        let seen = signature_seen(block, plan, entry, arch);
        lines.extend(seen.map(|seen| format!("the compiler for {arch} sees ({seen})")));
    }
    let message = lines.join("\n  ");
    Error::Compile { message }
}
