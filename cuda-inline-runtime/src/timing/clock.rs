//! One timed run of a user's closure.
//!
//! The stream is held at a gate until the run is queued. The GPU would otherwise wait for the host
//! between the two events, which for a short kernel is most of the time.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use cudarc::driver::{CudaStream, sys};

use super::event::Event;
use crate::base::{Cause, driver};
use crate::observer::{self, Observer, Seen, Verdict};
use crate::{Result, is_virtual};

/// A closure that waits for its own work would never get to open the gate.
const LONGEST_HOLD: Duration = Duration::from_millis(5);

pub(crate) struct Clock<'a> {
    stream: &'a Arc<CudaStream>,
    start: Event,
    end: Event,
    /// The other streams that this run has launched on.
    others: Vec<Arc<CudaStream>>,
    verdict: Verdict,
}

impl<'a> Clock<'a> {
    /// It says `verdict` of each launch that it times.
    pub fn new(stream: &'a Arc<CudaStream>, verdict: Verdict) -> Result<Clock<'a>> {
        Ok(Clock {
            stream,
            start: Event::new(stream.context())?,
            end: Event::new(stream.context())?,
            others: Vec::new(),
            verdict,
        })
    }

    /// Runs `work` once and waits for it. What `prepare` queues comes just before, and is not timed.
    pub fn sample(
        &mut self,
        prepare: impl FnOnce() -> Result<()>,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<Duration> {
        let gate = Gate::close(self.stream)?;
        prepare()?;
        self.start.record(self.stream)?;
        let worked = observer::during(self, work);
        for other in self.others.drain(..) {
            self.end.record(&other)?;
            self.end.hold_back(self.stream)?;
        }
        self.end.record(self.stream)?;
        drop(gate);
        worked.and(self.end.since(&self.start))
    }
}

impl Observer for Clock<'_> {
    fn see(&mut self, &Seen { stream, .. }: &Seen<'_>) -> Result<Verdict> {
        if stream.context() != self.stream.context() {
            return Err(Cause::TimedElsewhere.into());
        }
        if stream != self.stream && !self.others.contains(stream) {
            self.start.hold_back(stream)?;
            self.others.push(Arc::clone(stream));
        }
        Ok(self.verdict)
    }

    fn next_verdict(&self) -> Verdict {
        self.verdict
    }
}

/// Holds a stream's later work back until it is dropped.
struct Gate(Arc<AtomicBool>);

impl Gate {
    /// `None` on the virtual GPU, which runs all work at once.
    fn close(stream: &CudaStream) -> Result<Option<Gate>> {
        if is_virtual() {
            return Ok(None);
        }
        driver::make_current(stream.context())?;
        let gate = Gate(Arc::default());
        let is_open = Arc::into_raw(Arc::clone(&gate.0)).cast_mut().cast();
        // SAFETY: the stream is alive, and `hold` takes over that reference.
        unsafe { sys::cuLaunchHostFunc(stream.cu_stream(), Some(hold), is_open) }.result()?;
        Ok(Some(gate))
    }
}

unsafe extern "C" fn hold(is_open: *mut c_void) {
    // SAFETY: `Gate::close` made it for this one call.
    let is_open = unsafe { Arc::<AtomicBool>::from_raw(is_open.cast()) };
    let began = Instant::now();
    while !is_open.load(Ordering::Acquire) && began.elapsed() < LONGEST_HOLD {
        std::thread::yield_now();
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Release);
    }
}
