//! What every kernel handle can do besides launching.

mod condition;
mod config;
mod declared;
mod function;
mod occupancy;
mod preload;
pub mod program;
mod unusable;

use std::fmt;
use std::sync::Arc;

pub use condition::{Checked, CheckedShift, Conditions};
use cuda_inline_compiler::{Arch, Goal};
use cuda_inline_model::block::{Define, Entry};
use cudarc::driver::CudaContext;
use cudarc::driver::sys::CUfunction;
pub use declared::{Declared, TemplateArguments};
use function::Function;
pub use occupancy::Occupancy;
pub use preload::preload_all;
use program::ProgramState;
pub use unusable::Unusable;

use crate::base::device::{is_virtual, stand_in};
use crate::base::error::from_compiler;
use crate::base::{List, driver};
use crate::block::{BlockState, Defines, Setting};
use crate::module::Purpose;
use crate::{Compiled, Dims, Error, Result};

/// A kernel without its parameter types.
///
/// Every handle dereferences to this, so these methods can be called on `saxpy()` itself. The
/// handle adds the typed ones: `launch`, `define` and `emulate`.
///
/// ```no_run
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// # fn main() -> cuda_inline::Result<()> {
/// let context = cuda_inline::context(0)?;
/// clear().preload(&context)?;
/// println!("{} allows {} threads", clear().name(), clear().max_threads(&context)?);
/// # Ok(()) }
/// ```
pub struct Kernel {
    pub(crate) definition: Definition,
    /// By device ordinal.
    functions: List<usize, Function>,
    /// By one further `define`.
    variants: List<Setting, Kernel>,
    /// Whether `define` made it.
    is_variant: bool,
    #[cfg(feature = "emulator")]
    pub(crate) emulated: List<(), Compiled>,
}

/// Where a kernel's C++ is.
pub(crate) enum Definition {
    Block(&'static BlockState, Entry, Defines),
    /// With the kernel's name.
    Program(Arc<ProgramState>, String),
}

impl Kernel {
    pub(crate) fn new(definition: Definition) -> Kernel {
        Kernel {
            definition,
            functions: List::new(),
            variants: List::new(),
            is_variant: false,
            #[cfg(feature = "emulator")]
            emulated: List::new(),
        }
    }

    /// Its C++ name, with any template arguments, and then any macros from `define`:
    /// `gemm<float>[TILE=16]`.
    pub fn name(&self) -> String {
        match &self.definition {
            Definition::Block(block, entry, defines) => {
                block.description().kernels[entry.kernel].display(&entry.instance)
                    + &Define::label(defines)
            }
            Definition::Program(_, name) => name.clone(),
        }
    }

    /// The SHA-256 of its block or program, with the local headers, flags, `#![arch]` and linked
    /// files. It is the same in any checkout folder and after rustfmt, and for every template
    /// instance and `define`.
    pub fn source_hash(&self) -> [u8; 32] {
        match &self.definition {
            Definition::Block(block, ..) => block.source_hash,
            Definition::Program(program, _) => program.text.hash(),
        }
    }

    /// Compiles it for an architecture such as `"sm_90"`, through the cache. This needs no GPU.
    pub fn compile(&self, arch: &str) -> Result<Compiled> {
        let arch = arch.parse::<Arch>().map_err(|it| from_compiler(it.into()));
        let compiled = arch.and_then(|it| self.compiled(Purpose::without_gpu(it, Goal::Cubin)));
        compiled.map_err(|error| self.name_in(error))
    }

    /// Compiles and loads it now, rather than at its first launch. See also [`preload_all`].
    pub fn preload(&self, context: &Arc<CudaContext>) -> Result<()> {
        self.raw_function(context).map(drop)
    }

    /// The most threads that a block of it can have, given its registers and launch bounds.
    pub fn max_threads(&self, context: &Arc<CudaContext>) -> Result<u32> {
        self.with_function(context, |function| Ok(function.demands.max_threads))
    }

