//! A `cuda!` block at run time: which module a kernel comes from.
//!
//! A kernel comes from an embedded module if one fits the GPU. Otherwise kernels that reach mutable
//! device state, deal in function addresses or link a library come from the block's one shared
//! module, and any other is compiled alone.

mod constants;
mod defines;
mod modules;
mod sharing;
mod variable;

use std::sync::{Arc, OnceLock};

use constants::Constants;
use cuda_inline_compiler::block::joins_groups;
use cuda_inline_compiler::{Cache, Request, Version};
use cuda_inline_model::Abi;
use cuda_inline_model::block::{Block, Define, Entry};
pub(crate) use defines::{Defines, Setting};
use sharing::Holders;
pub use variable::Variable;

use crate::base::{Cause, List};
use crate::module::{Module, Purpose};
use crate::{Compiled, Result};

/// The `static` that each block expands to.
pub struct BlockState {
    encoded: &'static [u8],
    embedded: &'static [&'static [u8]],
    pub(crate) source_hash: [u8; 32],
    description: OnceLock<Block>,
    /// For each GPU that has been run on, the shared module or the embedded ones, by variant and number.
    shared: List<(Purpose, Vec<Define>, usize), Arc<Module>>,
    holders: Holders,
    pub(crate) constants: Constants,
}

impl BlockState {
    /// Takes what the macro encoded.
    pub const fn new(
        encoded: &'static [u8],
        source_hash: [u8; 32],
        embedded: &'static [&'static [u8]],
    ) -> BlockState {
        assert!(
            embedded.is_empty() || Abi::IS_KNOWN,
            "kernels can be embedded only in a program for Linux or Windows, on x86-64 or Arm"
        );
        BlockState {
            encoded,
            embedded,
            source_hash,
            description: OnceLock::new(),
            shared: List::new(),
            holders: Holders::new(),
            constants: Constants::new(),
        }
    }

    pub(crate) fn description(&self) -> &Block {
        let decode = || Block::decode(self.encoded).expect("the macro encoded it");
        self.description.get_or_init(decode)
    }

    /// `entry` in the module that holds it.
    pub(crate) fn compiled(
        &self,
        entry: &Entry,
        defines: &[Define],
        purpose: Purpose,
    ) -> Result<Compiled> {
        let block = self.description();
        let kernel = &block.kernels[entry.kernel];
        defines::check(block, entry, defines)?;
        if let Some(gap) = &kernel.gap {
            return Err(Cause::Gap(gap).into());
        }
        let (entry, is_listed) = self.as_listed(entry);
        let is_known_at_build = is_listed && defines.is_empty();
        if kernel.reaches.mutable_state && !is_known_at_build {
            return Err(Cause::SplitVariable(None).into());
        }
        let find =
            |module: Arc<Module>| Some(Compiled::new(&module, module.symbol(&entry)?.clone()));
        let compiled_out = || Cause::CompiledOut(purpose.arch, &kernel.needs.guard).into();

        let is_shared = is_known_at_build && block.is_shared(kernel);
        if is_shared || self.embedded_by(&entry, defines, purpose).is_some() {
            let must_share = kernel.reaches.mutable_state || !block.libraries.is_empty();
            match self
                .module_known_at_build(&entry, defines, purpose)
                .map(find)
            {
                Ok(Some(found)) => return Ok(found),
                Ok(None) if kernel.reaches.mutable_state => return Err(compiled_out()),
                Err(error) if must_share => return Err(error),
                // An embedded module for an older GPU may lack what this one can have, and a
                // neighbour may not compile for it. `Holders` sees to it that nothing is split.
                Ok(None) | Err(_) => {}
            }
        }
        let alone = self.fetch(block.plan_apart(vec![entry.clone()], defines), purpose)?;
        find(alone).ok_or_else(compiled_out)
    }

    /// The toolkit that compiled `entry` into the binary, if one did.
    pub(crate) fn embedded_by(
        &self,
        entry: &Entry,
        defines: &[Define],
        purpose: Purpose,
    ) -> Option<Version> {
        let toolkit = self.embedded_for(defines, purpose)?.toolkit;
        let reaches = self.description().kernels[entry.kernel].reaches;
        let is_held = self.as_listed(entry).1 && (defines.is_empty() || reaches.allows_variants());
        is_held.then_some(toolkit)
    }

    /// `entry` as `#![instance]` spells it, and whether it is known at build.
    fn as_listed(&self, entry: &Entry) -> (Entry, bool) {
        let listed = self.description().kernels[entry.kernel].find_listed(&entry.instance);
        let entry = Entry {
            kernel: entry.kernel,
            instance: listed.unwrap_or(&entry.instance).clone(),
        };
        (entry, listed.is_some())
    }

    /// Whether `entry` would be compiled alone, and loses nothing by having company.
    pub(crate) fn can_group(&self, entry: &Entry, defines: &[Define], purpose: Purpose) -> bool {
        let block = self.description();
        joins_groups(block, &block.kernels[entry.kernel])
            && self.embedded_for(defines, purpose).is_none()
    }

    /// Whether the cache has a module for `entry` alone.
    pub(crate) fn is_cached(&self, entry: &Entry, defines: &Defines, purpose: Purpose) -> bool {
        let block = self.description();
        let plan = block.plan_apart(vec![self.as_listed(entry).0], defines);
        let has = |arch| Cache::from_env().has(&Request::of(block, &plan, arch), purpose.driver);
        block.target(purpose.arch).is_some_and(has)
    }

    /// One module for several entries, whose symbols are in their order.
    pub(crate) fn group_of(
        &self,
        entries: &[&Entry],
        defines: &Defines,
        purpose: Purpose,
    ) -> Result<Arc<Module>> {
        let block = self.description();
        entries
            .iter()
            .try_for_each(|entry| defines::check(block, entry, defines))?;
        let entries = entries.iter().map(|entry| self.as_listed(entry).0);
        self.fetch(block.plan_apart(entries.collect(), defines), purpose)
    }
}
