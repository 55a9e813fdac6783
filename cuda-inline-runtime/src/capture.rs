//! What a thread's launches do while it captures a graph.
//!
//! A capturing stream may not wait for an event from outside the capture. So a captured launch gets
//! its addresses through an idle stream, and notes the events for each replay to use.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cudarc::driver::sys::{CUevent, CUresult};
use cudarc::driver::{CudaStream, DriverError};

use crate::Result;
use crate::base::device::stand_in;
use crate::base::{Cause, driver, error};
use crate::buffer::{Memory, is_shared_with_host, unrecorded_event};
use crate::module::Module;
use crate::order::pause::Epoch;

thread_local! {
    static CAPTURE: RefCell<Option<Capture>> = const { RefCell::new(None) };
}

pub(crate) struct Capture {
    /// The stream that the user named.
    pub named: Arc<CudaStream>,
    /// The stream that the driver is capturing.
    pub capturing: Arc<CudaStream>,
    pub idle: Arc<CudaStream>,
    /// The number of the last allocation before it, if later ones are to be looked for.
    pub newest_allocation: Option<u64>,
    pub uses: Uses,
}

/// What a graph's launches touch.
#[derive(Default)]
pub(crate) struct Uses {
    pub launches: usize,
    /// The events of their buffers. A replay waits for each.
    pub events: BTreeMap<CUevent, Use>,
    pub has_buffer_without_events: bool,
    /// The streams that their buffers belong to.
    pub owners: Vec<Arc<CudaStream>>,
    /// The addresses of those buffers that the graph does not allocate itself.
    pub borrowed: BTreeSet<u64>,
    /// Whether one of those was allocated during the capture, and so on another stream.
    pub borrows_newer_buffer: bool,
    /// Whether the closure also ran work on one of those, outside the graph. Only the virtual GPU
    /// can tell.
    pub leaves_work_out: bool,
    /// Each module, with the name of a kernel from it.
    pub modules: Vec<(Arc<Module>, String)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Use {
    pub waiter: Waiter,
    /// Whether it must come to stand for the replay too.
    pub is_extended: bool,
}

/// Who may wait for an event.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Waiter {
    /// The host, even when cudarc is not tracking.
    Host,
    /// Code of the user's, which may be the host's.
    User,
    /// Only streams, so a barrier serves in its place.
    Streams,
}

impl Capture {
    /// Runs `launches`, which must not unwind, with this as the thread's capture.
    pub fn during<T>(self, launches: impl FnOnce() -> T) -> (T, Uses) {
        CAPTURE.set(Some(self));
        stand_in::begin_watch();
        let result = error::in_capture(launches);
        let uses = CAPTURE.take().map(|capture| capture.uses);
        let mut uses = uses.unwrap_or_default();
        uses.leaves_work_out = stand_in::end_watch(&uses.borrowed);
        (result, uses)
    }
}

fn with_capture<T>(work: impl FnOnce(&mut Capture) -> T) -> Option<T> {
    CAPTURE
        .try_with(|capture| capture.borrow_mut().as_mut().map(work))
        .ok()?
}

#[inline]
pub(crate) fn is_active() -> bool {
    Epoch::now().has_captures() && with_capture(|_| ()).is_some()
}

/// A stream on which waiting disturbs nothing, if this thread is capturing.
pub(crate) fn idle_stream() -> Option<Arc<CudaStream>> {
    with_capture(|capture| Arc::clone(&capture.idle))
}

/// The stream that a launch must use, if this thread is capturing.
#[cold]
pub(crate) fn captured_stream(named: Option<&Arc<CudaStream>>) -> Result<Option<Arc<CudaStream>>> {
    let choose = |capture: &mut Capture| match named {
        Some(named) if *named != capture.named => Err(Cause::OtherStreamInCapture.into()),
        _ => Ok(Arc::clone(&capture.capturing)),
    };
    with_capture(choose).transpose()
}

/// Counts a launch, and keeps its module loaded for as long as the graph lives.
pub(crate) fn note_launch(module: &Arc<Module>, kernel_name: impl FnOnce() -> String) {
    with_capture(|Capture { uses, .. }| {
        uses.launches += 1;
        if !uses.modules.iter().any(|(it, _)| Arc::ptr_eq(it, module)) {
            uses.modules.push((Arc::clone(module), kernel_name()));
        }
    });
}

/// Notes how a replay is to be ordered with other work on the buffer, and gives its address.
#[cold]
pub(crate) fn note_buffer(memory: Memory<'_>) -> u64 {
    let idle = idle_stream().expect("only a captured launch notes its buffers");
    let buffer = memory.buffer();
    let owner = Arc::clone(buffer.stream());
    let is_own = with_capture(|capture| capture.named == owner) == Some(true);
    let waiter = if buffer.is_cudarc_slice() {
        Waiter::Streams
    } else if is_shared_with_host(buffer, &idle) {
        Waiter::Host
    } else {
        Waiter::User
    };
    let read = unrecorded_event(buffer.acquire(&idle).1);
    let write = buffer.write_event(&idle);
    let is_written = memory.is_written();
    let (address, guard) = memory.acquire(&idle);
    let guarded = unrecorded_event(guard);
    // What a graph allocates has no memory before a replay.
    let known = driver::bind(idle.context()).map(|()| driver::look_up(address));
    let borrowed = known.ok().filter(|it| it.memory_type != 0);
    with_capture(
        |Capture {
             uses,
             newest_allocation,
             ..
         }| {
            if let Some(borrowed) = borrowed {
                let is_newer = newest_allocation.is_some_and(|newest| borrowed.number > newest);
                uses.borrows_newer_buffer |=
                    is_newer && waiter == Waiter::Streams && write.is_none();
                uses.borrowed.insert(address);
            }
            if !uses.owners.contains(&owner) {
                uses.owners.push(owner);
            }
            uses.has_buffer_without_events |= write.or(guarded).is_none();
            uses.add(write, waiter, true);
            uses.add(read.filter(|_| is_written), waiter, false);
            uses.add(guarded.filter(|_| waiter != Waiter::Streams), waiter, true);
        },
    );
    if is_own {
        forgive_idle_stream(&idle);
    }
    address
}

/// Unified memory that is attached to the captured stream refuses the idle one, which runs nothing.
pub(crate) fn forgive_idle_stream(idle: &CudaStream) {
    match idle.context().check_err() {
        Err(DriverError(CUresult::CUDA_ERROR_NOT_PERMITTED)) => {}
        other => idle.context().record_err(other),
    }
}

impl Uses {
    fn add(&mut self, event: Option<CUevent>, waiter: Waiter, is_extended: bool) {
        let Some(event) = event else { return };
        let new = Use {
            waiter,
            is_extended,
        };
        let known = self.events.entry(event).or_insert(new);
        known.waiter = known.waiter.min(waiter);
        known.is_extended |= is_extended;
    }
}
