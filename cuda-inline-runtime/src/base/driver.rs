//! Contexts, and the small driver calls that several modules share.

use std::mem::MaybeUninit;
use std::sync::{Arc, LazyLock};

use cuda_inline_compiler::{Arch, Version};
use cudarc::driver::result::stream::StreamKind;
use cudarc::driver::sys::{self, CUevent, CUresult, CUstream, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};

use super::device::{self, stand_in};
use super::{Cause, List};
use crate::{Error, Result};

/// The context of GPU number `ordinal`. Every call for one GPU returns the same object, so that
/// cudarc orders work across all the streams made from it.
///
/// It is a real GPU, unless `CUDA_INLINE_DEVICE` or [`use_virtual_gpu`] asks for the virtual one.
///
/// ```no_run
/// let stream = cuda_inline::context(0)?.default_stream();
/// let zeros = stream.alloc_zeros::<f32>(1024)?;
/// # Ok::<(), cuda_inline::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoDevice`] if the driver is missing, a stub or older than CUDA 12.0, or there is no
/// such GPU.
pub fn context(ordinal: usize) -> Result<Arc<CudaContext>> {
    static CONTEXTS: List<usize, Arc<CudaContext>> = List::new();
    let context = CONTEXTS.get_or_try_make(ordinal, || {
        version()?;
        let count = CudaContext::device_count().map_err(Cause::DriverDidNotStart)?;
        if ordinal >= count as usize {
            return Err(Error::from(Cause::NoSuchGpu(ordinal, count)));
        }
        Ok(CudaContext::new(ordinal)?)
    })?;
    Ok(Arc::clone(context))
}

/// Puts the virtual GPU in the driver's place for the rest of the process, as
/// `CUDA_INLINE_DEVICE=virtual` does. It can be called any number of times, from any thread.
///
/// Kernels then run on the CPU, and their bugs and the host's are an [`Error::Emulation`].
///
/// ```no_run
/// # use cuda_inline_runtime as cuda_inline;
/// cuda_inline::use_virtual_gpu()?;
/// let stream = cuda_inline::context(0)?.default_stream();
/// # Ok::<(), cuda_inline::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::NoDevice`] without the feature `emulator`, on a system other than Linux with glibc, if
/// the real driver is linked in or already in use, or if `CUDA_INLINE_VIRTUAL_GPUS` is wrong.
pub fn use_virtual_gpu() -> Result<()> {
    let started = device::go_virtual(None).and_then(|()| stand_in::start());
    started.map_err(|message| Error::NoDevice { message })
}

pub(crate) fn version() -> Result<Version> {
    device::version().map_err(|message| Error::NoDevice { message })
}

/// Calls a driver function that returns its answer through a pointer.
///
/// # Safety
///
/// `call` must fill the pointer whenever it succeeds.
pub(crate) unsafe fn ask<T>(call: impl FnOnce(*mut T) -> CUresult) -> Result<T> {
    let mut answer = MaybeUninit::uninit();
    call(answer.as_mut_ptr()).result()?;
    // SAFETY: the caller's promise.
    Ok(unsafe { answer.assume_init() })
}

/// `bind_to_thread` without its atomic swap, over which launching threads would contend.
#[inline]
pub(crate) fn bind(context: &CudaContext) -> Result<(), DriverError> {
    if result::ctx::get_current()? != Some(context.cu_ctx()) {
        // SAFETY: the context is alive.
        unsafe { result::ctx::set_current(context.cu_ctx()) }?;
    }
    Ok(())
}

#[inline]
pub(crate) fn make_current(context: &CudaContext) -> Result<()> {
    Ok(bind(context)?)
}

/// # Safety
///
/// The event must be alive, and the stream's context current.
#[inline]
pub(crate) unsafe fn wait(stream: &CudaStream, event: CUevent) -> Result<(), DriverError> {
    // SAFETY: the caller's promise.
    unsafe { sys::cuStreamWaitEvent(stream.cu_stream(), event, 0) }.result()
}

/// # Safety
///
/// As for [`wait`].
#[inline]
pub(crate) unsafe fn record(event: CUevent, stream: &CudaStream) -> Result<(), DriverError> {
    // SAFETY: the caller's promise.
    unsafe { result::event::record(event, stream.cu_stream()) }
}

/// Waits for the stream, whose context must be current. Unlike `synchronize`, this does not give up
/// on finding an error that cudarc has kept.
pub(crate) fn finish(stream: &CudaStream) -> Result<()> {
    // SAFETY: the stream is alive.
    outside_capture(|| Ok(unsafe { result::stream::synchronize(stream.cu_stream()) }?))
}

