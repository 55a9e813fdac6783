//! `__constant__` and `__device__` variables.
//!
//! Each module has its own copy of a variable. A mutable one therefore lives only in the block's
//! shared module. A `__constant__` is in every module; see [`super::constants`].

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::Arc;
use std::{fmt, ptr, slice};

use cuda_inline_model::block as description;
use cudarc::driver::{CudaStream, DeviceRepr};

use super::BlockState;
use crate::base::held_back::IS_HELD_BACK;
use crate::base::{Cause, recording};
use crate::module::{Module, Purpose};
use crate::{Error, Result, capture};

/// A `__constant__` or `__device__` variable of a block. It has a value in each context.
///
/// ```no_run
/// cuda_inline::cuda! { __constant__ float weights[3]; }
///
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// weights().write(&stream, &[0.25, 0.5, 0.25])?;
/// assert_eq!(weights().read(&stream)?[1], 0.5);
/// # Ok(()) }
/// ```
pub struct Variable<T> {
    pub(crate) block: &'static BlockState,
    pub(crate) index: usize,
    value: PhantomData<fn(T) -> T>,
}

impl BlockState {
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
}

impl<T> Variable<T> {
    /// Sets the variable once the stream's earlier work is done, and waits for that. Kernels that
    /// are running on other streams may see either value.
    pub fn write(&self, stream: &Arc<CudaStream>, value: &T) -> Result<()> {
        // SAFETY: any memory can be seen as bytes that may be uninitialised.
        let bytes = unsafe { slice::from_raw_parts(ptr::from_ref(value).cast(), size_of::<T>()) };
        self.access(stream, || {
            // The tuner has not saved the variable yet.
            if IS_HELD_BACK.get() {
                return Ok(());
            }
            if self.declaration().is_replicated {
                return self.block.constants.write(self.index, bytes, stream);
            }
            let (module, lowered) = self.in_shared_module(Purpose::of(stream.context())?)?;
            module.loaded()?.write(&lowered, bytes, stream)
        })
    }

    /// The variable's value once the stream's earlier work is done.
    pub fn read(&self, stream: &Arc<CudaStream>) -> Result<T>
    where
        T: DeviceRepr,
    {
        let mut value = MaybeUninit::uninit();
        self.copy_out(stream, &mut value)?;
        // SAFETY: it now holds the bytes of the C++ type that the compiler confirmed `T` to be.
        Ok(unsafe { value.assume_init() })
    }

    /// As [`read`](Self::read), for a value that is too large for the stack.
    pub fn read_into(&self, stream: &Arc<CudaStream>, value: &mut T) -> Result<()>
    where
        T: DeviceRepr,
    {
        self.copy_out(stream, value)
    }

    fn copy_out<U>(&self, stream: &Arc<CudaStream>, value: &mut U) -> Result<()> {
        self.access(stream, || {
            let (module, lowered) = self.in_shared_module(Purpose::of(stream.context())?)?;
            self.block.constants.replicate(&module, stream.context())?;
            let value = slice::from_mut(value);
            module.loaded()?.read(&lowered, value, stream)
        })
    }

    fn access(&self, stream: &Arc<CudaStream>, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let access = || {
            stream.context().bind_to_thread()?;
            if capture::is_active() || recording::is_capturing(stream)? {
                return Err(Cause::VariableInCapture.into());
            }
            work()
        };
        access().map_err(|error| self.name_in(error))
    }

    pub(crate) fn declaration(&self) -> &'static description::Variable {
        &self.block.description().variables[self.index]
    }

    /// The block's shared module, and the variable's name there.
    pub(crate) fn in_shared_module(&self, purpose: Purpose) -> Result<(Arc<Module>, String)> {
        let module = self.block.shared_module(purpose)?;
        let compiled_out = Cause::CompiledOut(purpose.arch, &self.declaration().needs.guard);
        let lowered = module.variable(self.index).ok_or(compiled_out)?.to_owned();
        Ok((module, lowered))
    }

    pub(crate) fn name_in(&self, error: Error) -> Error {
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
        let name = &self.declaration().name;
        formatter.debug_tuple("Variable").field(name).finish()
    }
}
