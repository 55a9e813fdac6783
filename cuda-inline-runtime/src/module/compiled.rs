//! The result of compiling a kernel.

use std::fmt;
use std::sync::Arc;

use cuda_inline_compiler::block::Symbol;

use super::{Module, Origin};
use crate::Resources;

/// A kernel compiled for one architecture, from [`Kernel::compile`](crate::Kernel::compile).
///
/// ```
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// # fn main() -> cuda_inline::Result<()> {
/// let compiled = clear().compile("sm_90")?;
/// assert!(compiled.ptx().contains("st.global"));
/// println!("{} bytes of machine code", compiled.cubin().len());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Compiled {
    pub(crate) module: Arc<Module>,
    pub(crate) symbol: Symbol,
}

impl Compiled {
    pub(crate) fn new(module: &Arc<Module>, symbol: Symbol) -> Compiled {
        let module = Arc::clone(module);
        Compiled { module, symbol }
    }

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
        &self.symbol.lowered
    }

    /// Where it came from.
    pub fn origin(&self) -> Origin {
        self.module.origin
    }

    /// The registers and memory that the kernel uses.
    pub fn resources(&self) -> Resources {
        let resources = self.module.artifact.resources(self.lowered_name());
        resources.unwrap_or_default()
    }
}

impl fmt::Debug for Compiled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Compiled")
            .field("lowered_name", &self.symbol.lowered)
            .field("origin", &self.origin())
            .field("cubin_bytes", &self.cubin().len())
            .finish_non_exhaustive()
    }
}