pub(crate) fn arch(context: &CudaContext) -> Result<Arch> {
    let (major, minor) = context.compute_capability()?;
    Ok(Arch::of_device(major as u32, minor as u32))
}

/// A number that no other context has had. Its address will not do: a primary context that is
/// released and made again can come back at the same one.
pub(crate) fn context_id(context: &CudaContext) -> Result<u64> {
    // SAFETY: the context is alive.
    unsafe { ask(|id| sys::cuCtxGetId(context.cu_ctx(), id)) }
}

/// What the driver knows of an address.
pub(crate) struct Address {
    /// A `CUmemorytype`, or 0 where there is no allocation.
    pub memory_type: u32,
    pub is_unified: bool,
    /// A later allocation has a higher one.
    pub number: u64,
}

/// The driver's other queries fail for an unknown address, which compute-sanitizer would report.
pub(crate) fn look_up(address: u64) -> Address {
    use sys::CUpointer_attribute::*;
    let mut asked = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_BUFFER_ID,
    ];
    let (mut memory_type, mut is_managed, mut number) = (0u32, 0u32, 0u64);
    let mut answers = [
        (&raw mut memory_type).cast(),
        (&raw mut is_managed).cast(),
        (&raw mut number).cast(),
    ];
    // SAFETY: no answer is wider than its room. A failure leaves them zero.
    let _ = unsafe {
        sys::cuPointerGetAttributes(3, asked.as_mut_ptr(), answers.as_mut_ptr(), address)
    };
    Address {
        memory_type,
        is_unified: is_managed != 0,
        number,
    }
}

/// The [`Address::number`] of an allocation made now, on a stream whose context is current.
pub(crate) fn newest_allocation(idle: &CudaStream) -> Option<u64> {
    // SAFETY: the stream is alive, and nothing uses the byte.
    let ask = || unsafe {
        let address = result::malloc_async(idle.cu_stream(), 1)?;
        let number = look_up(address).number;
        result::free_async(address, idle.cu_stream())?;
        Ok(number)
    };
    let has_pools = idle.context().has_async_alloc();
    has_pools.then(|| outside_capture(ask).ok()).flatten()
}

pub(crate) fn has_memory(address: u64) -> bool {
    look_up(address).memory_type != 0
}

/// The default stream, which cannot be captured.
pub(crate) const LEGACY: CUstream = std::ptr::null_mut();

pub(crate) fn is_legacy(stream: &CudaStream) -> bool {
    stream.cu_stream().addr() <= 1
}

/// Whether it means another stream on each thread.
#[inline]
pub(crate) fn is_per_thread(stream: &CudaStream) -> bool {
    stream.cu_stream().addr() == 2
}

/// Whether `CUDA_INLINE_SYNC` is on.
#[inline]
pub(crate) fn waits_after_launch() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| is_switched_on("CUDA_INLINE_SYNC"));
    *IS_ON
}

/// Whether `CUDA_INLINE_PROFILE` is on.
#[inline]
pub(crate) fn is_profiling() -> bool {
    static IS_ON: LazyLock<bool> = LazyLock::new(|| is_switched_on("CUDA_INLINE_PROFILE"));
    *IS_ON
}

fn is_switched_on(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// Runs set-up work that is no part of any graph, even if this thread is capturing one.
pub(crate) fn outside_capture<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: the call swaps `mode` with the thread's own.
    let mut swap = || unsafe { sys::cuThreadExchangeStreamCaptureMode(&mut mode) }.result();
    swap()?;
    let result = work();
    swap()?;
    result
}

/// A stream of our own. Unlike `new_stream`, making it neither waits for the device nor turns on
/// cudarc's event tracking.
pub(crate) struct PrivateStream(pub Arc<CudaStream>);

impl PrivateStream {
    pub fn new(context: &Arc<CudaContext>, kind: StreamKind) -> Result<Self> {
        make_current(context)?;
        let raw = result::stream::create(kind)?;
        // SAFETY: the stream is this context's, and lives until `self` is dropped.
        Ok(PrivateStream(unsafe { context.wrap_borrowed_stream(raw) }))
    }
}

impl Drop for PrivateStream {
    fn drop(&mut self) {
        // SAFETY: nothing else destroys it, and work still on it finishes first.
        let _ = unsafe { result::stream::destroy(self.0.cu_stream()) };
    }
}
