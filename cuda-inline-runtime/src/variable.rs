//! `__constant__` and `__device__` variables.
//!
//! Each module has its own copy of a variable. A mutable one therefore lives in one module only,
//! the block's home. A `__constant__` is in every module: the block remembers what was written, and
//! gives it to each module before that first runs in a context.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{ptr, slice};

use cudarc::driver::result::stream::StreamKind;
use cudarc::driver::{CudaContext, CudaStream, DeviceRepr};

use crate::block::{Block, compiled_out};
use crate::driver::{self, PrivateStream};
use crate::error::invalid;
use crate::list::lock;
use crate::module::{Module, Target};
use crate::{Error, Result, graph};

/// A `__constant__` or `__device__` variable of a block. It has a value in each context.
pub struct Variable<T> {
    pub(crate) block: &'static Block,
    pub(crate) index: usize,
    value: PhantomData<fn(T) -> T>,
}

/// The `__constant__` variables of one block, by context.
pub(crate) struct Constants(BTreeMap<u64, Replicas>);

#[derive(Default)]
struct Replicas {
    /// What was last written, by variable. Padding stays uninitialised.
    values: BTreeMap<usize, Vec<MaybeUninit<u8>>>,
    modules: Vec<Arc<Module>>,
}

impl Constants {
    pub const fn new() -> Self {
        Constants(BTreeMap::new())
    }
}

impl Block {
    /// Variable number `index`.
    ///
    /// # Safety
    ///
    /// `T` must be its type.
    pub const unsafe fn variable<T>(&'static self, index: usize) -> Variable<T> {
        Variable {
            block: self,
            index,
            value: PhantomData,
        }
    }

    /// Sees that `module` has the constants written so far in `context`, and gets later ones.
    pub(crate) fn replicate_constants(
        &self,
        module: &Arc<Module>,
        context: &Arc<CudaContext>,
    ) -> Result<()> {
        let id = driver::context_id(context)?;
        let adopt = || {
            let mut constants = lock(&self.constants);
            let replicas = constants.0.entry(id).or_default();
            for (&variable, value) in &replicas.values {
                if let Some(lowered) = module.variable(variable) {
                    let stream = PrivateStream::new(context, StreamKind::NonBlocking)?;
                    module.library()?.write(lowered, value, &stream.0)?;
                }
            }
            replicas.modules.push(Arc::clone(module));
            Ok(())
        };
        module
            .replicated_in
            .get_or_try_make(id, || driver::outside_capture(adopt))
            .copied()
    }
}

impl<T: DeviceRepr> Variable<T> {
    /// Sets the variable once the stream's earlier work is done, and waits for that. Kernels that
    /// are running on other streams may see either value.
    pub fn write(&self, stream: &Arc<CudaStream>, value: &T) -> Result<()> {
        // SAFETY: any memory can be seen as bytes that may be uninitialised.
        let bytes = unsafe {
            slice::from_raw_parts(
                ptr::from_ref(value).cast::<MaybeUninit<u8>>(),
                size_of::<T>(),
            )
        };
        self.access(stream, || {
            if !self.declaration().is_replicated {
                let (home, lowered) = self.at_home(Target::of(stream.context())?)?;
                return home.library()?.write(&lowered, bytes, stream);
            }
            // Even with no module to write to, earlier launches must not see the new value.
            stream.synchronize()?;
            let mut constants = lock(&self.block.constants);
            let replicas = constants
                .0
                .entry(driver::context_id(stream.context())?)
                .or_default();
            replicas.values.insert(self.index, bytes.to_vec());
            for module in &replicas.modules {
                if let Some(lowered) = module.variable(self.index) {
                    module.library()?.write(lowered, bytes, stream)?;
                }
            }
            Ok(())
        })
    }

    /// The variable's value once the stream's earlier work is done.
    pub fn read(&self, stream: &Arc<CudaStream>) -> Result<T> {
        let mut value = MaybeUninit::uninit();
        self.copy_out(stream, &mut value)?;
        // SAFETY: it now holds the bytes of the C++ type that the compiler confirmed `T` to be.
        Ok(unsafe { value.assume_init() })
    }

    /// As [`read`](Self::read), for a value that is too large for the stack.
    pub fn read_into(&self, stream: &Arc<CudaStream>, value: &mut T) -> Result<()> {
        self.copy_out(stream, value)
    }

    fn copy_out<U>(&self, stream: &Arc<CudaStream>, value: &mut U) -> Result<()> {
        self.access(stream, || {
            let (home, lowered) = self.at_home(Target::of(stream.context())?)?;
            self.block.replicate_constants(&home, stream.context())?;
            home.library()?
                .read(&lowered, slice::from_mut(value), stream)
        })
    }

    fn access(&self, stream: &Arc<CudaStream>, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let access = || {
            stream.context().bind_to_thread()?;
            if graph::idle_stream().is_some() || driver::is_capturing(stream)? {
                return Err(invalid!(
                    "it cannot be read or written inside a graph capture; do that between replays"
                ));
            }
            work()
        };
        access().map_err(|error| self.blame(error))
    }
}

impl<T> Variable<T> {
    pub(crate) fn declaration(&self) -> &'static cuda_inline_compiler::block::Variable {
        &self.block.source().variables[self.index]
    }

    /// The block's home module, and the variable's name there.
    pub(crate) fn at_home(&self, target: Target) -> Result<(Arc<Module>, String)> {
        let home = self.block.home(target)?;
        let lowered = home.variable(self.index).map(str::to_owned);
        Ok((
            home,
            lowered.ok_or_else(|| compiled_out(&self.declaration().needs, target))?,
        ))
    }

    pub(crate) fn blame(&self, error: Error) -> Error {
        error.about(format_args!("variable `{}`", self.declaration().name))
    }
}

impl<T> Clone for Variable<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Variable<T> {}

impl<T> fmt::Debug for Variable<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("Variable")
            .field(&self.declaration().name)
            .finish()
    }
}
