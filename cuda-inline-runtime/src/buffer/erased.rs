//! Buffers without their element type, so that one launch function serves every kernel.

use std::sync::Arc;

use cudarc::driver::sys::CUevent;
use cudarc::driver::{CudaStream, SyncOnDrop};

use super::{Buffer, BufferMut};
use crate::base::device::stand_in;

/// A buffer that takes part in stream choice and ordering.
pub enum Memory<'a> {
    Read(&'a dyn AnyBuffer),
    Write(&'a mut dyn AnyBufferMut),
}

impl<'a> Memory<'a> {
    #[inline(always)]
    pub fn buffer(&self) -> &dyn AnyBuffer {
        match self {
            Memory::Read(buffer) => *buffer,
            Memory::Write(buffer) => &**buffer,
        }
    }

    #[inline(always)]
    pub fn is_written(&self) -> bool {
        matches!(self, Memory::Write(_))
    }

    #[inline(always)]
    pub fn acquire<'s>(self, stream: &'s CudaStream) -> (u64, SyncOnDrop<'s>)
    where
        'a: 's,
    {
        match self {
            Memory::Read(buffer) => buffer.acquire(stream),
            Memory::Write(buffer) => buffer.acquire_mut(stream),
        }
    }
}

/// A [`Buffer`] of any element type.
pub trait AnyBuffer {
    fn len(&self) -> usize;
    fn stream(&self) -> &Arc<CudaStream>;
    fn acquire<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
    fn write_event(&self, idle: &CudaStream) -> Option<CUevent>;
    fn is_cudarc_slice(&self) -> bool;
    /// The name and the size of its elements' type.
    #[cfg(feature = "tuner")]
    fn element(&self) -> (&'static str, usize);
    /// Its address and stream, if a launch has nothing to order it with.
    fn untracked(&self, is_written: bool) -> Option<(u64, &Arc<CudaStream>)>;
}

impl<B: Buffer> AnyBuffer for B {
    #[inline(always)]
    fn len(&self) -> usize {
        Buffer::len(self)
    }

    #[inline(always)]
    fn stream(&self) -> &Arc<CudaStream> {
        Buffer::stream(self)
    }

    #[inline(always)]
    fn acquire<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        Buffer::acquire(self, stream)
    }

    #[inline(always)]
    fn write_event(&self, idle: &CudaStream) -> Option<CUevent> {
        Buffer::write_event(self, idle)
    }

    #[inline(always)]
    fn is_cudarc_slice(&self) -> bool {
        Buffer::is_cudarc_slice(self)
    }

    #[cfg(feature = "tuner")]
    fn element(&self) -> (&'static str, usize) {
        (std::any::type_name::<B::Element>(), size_of::<B::Element>())
    }

    #[inline(always)]
    fn untracked(&self, is_written: bool) -> Option<(u64, &Arc<CudaStream>)> {
        let address = self.untracked_address()?;
        if is_written {
            stand_in::describe_buffer(address, Buffer::len(self), size_of::<B::Element>());
        }
        Some((address, Buffer::stream(self)))
    }
}

/// A [`BufferMut`] of any element type.
pub trait AnyBufferMut: AnyBuffer {
    fn acquire_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
}

impl<B: BufferMut> AnyBufferMut for B {
    #[inline(always)]
    fn acquire_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        let len = Buffer::len(self);
        let (address, guard) = BufferMut::acquire_mut(self, stream);
        stand_in::describe_buffer(address, len, size_of::<B::Element>());
        (address, guard)
    }
}
