//! An event that keeps the time. Unlike cudarc's, it leaves a context's kept error alone.

use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{CUevent, CUevent_flags};
use cudarc::driver::{CudaContext, CudaStream, result};

use crate::Result;
use crate::base::driver;

pub(super) struct Event {
    handle: CUevent,
    context: Arc<CudaContext>,
}

// SAFETY: the driver lets any thread use an event.
unsafe impl Send for Event {}

impl Event {
    pub fn new(context: &Arc<CudaContext>) -> Result<Event> {
        driver::make_current(context)?;
        Ok(Event {
            handle: result::event::create(CUevent_flags::CU_EVENT_DEFAULT)?,
            context: Arc::clone(context),
        })
    }

    /// The stream must be of its context.
    pub fn record(&self, stream: &CudaStream) -> Result<()> {
        driver::make_current(&self.context)?;
        // SAFETY: the event is alive, and the context current.
        Ok(unsafe { driver::record(self.handle, stream) }?)
    }

    /// The stream must be of its context.
    pub fn hold_back(&self, stream: &CudaStream) -> Result<()> {
        driver::make_current(&self.context)?;
        // SAFETY: the event is alive, and the context current.
        Ok(unsafe { driver::wait(stream, self.handle) }?)
    }

    /// Waits for it, and gives the time since `start`.
    pub fn since(&self, start: &Event) -> Result<Duration> {
        driver::make_current(&self.context)?;
        // SAFETY: both events are alive.
        let milliseconds = driver::outside_capture(|| unsafe {
            result::event::synchronize(self.handle)?;
            Ok(result::event::elapsed(start.handle, self.handle)?)
        })?;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).unwrap_or_default())
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: nothing else destroys it, and its context is alive.
        let _ = unsafe { result::event::destroy(self.handle) };
    }
}
