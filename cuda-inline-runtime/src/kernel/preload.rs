//! Compiling many kernels at once.
//!
//! Each thread here has a worker process compile for it. Half of a small compile is NVRTC's own
//! start, so many kernels of one block are also compiled in groups that share it.

use std::ptr;
use std::sync::Arc;

use cuda_inline_compiler::block::group_size;
use cuda_inline_compiler::on_every_core;
use cuda_inline_model::block::Entry;
use cudarc::driver::CudaContext;

use super::{Definition, Kernel};
use crate::block::{BlockState, Defines};
use crate::module::Purpose;
use crate::{Compiled, Result};

/// Compiles and loads many kernels, on every core, so that no launch has to wait for a compile.
///
/// ```no_run
/// cuda_inline::cuda! {
///     __global__ void clear(float* x) { x[threadIdx.x] = 0; }
///     __global__ void twice(float* x) { x[threadIdx.x] *= 2; }
/// }
///
/// fn main() -> cuda_inline::Result<()> {
///     cuda_inline::preload_all(&cuda_inline::context(0)?, &[&clear(), &twice()])
/// }
/// ```
///
/// Thirty-two or more kernels from one block are compiled and cached in groups, unless the cache has
/// them already. A later run finds a group by making the same call, and not by launching one of
/// its kernels alone.
///
/// # Errors
///
/// The error of the first kernel that failed. The others are loaded all the same.
pub fn preload_all(context: &Arc<CudaContext>, kernels: &[&Kernel]) -> Result<()> {
    let purpose = Purpose::of(context)?;
    let groups = group(kernels, context, purpose);
    let mut is_alone = vec![true; kernels.len()];
    for place in groups.iter().flat_map(Group::places) {
        is_alone[place] = false;
    }
    let alone = (0..kernels.len()).filter(|&place| is_alone[place]);
    let together = groups.iter().map(|it| (Some(it), it.places().collect()));
    let tasks = Vec::from_iter(together.chain(alone.map(|place| (None, vec![place]))));
    let failures = on_every_core(&tasks, |(group, places)| {
        // A kernel that spoils its group, or is missing from it, fails alone.
        let _ = group.map(|it| it.load(context, purpose));
        let failure = |&place: &usize| Some((place, kernels[place].preload(context).err()?));
        Vec::from_iter(places.iter().filter_map(failure))
    });
    let first = failures.into_iter().flatten().min_by_key(|it| it.0);
    first.map_or(Ok(()), |(_, error)| Err(error))
}

/// Kernels that can be compiled together.
struct Group<'a> {
    block: &'static BlockState,
    defines: &'a Defines,
    members: Vec<Member<'a>>,
}

#[derive(Clone, Copy)]
struct Member<'a> {
    /// Its index in the caller's list.
    place: usize,
    kernel: &'a Kernel,
    entry: &'a Entry,
}

/// The groups of two or more.
fn group<'a>(kernels: &[&'a Kernel], context: &CudaContext, purpose: Purpose) -> Vec<Group<'a>> {
    let mut families: Vec<Group> = Vec::new();
    for (place, kernel) in kernels.iter().enumerate() {
        let Definition::Block(block, entry, defines) = &kernel.definition else {
            continue;
        };
        let is_loaded = kernel.functions.get(&context.ordinal()).is_some();
        if is_loaded || !block.can_group(entry, defines, purpose) {
            continue;
        }
        let member = Member {
            place,
            kernel,
            entry,
        };
        let is_kin = |family: &&mut Group| {
            ptr::eq(family.block, *block) && family.defines[..] == defines[..]
        };
        match families.iter_mut().find(is_kin) {
            Some(family) => family.members.push(member),
            None => families.push(Group {
                block,
                defines,
                members: vec![member],
            }),
        }
    }
    families.iter().flat_map(Group::split).collect()
}

impl Group<'_> {
    fn places(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|it| it.place)
    }

    fn split(&self) -> impl Iterator<Item = Self> {
        let size = group_size(self.members.len());
        let parts = self.members.chunks(size).filter(|it| it.len() > 1);
        parts.map(|members| Group {
            members: members.to_vec(),
            ..*self
        })
    }

    fn load(&self, context: &Arc<CudaContext>, purpose: Purpose) -> Result<()> {
        let entries: Vec<_> = self.members.iter().map(|it| it.entry).collect();
        // So that a cache filled one kernel at a time, with `compile`, is not passed over.
        let is_cached = |entry: &&Entry| self.block.is_cached(entry, self.defines, purpose);
        if entries.iter().all(is_cached) {
            return Ok(());
        }
        let module = self.block.group_of(&entries, self.defines, purpose)?;
        for (Member { kernel, .. }, symbol) in
            self.members.iter().zip(&module.manifest.symbols.entries)
        {
            if let Some(symbol) = symbol {
                kernel.load(context, |_| Ok(Compiled::new(&module, symbol.clone())))?;
            }
        }
        Ok(())
    }
}
