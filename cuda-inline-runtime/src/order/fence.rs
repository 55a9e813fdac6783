//! Ordering work that no event of a buffer can stand for.

use cudarc::driver::CudaStream;

use super::barrier::Barrier;
use super::pause;
use crate::Result;
use crate::base::{driver, recording};

/// A [`Barrier`] that gives way to captures. Its context must be current.
pub(crate) struct Fence(Barrier);

impl Fence {
    pub fn new() -> Result<Fence> {
        Barrier::new().map(Fence)
    }

    /// Whether the driver is too old to leave the waiting to the GPU.
    pub fn blocks_host() -> bool {
        Barrier::blocks_host()
    }

    /// Puts the next work on `stream` after that of every stream. `false` if a capture forbids it.
    pub fn enter(&self, stream: &CudaStream) -> Result<bool> {
        let entered = pause::unless_capturing(stream.context(), || self.0.all_before(stream));
        Ok(entered.transpose()?.is_some())
    }

    /// Puts the next work on `stream` after that of `owner`, unless that is being captured.
    pub fn enter_after(&self, stream: &CudaStream, owner: &CudaStream) -> Result<()> {
        if owner == stream || !recording::takes_work(owner) {
            return Ok(());
        }
        self.0.join(stream, owner)
    }

    /// Puts the next work on every stream after that of `stream`.
    pub fn leave(&self, stream: &CudaStream) -> Result<()> {
        let left = pause::unless_capturing(stream.context(), || self.0.all_after(stream));
        left.unwrap_or_else(|| driver::finish(stream))
    }
}

/// Orders the work so far on each thread's own default stream before the next work on any of them.
///
/// cudarc takes these streams for one, and so leaves them unordered. Each is ordered with the legacy
/// stream, so any work on that one parts them.
#[cold]
pub(crate) fn fence_per_thread_streams(stream: &CudaStream) -> Result<()> {
    driver::make_current(stream.context())?;
    if recording::is_capturing(stream)? {
        return Ok(());
    }
    let fenced = pause::unless_capturing(stream.context(), || {
        let mark = || Barrier::new()?.mark(driver::LEGACY);
        recording::default_stream_takes_work(stream.context()).then(mark)
    });
    fenced.flatten().unwrap_or_else(|| driver::finish(stream))
}
