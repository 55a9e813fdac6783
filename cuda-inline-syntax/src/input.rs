//! What the front end is asked to read.

use std::ops::Range;
use std::path::PathBuf;

use cuda_inline_model::{Arch, Dialect};

/// One block of CUDA C++ and the settings that change how it reads.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// The root text: what stands in the Rust file.
    pub text: String,
    /// Where the root text's quoted includes are looked up, in order, before `include_dirs`.
    pub root_dirs: Vec<PathBuf>,
    /// In place of `root_dirs`, the folders for these lines of the root text, which are another block's.
    pub borrowed_dirs: Vec<(Range<usize>, Vec<PathBuf>)>,
    /// The `-I` folders.
    pub include_dirs: Vec<PathBuf>,
    /// The platform, and what the flags ask for.
    pub dialect: Dialect,
    /// The architectures that the block is for; empty means any.
    pub archs: Vec<Arch>,
    /// Kernel instances to resolve, such as `reduce<float, 256>` or `ns::step<float>(float4*,
    /// int)`.
    pub instances: Vec<String>,
    /// Types to resolve, such as `Pair<float>`.
    pub types: Vec<String>,
    /// Constants to work out, such as `ns::THREADS`.
    pub exports: Vec<String>,
    /// The constants that come from Rust, which no directive may test or define.
    pub imported_constants: Vec<String>,
    /// Expressions that will be compiled after the text, so that what they name must be kept.
    pub mentions: Vec<String>,
    /// Whether it is linked with other units, which may use its explicit instantiations.
    pub is_linked: bool,
}
