//! A launch or a replay while another thread's capture has paused cudarc's tracking.

use std::sync::Arc;

use cudarc::driver::CudaStream;
use cudarc::driver::result::stream::StreamKind;

use super::pause::{self, Epoch};
use super::tracking;
use crate::Result;
use crate::base::driver::{self, PrivateStream};
use crate::base::recording;

/// Work that ends before its call returns, since cudarc would not wait for its events.
pub(crate) struct Beside {
    /// In place of a stream that is being captured, whose graph the work is no part of.
    stand_in: Option<PrivateStream>,
}

impl Beside {
    /// `None` if the stream's context is not paused.
    #[cold]
    pub fn begin(stream: &CudaStream) -> Result<Option<Beside>> {
        let context = stream.context();
        if !pause::is_paused(context) {
            return Ok(None);
        }
        driver::make_current(context)?;
        // A thread's own stream can be in a capture only by that thread's wish.
        let is_taken = !driver::is_per_thread(stream) && !recording::takes_work(stream);
        let stand_in = is_taken.then(|| PrivateStream::new(context, StreamKind::NonBlocking));
        let stand_in = stand_in.transpose()?;
        Ok(Some(Beside { stand_in }))
    }

    pub fn stand_in(&self) -> Option<&Arc<CudaStream>> {
        self.stand_in.as_ref().map(|it| &it.0)
    }

    /// Waits for work that no event stands for: that was queued beside a pause, while one began or
    /// ended, or while another thread's first stream turned tracking on. Also for work whose events a
    /// pause might hide, because another context object's capture leaves no room for a barrier.
    #[inline]
    pub fn end(
        is_beside: bool,
        began_in: Epoch,
        was_tracking: bool,
        stream: &CudaStream,
    ) -> Result<()> {
        let context = stream.context();
        let now = Epoch::now();
        let is_unrecorded = is_beside
            || !was_tracking && context.is_managing_stream_synchronization()
            || now != began_in && tracking::was_paused(context)
            || now.has_captures() && pause::may_pause_unordered(context);
        if is_unrecorded && recording::takes_work(stream) {
            return driver::finish(stream);
        }
        Ok(())
    }
}
