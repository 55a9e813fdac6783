//! A whole block, compiled at build and stored in the binary.

use cuda_inline_model::block::{Block, Define, Entry, Kernel, Plan};
use cuda_inline_model::wire::Wire;

use crate::{Arch, Artifact, Version};

/// A group is cached as one, so its size must not depend on this machine's cores. These leave
/// enough groups to share out the work of heavy kernels.
const FEWEST_GROUPS: usize = 16;
const LARGEST_GROUP: usize = 16;

/// How many of `count` kernels to compile together, so that they share the compiler's start.
pub fn group_size(count: usize) -> usize {
    (count / FEWEST_GROUPS).clamp(1, LARGEST_GROUP)
}

/// Whether `kernel` would be compiled alone, and loses nothing by having company.
pub fn joins_groups(block: &Block, kernel: &Kernel) -> bool {
    // The device runtime would make the others relocatable, and a module has one fault record.
    !(block.is_shared(kernel) || kernel.reaches.device_runtime || block.checks_bounds)
}

/// All that is known of a block at build, compiled for one architecture: as one module, or as those
/// of [`Embedded::divide`].
#[derive(Clone, Debug)]
pub struct Embedded<'a> {
    /// What it was compiled for.
    pub arch: Arch,
    /// The toolkit that compiled it. A driver of an older major version cannot load it.
    pub toolkit: Version,
    /// Its variant's macros, sorted by name. A variant is one module.
    pub defines: Vec<Define>,
    /// Each artifact, led by its length.
    modules: &'a [u8],
    is_divided: bool,
}

impl<'a> Embedded<'a> {
    /// Modules that can be compiled side by side; one, for a small block. The first has the
    /// variables, and every kernel that must stay with them.
    pub fn divide(block: &Block) -> Vec<Plan> {
        let mut first = block.plan_whole();
        let joins = |entry: &Entry| joins_groups(block, &block.kernels[entry.kernel]);
        let size = group_size(first.entries.iter().filter(|it| joins(it)).count());
        let apart = Vec::from_iter(first.entries.extract_if(.., |it| size > 1 && joins(it)));
        let groups = apart
            .chunks(size)
            .map(|it| block.plan_apart(it.to_vec(), &[]));
        [first].into_iter().chain(groups).collect()
    }

    /// The bytes that [`Embedded::open`] reads.
    pub fn encode(
        arch: Arch,
        toolkit: Version,
        defines: &[Define],
        artifacts: &[Artifact],
    ) -> Vec<u8> {
        let mut bytes = Vec::new();
        arch.put(&mut bytes);
        (toolkit.major, toolkit.minor).put(&mut bytes);
        (defines.to_vec(), artifacts.len() > 1).put(&mut bytes);
        for artifact in artifacts {
            let mut module = Vec::new();
            artifact.put(&mut module);
            module.put(&mut bytes);
        }
        bytes
    }

    /// Reads the architecture, and leaves the rest until it is wanted.
    pub fn open(mut bytes: &'a [u8]) -> Option<Self> {
        let arch = Arch::take(&mut bytes)?;
        let (major, minor) = Wire::take(&mut bytes)?;
        let (defines, is_divided) = Wire::take(&mut bytes)?;
        Some(Embedded {
            arch,
            toolkit: Version::new(major, minor),
            defines,
            modules: bytes,
            is_divided,
        })
    }

    /// The number of the module that holds `entry`.
    pub fn module_of(&self, block: &Block, entry: &Entry) -> usize {
        let holds = |plan: &Plan| plan.entries.contains(entry);
        let found = self
            .is_divided
            .then(|| Self::divide(block).iter().position(holds));
        found.flatten().unwrap_or(0)
    }

    /// Reads one module.
    pub fn module(mut self, block: &Block, number: usize) -> Option<(Plan, Artifact)> {
        let mut next = || {
            let length = usize::take(&mut self.modules)?;
            self.modules.split_off(..length)
        };
        let artifact = Artifact::take(&mut std::iter::from_fn(&mut next).nth(number)?)?;
        let plan = match self.is_divided {
            true => Self::divide(block).into_iter().nth(number)?,
            false => block.plan_embedded(&self.defines),
        };
        Some((plan, artifact))
    }
}
