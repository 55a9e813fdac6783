//! Device memory that can be passed for a pointer.

mod erased;
mod hold;
mod host;
mod slice;
mod view;

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;

use cudarc::driver::sys::CUevent;
use cudarc::driver::{CudaStream, DeviceRepr, SyncOnDrop};
pub(crate) use erased::{AnyBuffer, Memory};
pub(crate) use hold::{Hold, is_shared_with_host, wait_during_pause};

/// Memory that a kernel can read: cudarc's slices and views, and its unified and pinned memory, also
/// through references, `Box`, `Rc` and `Arc`. Another allocator's buffers can implement it.
///
/// ```no_run
/// # use cuda_inline::{Buffer, Grid, Result, cuda};
/// cuda! { __global__ void show(const int* x) { printf("%d\n", x[threadIdx.x]); } }
///
/// fn show_all(x: &impl Buffer<Element = i32>) -> Result<()> {
///     // SAFETY: there is one thread for each element.
///     unsafe { show().launch(Grid::new(1, x.len()), (x,)) }
/// }
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # show_all(&stream.alloc_zeros(4)?)?;
/// # Ok(()) }
/// ```
///
/// # Safety
///
/// The address must be that of `len` aligned elements in the context of `stream`. None of the
/// three may change while the buffer is borrowed.
pub unsafe trait Buffer {
    /// What it holds.
    type Element: DeviceRepr;

    /// How many elements it holds.
    fn len(&self) -> usize;

    /// Whether it holds none.
    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The stream on which a launch runs if it names no other.
    fn stream(&self) -> &Arc<CudaStream>;

    /// Makes `stream` wait for earlier writes, and gives the address. The guard is dropped once
    /// the reading kernel is queued; `SyncOnDrop::Record(None)` does nothing.
    fn acquire<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);

    /// The event that is recorded after each write, if the buffer has one. A launch or a replay that
    /// reads the buffer waits for it and then records it again, so that no later reader can hide
    /// this one. A wrapper passes this call on; `idle` is a stream that may be made to wait.
    fn write_event(&self, idle: &CudaStream) -> Option<CUevent>;

    /// Whether nothing but cudarc's waits between streams can see its events.
    #[doc(hidden)]
    fn is_cudarc_slice(&self) -> bool {
        false
    }

    /// Its address, if it is such a slice and cudarc is not ordering streams.
    #[doc(hidden)]
    fn untracked_address(&self) -> Option<u64> {
        None
    }
}

/// Device memory that a kernel can write.
///
/// ```no_run
/// # use cuda_inline::{BufferMut, Grid, Result};
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// fn clear_all(x: &mut impl BufferMut<Element = f32>) -> Result<()> {
///     // SAFETY: there is one thread for each element.
///     unsafe { clear().launch(Grid::new(1, x.len()), (x,)) }
/// }
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # clear_all(&mut stream.alloc_zeros(4)?)?;
/// # Ok(()) }
/// ```
///
/// # Safety
///
/// As for [`Buffer`], and nothing else may reach the memory while it is borrowed mutably.
pub unsafe trait BufferMut: Buffer {
    /// Makes `stream` wait for earlier reads and writes, and gives the address. The guard is
    /// dropped once the writing kernel is queued.
    fn acquire_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>);
}

/// The event that `guard` would record, without recording it.
#[inline]
pub(crate) fn unrecorded_event(guard: SyncOnDrop<'_>) -> Option<CUevent> {
    match &*ManuallyDrop::new(guard) {
        SyncOnDrop::Record(Some((event, _))) => Some(event.cu_event()),
        _ => None,
    }
}

macro_rules! indirect_buffers {
    ($($pointer:ty),+) => {$(
        // SAFETY: it is the buffer behind the pointer.
        #[diagnostic::do_not_recommend]
        unsafe impl<B: Buffer + ?Sized> Buffer for $pointer {
            type Element = B::Element;

            fn len(&self) -> usize {
                B::len(self)
            }

            fn stream(&self) -> &Arc<CudaStream> {
                B::stream(self)
            }

            fn acquire<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                B::acquire(self, stream)
            }

            fn write_event(&self, idle: &CudaStream) -> Option<CUevent> {
                B::write_event(self, idle)
            }

            #[inline]
            fn is_cudarc_slice(&self) -> bool {
                B::is_cudarc_slice(self)
            }

            #[inline]
            fn untracked_address(&self) -> Option<u64> {
                B::untracked_address(self)
            }
        }
    )+};
}

indirect_buffers!(&B, &mut B, Box<B>, Rc<B>, Arc<B>);

macro_rules! indirect_writable_buffers {
    ($($pointer:ty),+) => {$(
        // SAFETY: it is the buffer behind the pointer, which is exclusive.
        #[diagnostic::do_not_recommend]
        unsafe impl<B: BufferMut> BufferMut for $pointer {
            fn acquire_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                B::acquire_mut(self, stream)
            }
        }
    )+};
}

indirect_writable_buffers!(&mut B, Box<B>);
