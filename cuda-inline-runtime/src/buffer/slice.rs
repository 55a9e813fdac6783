//! cudarc's slices and views of device memory.

use std::sync::Arc;

use cudarc::driver::sys::CUevent;
use cudarc::driver::{
    CudaEvent, CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceRepr,
    DeviceSlice, SyncOnDrop,
};

use super::view::{Fields, fields};
use super::{Buffer, BufferMut, unrecorded_event};
use crate::base::{driver, error};
use crate::order::{Fence, tracking};

macro_rules! slices {
    ($($slice:ty),+) => {$(
        // SAFETY: cudarc upholds the same promises.
        unsafe impl<T: DeviceRepr> Buffer for $slice {
            type Element = T;

            fn len(&self) -> usize {
                DeviceSlice::len(self)
            }

            fn stream(&self) -> &Arc<CudaStream> {
                DeviceSlice::stream(self)
            }

            #[inline]
            fn acquire<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                if !is_tracked(self) {
                    return self.device_ptr(stream);
                }
                acquire_tracked(fields(self.slice(..), stream), false, stream)
            }

            #[inline]
            fn write_event(&self, idle: &CudaStream) -> Option<CUevent> {
                fields(self.slice(..), idle).write.as_ref().map(CudaEvent::cu_event)
            }

            #[inline]
            fn is_cudarc_slice(&self) -> bool {
                true
            }

            #[inline]
            fn untracked_address(&self) -> Option<u64> {
                if is_tracked(self) {
                    return None;
                }
                let (address, guard) = self.device_ptr(DeviceSlice::stream(self));
                unrecorded_event(guard);
                Some(address)
            }
        }
    )+};
}

slices!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);

macro_rules! writable_slices {
    ($($slice:ty),+) => {$(
        // SAFETY: a mutable borrow of the handle is exclusive access to the memory.
        #[diagnostic::do_not_recommend]
        unsafe impl<T: DeviceRepr> BufferMut for $slice {
            #[inline]
            fn acquire_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                if !is_tracked(self) {
                    return self.device_ptr_mut(stream);
                }
                acquire_tracked(fields(self.slice(..), stream), true, stream)
            }
        }
    )+};
}

writable_slices!(CudaSlice<T>, CudaViewMut<'_, T>);

#[inline]
fn is_tracked(slice: &impl Buffer) -> bool {
    let context = slice.stream().context();
    context.is_managing_stream_synchronization()
}

/// The guard of a read names the write event too; [`crate::order`] says why.
#[inline]
fn acquire_tracked<'a>(
    slice: Fields<'a>,
    writes: bool,
    stream: &'a CudaStream,
) -> (u64, SyncOnDrop<'a>) {
    let (Some(read), Some(write)) = (slice.read, slice.write) else {
        return (slice.address, acquire_without_events(slice.stream, stream));
    };
    let wait = || {
        driver::bind(stream.context())?;
        // SAFETY: the slice owns both events.
        unsafe {
            if writes {
                driver::wait(stream, read.cu_event())?;
            }
            driver::wait(stream, write.cu_event())
        }
    };
    stream.context().record_err(wait());
    (slice.address, SyncOnDrop::Record(Some((write, stream))))
}

/// A slice that the user allocated with tracking off is the user's to order.
#[cold]
fn acquire_without_events<'a>(owner: &CudaStream, stream: &'a CudaStream) -> SyncOnDrop<'a> {
    if !tracking::was_paused(owner.context()) {
        return SyncOnDrop::Record(None);
    }
    let enter = || {
        driver::make_current(stream.context())?;
        let fence = Fence::new()?;
        match fence.enter(stream)? {
            true => Ok(()),
            false => fence.enter_after(stream, owner),
        }
    };
    error::defer(enter(), stream.context());
    SyncOnDrop::sync_stream(stream)
}
