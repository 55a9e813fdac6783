//! Recording launches once, and replaying them with one call.

mod executable;
mod nodes;
mod outputs;
mod record;
mod replay;

use std::cell::{RefCell, RefMut};
use std::fmt;
use std::sync::Arc;

use cudarc::driver::CudaStream;
use executable::{Executable, Recorded};
use record::{Recorder, Scrutiny};
use replay::Replay;

use crate::base::{Cause, driver};
use crate::observer::{self, Verdict};
use crate::order::pause;
use crate::{Error, Result, capture};

/// A sequence of launches that the driver starts as one, at a fraction of their cost.
///
/// ```no_run
/// # use cuda_inline_runtime::{Graph, Result, cudarc::driver::CudaSlice};
/// # fn forward(token: &CudaSlice<u32>) -> Result<CudaSlice<f32>> { unimplemented!() }
/// # let stream = cuda_inline_runtime::context(0)?.new_stream()?;
/// let mut token = stream.alloc_zeros::<u32>(1)?;
/// let (graph, logits) = Graph::capture_with(&stream, || forward(&token))?;
/// for next in [7, 8, 9] {
///     stream.memcpy_htod(&[next], &mut token)?;
///     // SAFETY: `token` and the model's weights are alive.
///     unsafe { graph.launch() }?;
///     println!("{:?}", stream.clone_dtoh(&logits)?);
/// }
/// # Result::<()>::Ok(())
/// ```
pub struct Graph {
    state: RefCell<State>,
    stream: Arc<CudaStream>,
    scrutiny: Scrutiny,
}

/// What an update replaces.
struct State {
    executable: Executable,
    replay: Replay,
}

// SAFETY: any thread may use a graph and events, one at a time, which not being `Sync` ensures.
unsafe impl Send for Graph {}

// Its state changes only when an update has succeeded.
impl std::panic::RefUnwindSafe for Graph {}

impl Graph {
    /// [`capture_with`](Self::capture_with) for work that returns nothing.
    pub fn capture(
        stream: &Arc<CudaStream>,
        launches: impl FnOnce() -> Result<()>,
    ) -> Result<Graph> {
        let scrutiny = match pause::is_usually_tracking(stream.context()) {
            true => Scrutiny::OfCopies,
            false => Scrutiny::None,
        };
        Ok(Graph::new(stream, scrutiny, launches)?.0)
    }

    /// Records what `work` queues on this thread, runs none of it, and passes its result on.
    ///
    /// Every launch inside goes to `stream`, whichever its buffers belong to, and its arguments
    /// are fixed as they are now. A kernel may be compiled on the way. Whatever else is queued on
    /// `stream` is recorded too, unless that is the default stream: cudarc's allocations, copies and
    /// launches, and libraries such as cuBLAS. A buffer that is allocated inside and kept is filled
    /// anew by each replay. If `work` fails or panics, the stream stays usable.
    ///
    /// A call to cudarc on any *other* stream runs at once, and is not recorded. Only the virtual GPU
    /// can see that mistake, and refuses the capture if the call used a buffer of its launches.
    ///
    /// cudarc's event tracking is off in the stream's context until the capture ends. Another
    /// thread's launches stay ordered, and return only once they have run.
    pub fn capture_with<T, E: From<Error>>(
        stream: &Arc<CudaStream>,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<(Graph, T), E> {
        Graph::new(stream, Scrutiny::Strict, work)
    }

    fn new<T, E: From<Error>>(
        stream: &Arc<CudaStream>,
        scrutiny: Scrutiny,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<(Graph, T), E> {
        let recorder = Recorder { stream, scrutiny };
        let accept = |recorded: &Recorded| Executable::new(recorded, stream);
        let (executable, replay, value) = recorder.record(work, accept)?;
        let state = State { executable, replay };
        let graph = Graph {
            state: RefCell::new(state),
            stream: Arc::clone(stream),
            scrutiny,
        };
        Ok((graph, value))
    }

    /// Captures `work` again, and makes later replays use its arguments, grids and kernels. That
    /// costs far less than a new graph, unless `work` keeps a buffer that it allocates. It must queue
    /// as many launches, copies and allocations as before, in the same order. If it fails, the graph
    /// stays as it was.
    ///
    /// Later replays fill the buffers that this `work` returns, and no longer the earlier ones.
    pub fn update<T, E: From<Error>>(&self, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        let recorder = Recorder {
            stream: &self.stream,
            scrutiny: self.scrutiny,
        };
        let accept = |it: &Recorded| self.state.borrow().executable.update(it, &self.stream);
        let (replacement, replay, value) = recorder.record(work, accept)?;
        let state = &mut *self.state.borrow_mut();
        if let Some(executable) = replacement {
            state.executable = executable;
        }
        state.replay = replay;
        Ok(value)
    }

    /// Queues the recorded work on the captured stream, ordered with other work on its buffers as a
    /// launch would be. A graph with many buffers, or with more than launches in it, is ordered with
    /// all the other work of its context, which costs the host less.
    ///
    /// If the graph holds a `#[kernel]` that checks its bounds, this waits for the whole graph,
    /// and reports a bad index as a launch would. It also waits for one that copies to or from the
    /// host, or that copies or fills unified memory.
    ///
    /// # Safety
    ///
    /// Each recorded launch must still be sound. In particular the graph borrows nothing, so every
    /// buffer that it uses must still be alive.
    pub unsafe fn launch(&self) -> Result<()> {
        self.stream.context().check_err()?;
        let state = self.prepare()?;
        // SAFETY: the caller's promise.
        unsafe { state.replay.in_order(&state.executable) }
    }

    /// Queues the recorded work with one call to the driver, so that other streams can run beside it.
    /// It waits only to check bounds.
    ///
    /// # Safety
    ///
    /// As for [`launch`](Self::launch). The caller must also order it with whatever other streams
    /// or the host do to its buffers, including their drops.
    pub unsafe fn launch_unordered(&self) -> Result<()> {
        let state = self.prepare()?;
        // SAFETY: the caller's promise.
        unsafe { state.replay.unordered(&state.executable) }
    }

    fn prepare(&self) -> Result<RefMut<'_, State>> {
        if capture::is_active() {
            return Err(Cause::ReplayInCapture.into());
        }
        if observer::may_be_present() && observer::next_verdict() != Verdict::PassOn {
            return Err(Cause::ReplayWhileTuning.into());
        }
        driver::make_current(self.stream.context())?;
        let mut state = self.state.borrow_mut();
        state.executable.outputs.before_replay();
        Ok(state)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Graph").finish_non_exhaustive()
    }
}
