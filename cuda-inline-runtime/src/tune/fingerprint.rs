//! What tells whether a stored result is about today's kernels.

use std::collections::BTreeSet;
use std::ops::Deref;

use cuda_inline_compiler::{Toolkit, hex, sha256};
use cudarc::driver::CudaContext;

use crate::kernel::{Definition, Kernel};
use crate::module::Purpose;

/// One kernel, known without compiling it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fingerprint {
    /// The version that compiles it, or that compiled it into the binary.
    pub toolkit: String,
    /// Of its name and its source.
    pub hash: String,
}

impl Fingerprint {
    pub fn of(kernel: &Kernel, context: &CudaContext) -> Fingerprint {
        Fingerprint {
            toolkit: toolkit(kernel, context).unwrap_or_else(|| NONE.to_owned()),
            hash: short_hash(&[kernel.name().as_bytes(), &source(kernel)]),
        }
    }

    /// For a candidate that launches nothing of ours.
    pub fn of_nothing() -> Fingerprint {
        let (toolkit, hash) = (NONE.to_owned(), NONE.to_owned());
        Fingerprint { toolkit, hash }
    }
}

pub(super) const NONE: &str = "-";

fn toolkit(kernel: &Kernel, context: &CudaContext) -> Option<String> {
    let purpose = Purpose::of(context).ok()?;
    let embedded = match &kernel.definition {
        Definition::Block(block, entry, defines) => block.embedded_by(entry, defines, purpose),
        Definition::Program(..) => None,
    };
    let chosen = || {
        Some(
            Toolkit::choose(purpose.arch, purpose.driver)
                .ok()?
                .version(),
        )
    };
    Some(format!("CUDA {}", embedded.or_else(chosen)?))
}

/// Bounds checks are no part of the source's hash, but change which candidate is fastest.
fn source(kernel: &Kernel) -> [u8; 32] {
    let checks_bounds = match &kernel.definition {
        Definition::Block(block, ..) => block.description().checks_bounds,
        Definition::Program(..) => false,
    };
    sha256(&[&kernel.source_hash(), &[checks_bounds.into()]])
}

pub(super) fn of_all(kernels: &[impl Deref<Target = Kernel>]) -> String {
    let hash = |kernel: &Kernel| sha256(&[kernel.name().as_bytes(), &source(kernel)]);
    let hashes = BTreeSet::from_iter(kernels.iter().map(|it| hash(it)));
    short_hash(&Vec::from_iter(hashes.iter().map(|it| &it[..])))
}

/// Whether an edit to one of them could leave another as it is.
pub(super) fn have_several_sources(kernels: &[impl Deref<Target = Kernel>]) -> bool {
    kernels
        .windows(2)
        .any(|pair| source(&pair[0]) != source(&pair[1]))
}

pub(super) fn short_hash(parts: &[&[u8]]) -> String {
    hex(&sha256(parts)[..6])
}