    /// How many blocks of `threads` the GPU can run at once, if each has `shared_bytes` of dynamic
    /// shared memory, or what `#![shared_bytes]` says if that is more.
    pub fn occupancy(
        &self,
        context: &Arc<CudaContext>,
        threads: impl Dims,
        shared_bytes: usize,
    ) -> Result<Occupancy> {
        self.with_function(context, |function| {
            let block = function.demands.check_block(threads.xyz())?;
            let shared_bytes = shared_bytes.max(function.demands.shared_bytes);
            function.occupancy(block, function.demands.cluster, shared_bytes, context)
        })
    }

    /// The driver's handle, for a call that this crate does not cover. It is valid in `context`
    /// for as long as that and the kernel are alive.
    pub fn raw_function(&self, context: &Arc<CudaContext>) -> Result<CUfunction> {
        self.with_function(context, Function::in_current_context)
    }

    fn with_function<T>(
        &self,
        context: &Arc<CudaContext>,
        work: impl FnOnce(&Function) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.function(context).and_then(work);
        outcome.map_err(|error| self.name_in(error))
    }

    /// The kernel with one more macro or template argument set.
    #[doc(hidden)]
    #[inline]
    pub fn variant(&'static self, name: &str, value: &impl fmt::Display) -> &'static Kernel {
        let known = Setting::find_plain(name, value, &self.variants);
        known.unwrap_or_else(|| self.variant_with(Setting::new(name, value)))
    }

    fn variant_with(&'static self, setting: Setting) -> &'static Kernel {
        let Definition::Block(block, entry, defines) = &self.definition else {
            unreachable!("only generated handles have `define`")
        };
        self.variants.get_or_make(setting.clone(), || {
            let definition = match setting.as_argument(block.description(), entry) {
                Some(entry) => Definition::Block(block, entry, defines.clone()),
                None => Definition::Block(block, entry.clone(), defines.with(setting)),
            };
            Kernel {
                is_variant: true,
                ..Kernel::new(definition)
            }
        })
    }

    #[inline]
    pub(crate) fn loaded(&self, context: &CudaContext) -> Option<&Function> {
        self.functions.get(&context.ordinal())
    }

    /// Makes `context` current, and the kernel ready to run in it.
    #[inline]
    pub(crate) fn function(&self, context: &Arc<CudaContext>) -> Result<&Function> {
        let function = self.load(context, |purpose| self.compiled(purpose))?;
        if !function.module.manifest.plan.variables.is_empty()
            && let Definition::Block(block, ..) = self.definition
        {
            block.constants.replicate(&function.module, context)?;
        }
        Ok(function)
    }

    /// Makes `context` current, and loads what `compile` gives unless the kernel is loaded already.
    #[inline]
    fn load(
        &self,
        context: &Arc<CudaContext>,
        compile: impl FnOnce(Purpose) -> Result<Compiled>,
    ) -> Result<&Function> {
        driver::make_current(context)?;
        self.functions.get_or_try_make(context.ordinal(), || {
            let compiled = compile(Purpose::of(context)?)?;
            driver::outside_capture(|| {
                // First, since its registers decide how many threads the virtual GPU allows.
                if is_virtual() {
                    let handle = compiled.module.loaded()?.kernel(compiled.lowered_name())?;
                    let registers = compiled.resources().registers;
                    stand_in::describe(handle, self.name(), self.parameters(), registers);
                }
                Function::load(&compiled, context)
            })
        })
    }

    /// The names of its parameters, if they are known. A slice of a `#[kernel]` is two.
    pub(crate) fn parameters(&self) -> Vec<String> {
        let Definition::Block(block, entry, _) = &self.definition else {
            return Vec::new();
        };
        let declared = &block.description().kernels[entry.kernel].parameters;
        declared.iter().map(|it| it.name.clone()).collect()
    }

    pub(crate) fn compiled(&self, purpose: Purpose) -> Result<Compiled> {
        match &self.definition {
            Definition::Block(block, entry, defines) => {
                defines.compile(|defines| block.compiled(entry, defines, purpose))
            }
            Definition::Program(program, name) => Ok(program.find(name, purpose)?.compiled),
        }
    }

    /// Says that the error is about this kernel.
    #[cold]
    pub(crate) fn name_in(&self, error: Error) -> Error {
        error.about(format_args!("kernel `{}`", self.name()))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
