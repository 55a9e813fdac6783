//! A `cuda!` block as the macro leaves it in a binary: all that is needed to compile its kernels.

mod claim;
mod kernel;
mod plan;
mod text;

pub use claim::{Claim, EnumeratorClaim, FieldClaim};
pub use kernel::{Instance, Kernel, Needs, Parameter, Reach, Variable};
pub use plan::{Define, Entry, Plan};
pub use text::{
    Chunk, Dropped, Extent, File, LineMark, Macros, Mention, Position, ROOT_NAME, Slicing,
};

use crate::wire::Wire;
use crate::{Arch, wire_structs};

/// The variable by which `cargo cuda-inline` tells the macros where to write a copy of each block.
pub const EXPORT_DIR: &str = "CUDA_INLINE_EXPORT_DIR";

/// The extension of such a copy.
pub const EXPORT_EXTENSION: &str = "block";

wire_structs! {
    /// Everything that is needed to compile any kernel of a block.
    #[derive(Clone, Debug, Default)]
    pub struct Block {
        /// The Rust file that holds the block, as rustc names it.
        pub label: String,
        /// The root text, then the local files that it includes.
        pub files: Vec<File>,
        /// How the reader cut those.
        pub slicing: Slicing,
        /// What `define` may set.
        pub macros: Macros,
        /// C++ of our own that a `#[kernel]`'s text relies on.
        pub support: String,
        /// Whether `support` checks slice indexes, so that a launch must look for a fault.
        pub checks_bounds: bool,
        /// NVRTC flags.
        pub flags: Vec<String>,
        /// The architectures that the block is for; empty means any.
        pub archs: Vec<Arch>,
        /// What `#![link]` names.
        pub libraries: Vec<LinkedFile>,
        /// The kernels that have a Rust function.
        pub kernels: Vec<Kernel>,
        /// The variables that Rust can read or write.
        pub variables: Vec<Variable>,
        /// What the Rust side assumes about the types that cross over.
        pub claims: Vec<Claim>,
        /// `static_assert`s that each constant has the value of Rust's copy.
        pub constant_assertions: String,
        /// The [spelling](crate::shared) of each Rust type that it imports, with the one that it uses.
        pub imported_types: Vec<(String, String)>,
    }

    /// Device code to link: PTX, a cubin, a fatbin, an object, an archive or LTO-IR.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct LinkedFile {
        /// The file's name, for messages.
        pub name: String,
        /// The file's content.
        pub bytes: Vec<u8>,
    }
}

impl Block {
    /// The bytes that [`Block::decode`] reads. They pass between crates of one exact version, so
    /// they need no format version.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.put(&mut bytes);
        bytes
    }

    /// Reads what [`Block::encode`] wrote.
    pub fn decode(mut bytes: &[u8]) -> Option<Block> {
        Block::take(&mut bytes).filter(|_| bytes.is_empty())
    }

    /// Whether the listed instances of `kernel` live in the shared module. A linked library may
    /// hold variables that we cannot see, and each module would get a copy of those.
    pub fn is_shared(&self, kernel: &Kernel) -> bool {
        kernel.reaches.mutable_state
            || kernel.reaches.function_address
            || !self.libraries.is_empty()
    }

    /// As [`Block::arch_for`], but a target with a suffix is taken as it is.
    pub fn target(&self, wanted: Arch) -> Option<Arch> {
        if wanted.is_portable() {
            self.arch_for(wanted)
        } else {
            Some(wanted)
        }
    }

    /// The architecture to compile for so that the result runs on `device`, or `None` if the
    /// block is not meant for that GPU.
    pub fn arch_for(&self, device: Arch) -> Option<Arch> {
        let special = self
            .archs
            .iter()
            .copied()
            .filter(|arch| !arch.is_portable());
        let is_new_enough = |arch: &Arch| arch.is_portable() && arch.number() <= device.number();
        let suits = self.archs.is_empty() || self.archs.iter().any(is_new_enough);
        special
            .filter(|arch| arch.runs_on(device))
            .max_by_key(|arch| (arch.number(), arch.is_specific()))
            .or(suits.then_some(device))
    }
}
