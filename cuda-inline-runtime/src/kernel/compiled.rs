//! The result of compiling a kernel.

use std::fmt;
use std::sync::Arc;

use crate::Resources;
use crate::module::Module;

/// A kernel compiled for one architecture, from [`Kernel::compile`](crate::Kernel::compile).
#[derive(Clone)]
pub struct Compiled {
    pub(super) module: Arc<Module>,
    pub(super) lowered: String,
}

/// Where a [`Compiled`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Origin {
    /// NVRTC compiled it just now.
    Compiler,
    /// The disk cache had it.
    Disk,
    /// The binary holds it.
    Embedded,
}

impl Compiled {
    /// The machine code, as an ELF file. It may hold other kernels of the block too.
    pub fn cubin(&self) -> &[u8] {
        &self.module.artifact.cubin
    }

    /// The PTX from which the machine code was made.
    pub fn ptx(&self) -> &str {
        &self.module.artifact.ptx
    }

    /// The kernel's symbol in the cubin and the PTX.
    pub fn lowered_name(&self) -> &str {
        &self.lowered
    }

    /// Where it came from.
    pub fn origin(&self) -> Origin {
        self.module.origin
    }

    /// The registers and memory that the kernel uses.
    pub fn resources(&self) -> Resources {
        self.module
            .artifact
            .resources(&self.lowered)
            .unwrap_or_default()
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Compiled")
            .field("lowered_name", &self.lowered)
            .field("origin", &self.origin())
            .field("cubin_bytes", &self.cubin().len())
            .finish_non_exhaustive()
    }
}
