//! One compiled module, and where it comes from.

pub mod bounds;
mod compiled;
mod loaded;

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

pub use compiled::Compiled;
use cuda_inline_compiler::block::{Symbol, Symbols};
use cuda_inline_compiler::{
    self as compiler, Arch, Artifact, Cache, Fetched, Goal, Request, Version,
};
use cuda_inline_model::block::{Entry, Plan};
use cudarc::driver::CudaContext;
use loaded::LoadedModule;
use once_cell::sync::OnceCell;

use crate::Result;
use crate::base::{List, driver, lock};

/// What a module is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Purpose {
    pub arch: Arch,
    /// The driver that will load it, if one will.
    pub driver: Option<Version>,
    pub goal: Goal,
}

impl Purpose {
    /// Whether the module is to run, rather than be looked at.
    pub fn runs(&self) -> bool {
        self.driver.is_some() || self.goal != Goal::Cubin
    }

    /// To run on the GPU of `context`.
    pub fn of(context: &CudaContext) -> Result<Purpose> {
        Ok(Purpose {
            driver: Some(driver::version()?),
            ..Purpose::without_gpu(driver::arch(context)?, Goal::Cubin)
        })
    }

    pub fn without_gpu(arch: Arch, goal: Goal) -> Purpose {
        let driver = None;
        Purpose { arch, driver, goal }
    }

    /// Takes the module's code from the disk cache, or compiles it.
    pub fn fetch(self, mut request: Request) -> Result<(Artifact, Origin), compiler::Error> {
        request.goal = self.goal;
        Ok(match Cache::from_env().fetch(&request, self.driver)? {
            (artifact, Fetched::Compiled) => (artifact, Origin::Compiler),
            (artifact, Fetched::Disk) => (artifact, Origin::Disk),
        })
    }
}

/// Where a [`Compiled`] came from.
///
/// ```
/// # use cuda_inline::{Origin, cuda};
/// cuda! {
///     #![embed(sm_90)]
///     __global__ void nothing() {}
/// }
///
/// # fn main() -> cuda_inline::Result<()> {
/// assert_eq!(nothing().compile("sm_90")?.origin(), Origin::Embedded);
/// # Ok(()) }
/// ```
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

/// What a module holds of its block. A program's has only the time.
#[derive(Default)]
pub(crate) struct Manifest {
    pub plan: Plan,
    pub symbols: Symbols,
    /// Whether it has a fault record; see [`bounds`].
    pub checks_bounds: bool,
    /// How long it took to compile, or to read from the cache.
    pub fetched_in: Duration,
}

pub(crate) struct Module {
    pub artifact: Artifact,
    pub origin: Origin,
    pub manifest: Manifest,
    /// The contexts in which its `__constant__` variables follow their block's.
    pub replicated_in: List<u64, ()>,
    #[cfg(feature = "emulator")]
    pub decoded: OnceCell<cuda_inline_emulator::Module>,
    fault_record: Mutex<()>,
    loaded: OnceCell<LoadedModule>,
}

impl Module {
    pub fn new(artifact: Artifact, origin: Origin, manifest: Manifest) -> Module {
        Module {
            artifact,
            origin,
            manifest,
            replicated_in: List::new(),
            #[cfg(feature = "emulator")]
            decoded: OnceCell::new(),
            fault_record: Mutex::new(()),
            loaded: OnceCell::new(),
        }
    }

    /// `None` if the module does not hold the entry, or it is compiled out.
    pub fn symbol(&self, entry: &Entry) -> Option<&Symbol> {
        let Manifest { plan, symbols, .. } = &self.manifest;
        let index = plan.entries.iter().position(|it| it == entry)?;
        symbols.entries[index].as_ref()
    }

    /// The lowered name of one of its block's variables; `None` as for [`Module::symbol`].
    pub fn variable(&self, variable: usize) -> Option<&str> {
        let Manifest { plan, symbols, .. } = &self.manifest;
        let index = plan.variables.iter().position(|&it| it == variable)?;
        symbols.variables[index].as_deref()
    }

    /// Keeps other launches out, so that a fault is reported by the launch that made it.
    pub fn reserve_fault_record(&self) -> MutexGuard<'_, ()> {
        lock(&self.fault_record)
    }

    pub fn loaded(&self) -> Result<&LoadedModule> {
        let load = || LoadedModule::new(&self.artifact);
        self.loaded.get_or_try_init(load)
    }
}
