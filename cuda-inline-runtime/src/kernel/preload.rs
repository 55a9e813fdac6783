//! Compiling many kernels at once.
//!
//! NVRTC runs its front end, about half of a small compile, for one thread at a time. So threads
//! alone gain little, and many kernels of one block are also compiled in groups that share it.

use std::ptr;
use std::sync::Arc;

use cuda_inline_compiler::on_every_core;
use cuda_inline_model::block::Entry;
use cudarc::driver::CudaContext;

use super::{Definition, Kernel};
use crate::block::{BlockState, Defines};
use crate::module::Purpose;
use crate::{Compiled, Result};

/// A group is cached as one, so its size must not depend on this machine's cores. These leave
/// enough groups to share out the work of heavy kernels.
const FEWEST_GROUPS: usize = 8;
const LARGEST_GROUP: usize = 16;

/// Compiles and loads many kernels, on every core: `preload_all(&context, &[&a(), &b()])`.
///
/// Sixteen or more kernels from one block are compiled and cached in groups, unless the cache has
/// them already. A later run finds a group by making the same call, and not by launching one of
/// its kernels alone.
///
/// # Errors
///
/// The error of the first kernel that failed. The others are loaded all the same.
pub fn preload_all(context: &Arc<CudaContext>, kernels: &[&Kernel]) -> Result<()> {
    let purpose = Purpose::of(context)?;
    let is_loaded = |kernel: &Kernel| kernel.functions.get(&context.ordinal()).is_some();
    let groups = group(kernels.iter().copied().filter(|it| !is_loaded(it)), purpose);
    // A kernel that spoils its group, or is missing from it, fails alone below.
    on_every_core(&groups, |group| group.load(context, purpose));
    on_every_core(kernels, |kernel| kernel.preload(context))
        .into_iter()
        .collect()
}

/// Kernels that can be compiled together.
struct Group<'a> {
    block: &'static BlockState,
    defines: &'a Defines,
    members: Vec<(&'a Kernel, &'a Entry)>,
}

/// The groups of two or more.
fn group<'a>(kernels: impl Iterator<Item = &'a Kernel>, purpose: Purpose) -> Vec<Group<'a>> {
    let mut families: Vec<Group> = Vec::new();
    for kernel in kernels {
        let Definition::Block(block, entry, defines) = &kernel.definition else {
            continue;
        };
        if !block.can_group(entry, purpose) {
            continue;
        }
        let is_kin = |family: &&mut Group| {
            ptr::eq(family.block, *block) && family.defines[..] == defines[..]
        };
        match families.iter_mut().find(is_kin) {
            Some(family) => family.members.push((kernel, entry)),
            None => families.push(Group {
                block,
                defines,
                members: vec![(kernel, entry)],
            }),
        }
    }
    families.iter().flat_map(Group::split).collect()
}

impl Group<'_> {
    fn split(&self) -> impl Iterator<Item = Self> {
        let size = (self.members.len() / FEWEST_GROUPS).clamp(1, LARGEST_GROUP);
        let parts = self.members.chunks(size).filter(|it| it.len() > 1);
        parts.map(|members| Group {
            members: members.to_vec(),
            ..*self
        })
    }

    fn load(&self, context: &Arc<CudaContext>, purpose: Purpose) -> Result<()> {
        let entries: Vec<_> = self.members.iter().map(|(_, entry)| *entry).collect();
        // So that a cache filled one kernel at a time, with `compile`, is not passed over.
        let is_cached = |entry: &&Entry| self.block.is_cached(entry, self.defines, purpose);
        if entries.iter().all(is_cached) {
            return Ok(());
        }
        let module = self.block.group_of(&entries, self.defines, purpose)?;
        for ((kernel, _), symbol) in self.members.iter().zip(&module.manifest.symbols.entries) {
            if let Some(symbol) = symbol {
                kernel.load(context, |_| Ok(Compiled::new(&module, symbol.clone())))?;
            }
        }
        Ok(())
    }
}
