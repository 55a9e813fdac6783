//! The buffers that a graph allocates and leaves to its user.

use std::sync::Arc;

use cudarc::driver::{CudaStream, result};

use crate::base::{driver, recording};

/// Frees those that the user dropped before the first replay, since each replay allocates them again.
pub(super) struct Outputs {
    /// Those that had memory when the user got them.
    handed_over: Vec<u64>,
    discarded: Vec<u64>,
    stream: Arc<CudaStream>,
}

impl Outputs {
    pub fn new(handed_over: Vec<u64>, stream: &Arc<CudaStream>) -> Outputs {
        Outputs {
            handed_over,
            discarded: Vec::new(),
            stream: Arc::clone(stream),
        }
    }

    /// The context must be current.
    #[inline]
    pub fn before_replay(&mut self) {
        let is_freed = |&address: &u64| !driver::has_memory(address);
        if !self.handed_over.is_empty() {
            self.discarded
                .extend(self.handed_over.drain(..).filter(is_freed));
        }
    }
}

impl Drop for Outputs {
    fn drop(&mut self) {
        let stream = &*self.stream;
        if self.discarded.is_empty()
            || driver::bind(stream.context()).is_err()
            || !recording::takes_work(stream)
        {
            return;
        }
        for &address in &self.discarded {
            // SAFETY: it has no other owner, and the last replay is on this stream.
            let _ = unsafe { result::free_async(address, stream.cu_stream()) };
        }
    }
}
