//! The driver's capture of a stream: beginning it, ending it, and asking whether there is one.
//!
//! While a blocking stream is captured, the driver fails every call on its context's default stream,
//! even the question. compute-sanitizer would report that, so such captures are listed here.

use std::ptr;
use std::sync::{PoisonError, RwLock};

use cudarc::driver::sys::{self, CUgraph, CUstream, CUstreamCaptureMode, CUstreamCaptureStatus};
use cudarc::driver::{CudaContext, CudaStream, DriverError, result};

use super::driver::{self, ask};
use crate::Result;

/// The handles of each blocking stream that is being captured, and of its context. The lock is held
/// over the driver's calls, so that the list and the driver never disagree.
static BLOCKING: RwLock<Vec<(usize, usize)>> = RwLock::new(Vec::new());

fn handles(stream: &CudaStream) -> (usize, usize) {
    (stream.cu_stream().addr(), stream.context().cu_ctx().addr())
}

pub(crate) fn begin(stream: &CudaStream, is_blocking: bool) -> Result<()> {
    let mut blocking = BLOCKING.write().unwrap_or_else(PoisonError::into_inner);
    // Relaxed, so that any thread can allocate and load modules meanwhile.
    let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
    // SAFETY: the stream is alive.
    unsafe { result::stream::begin_capture(stream.cu_stream(), mode) }?;
    blocking.extend(is_blocking.then(|| handles(stream)));
    Ok(())
}

/// Ends a capture that this thread began.
pub(crate) fn end(stream: &CudaStream) -> Result<CUgraph, DriverError> {
    let mut blocking = BLOCKING.write().unwrap_or_else(PoisonError::into_inner);
    if let Some(position) = blocking.iter().position(|it| *it == handles(stream)) {
        blocking.swap_remove(position);
    }
    // The work may have used another GPU.
    driver::bind(stream.context())?;
    let mut graph = ptr::null_mut();
    // SAFETY: the stream is alive.
    unsafe { sys::cuStreamEndCapture(stream.cu_stream(), &mut graph) }.result()?;
    Ok(graph)
}

pub(crate) fn is_capturing(stream: &CudaStream) -> Result<bool> {
    is_raw_capturing(stream.cu_stream())
}

fn is_raw_capturing(stream: CUstream) -> Result<bool> {
    // SAFETY: the stream is alive.
    let status = unsafe { ask(|status| sys::cuStreamIsCapturing(stream, status)) }?;
    Ok(status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE)
}

/// Whether work on it would run, rather than join or spoil a capture.
pub(crate) fn takes_work(stream: &CudaStream) -> bool {
    match driver::is_legacy(stream) {
        true => default_stream_takes_work(stream.context()),
        false => matches!(is_capturing(stream), Ok(false)),
    }
}

/// The context must be current.
pub(crate) fn default_stream_takes_work(context: &CudaContext) -> bool {
    let blocking = BLOCKING.read().unwrap_or_else(PoisonError::into_inner);
    let is_blocked = blocking.iter().any(|it| it.1 == context.cu_ctx().addr());
    // A capture that is not ours can block it too.
    !is_blocked && matches!(is_raw_capturing(driver::LEGACY), Ok(false))
}
