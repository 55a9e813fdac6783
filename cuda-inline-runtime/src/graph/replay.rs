//! One replay: its order with other work, and its faults.

use std::cell::Cell;
use std::sync::Arc;

use cudarc::driver::CudaStream;

use super::executable::Executable;
use super::nodes::Survey;
use crate::base::{driver, error};
use crate::capture::{Use, Uses, Waiter};
use crate::module::{Module, bounds};
use crate::order::extension::Extension;
use crate::order::pause::{self, Epoch};
use crate::order::{Beside, Fence, tracking};
use crate::timing::profile::{self, Subject};
use crate::{Error, Result};

/// Up to so many events cost the host a few launches' time, and let other streams run on.
const FEW_EVENTS: usize = 16;

/// What each replay of one capture has to do.
pub(super) struct Replay {
    /// In the order of their waiters.
    events: Vec<(Use, Cell<Extension>)>,
    /// Whether its events do not cover all that it touches, or are too many.
    needs_fence: bool,
    fence: Fence,
    /// The streams of its buffers, where cudarc's work during a pause is.
    owners: Vec<Arc<CudaStream>>,
    /// Each module, with the name of a kernel from it.
    modules: Vec<(Arc<Module>, String)>,
    launches: usize,
    checks_bounds: bool,
    copies_with_host: bool,
    stream: Arc<CudaStream>,
}

impl Replay {
    pub fn new(mut uses: Uses, survey: &Survey, stream: &Arc<CudaStream>) -> Result<Replay> {
        let prepare = |(event, used)| (used, Cell::new(Extension::without_wait(event)));
        let mut events = Vec::from_iter(uses.events.into_iter().map(prepare));
        events.sort_by_key(|(used, _): &(Use, _)| used.waiter);
        // Every graph then locks their fault records in one order.
        uses.modules.sort_by_key(|(module, _)| Arc::as_ptr(module));
        let has_unseen_work = survey.kinds.len() != uses.launches || uses.has_buffer_without_events;
        let of_streams = events.iter().filter(|it| it.0.waiter == Waiter::Streams);
        let has_many = of_streams.count() > FEW_EVENTS && !Fence::blocks_host();
        Ok(Replay {
            events,
            needs_fence: has_unseen_work || has_many,
            fence: Fence::new()?,
            owners: uses.owners,
            launches: uses.launches,
            checks_bounds: uses.modules.iter().any(|it| it.0.manifest.checks_bounds),
            modules: uses.modules,
            copies_with_host: survey.copies_with_host,
            stream: Arc::clone(stream),
        })
    }

    /// # Safety
    ///
    /// As for [`Executable::launch`], and the buffers must be alive.
    pub unsafe fn in_order(&self, graph: &Executable) -> Result<()> {
        let stream = &*self.stream;
        let epoch = Epoch::now();
        let beside = epoch.has_captures().then(|| Beside::begin(stream));
        let beside = beside.transpose()?.flatten();
        let stand_in = beside.as_ref().and_then(Beside::stand_in);
        let stream = stand_in.map_or(stream, |it| it);
        let was_tracking = stream.context().is_managing_stream_synchronization();
        self.checked(stream, || {
            // SAFETY: the caller's promise.
            unsafe { self.between_waits(graph, stream, was_tracking, beside.is_some()) }?;
            // cudarc would not make the host wait before it touches the memory of such a copy.
            if self.copies_with_host && stream.context().is_event_tracking() {
                return driver::finish(stream);
            }
            Beside::end(beside.is_some(), epoch, was_tracking, stream)
        })
    }

    /// # Safety
    ///
    /// As for [`Executable::launch`].
    pub unsafe fn unordered(&self, graph: &Executable) -> Result<()> {
        let stream = &*self.stream;
        // SAFETY: the caller's promise.
        self.checked(stream, || unsafe { self.start(graph, stream) })
    }

    /// # Safety
    ///
    /// As for [`Replay::in_order`].
    unsafe fn between_waits(
        &self,
        graph: &Executable,
        stream: &CudaStream,
        is_tracking: bool,
        is_beside: bool,
    ) -> Result<()> {
        if is_tracking {
            tracking::keep(stream.context())?;
        }
        let is_fenced = is_tracking && self.needs_fence;
        let last_waiter = if is_fenced && self.fence.enter(stream)? {
            Waiter::User
        } else if is_tracking || is_beside {
            Waiter::Streams
        } else {
            Waiter::Host
        };
        if last_waiter == Waiter::Streams && (is_fenced || is_beside) {
            (self.owners.iter()).try_for_each(|owner| self.fence.enter_after(stream, owner))?;
        }
        let events = || {
            self.events
                .iter()
                .take_while(|it| it.0.waiter <= last_waiter)
        };
        // SAFETY: the caller's promise, and the events belong to the buffers.
        unsafe {
            for (_, extension) in events() {
                extension.set(Extension::before_wait(extension.get().event));
                driver::wait(stream, extension.get().event).map_err(Error::of_replay_wait)?;
            }
            self.start(graph, stream)?;
            for (_, extension) in events().filter(|it| it.0.is_extended) {
                extension.get().finish(stream)?;
            }
        }
        if is_fenced {
            self.fence.leave(stream)
        } else {
            Ok(())
        }
    }

    /// # Safety
    ///
    /// As for [`Executable::launch`].
    unsafe fn start(&self, graph: &Executable, stream: &CudaStream) -> Result<()> {
        // SAFETY: the caller's promise.
        let start = || unsafe { graph.launch(stream) };
        match driver::is_profiling() {
            true => profile::record(Subject::graph(self.launches), None, stream, start),
            false => start(),
        }
    }

    /// Runs `replay`, and then waits for its faults if a launch of its kernels would.
    fn checked(&self, stream: &CudaStream, replay: impl FnOnce() -> Result<()>) -> Result<()> {
        if !self.checks_bounds && !driver::waits_after_launch() {
            return replay();
        }
        let modules = self.modules.iter().map(|(module, _)| module);
        let checked = modules.filter(|module| module.manifest.checks_bounds);
        let _only_checked_launches = Vec::from_iter(checked.map(|it| it.reserve_fault_record()));
        let replayed = replay();
        if !error::was_queued(&replayed) {
            return replayed;
        }
        if driver::waits_after_launch() {
            let finished = stream.synchronize();
            finished.map_err(|error| Error::own_fault(error).about("a graph"))?;
        }
        // Every record is cleared, so that the next replay starts clean.
        let faults = self.modules.iter().map(|(module, name)| {
            bounds::take_fault(module, stream)
                .map_err(|error| error.about(format_args!("kernel `{name}`, in a graph")))
        });
        faults.chain([replayed]).fold(Ok(()), Result::and)
    }
}

impl Drop for Replay {
    fn drop(&mut self) {
        // A `Program`'s module may be unloaded next, and must not be running then.
        if self.modules.iter().any(|it| Arc::strong_count(&it.0) == 1) {
            let modules = std::mem::take(&mut self.modules);
            let contexts = vec![Arc::clone(self.stream.context())];
            pause::drop_when_idle(contexts, modules);
        }
    }
}
