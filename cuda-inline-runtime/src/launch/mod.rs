//! One launch: choose the stream, check the grid, order the buffers, call the driver.
//!
//! Once a kernel is loaded, this path does not allocate. What touches the arguments is
//! inlined into the typed `launch`, where their kinds are known and the dynamic calls become
//! direct. All kernels share the rest, [`Launch::start`].

mod pass;
mod plain;
mod sized;
mod stream;
mod unrolled;

use std::ffi::c_void;
use std::mem::{self, ManuallyDrop};
use std::sync::Arc;

use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaStream, DriverError};
pub(crate) use pass::{Guard, NO_POINTERS};
use pass::{Mode, Pointers, Words};
use stream::{check_devices, stream_of};
use unrolled::unrolled;

use crate::argument::Lowered;
use crate::base::device::stand_in;
use crate::base::driver::{self, waits_after_launch};
use crate::base::{Cause, error, recording};
use crate::grid::geometry::Geometry;
use crate::module::{Module, bounds};
use crate::observer::{self, Seen, Shown};
use crate::order::pause::Epoch;
use crate::order::{Beside, fence_per_thread_streams};
use crate::timing::profile::{self, Subject};
use crate::{Config, Error, Grid, Kernel, Result, capture};

/// A launch whose stream is chosen.
pub(crate) struct Launch<'a> {
    kernel: &'a Kernel,
    grid: &'a Grid,
    stream: &'a CudaStream,
    mode: Mode,
    epoch: Epoch,
    /// Owns `stream`, if that stands in for another.
    _beside: Option<Beside>,
}

impl Kernel {
    /// Launches with arguments whose number is known at build.
    ///
    /// # Safety
    ///
    /// The arguments must be of the kernel's types, and the kernel must be sound for them.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn launch_lowered<const N: usize>(
        &self,
        config: impl Config,
        arguments: [Lowered<'_>; N],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_fenced(config, arguments, |_| Ok(())) }
    }

    /// The same for a safe call, whose caller cannot be asked to order two threads' own streams.
    ///
    /// # Safety
    ///
    /// As for [`Kernel::launch_lowered`].
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn call_lowered<const N: usize>(
        &self,
        config: impl Config,
        arguments: [Lowered<'_>; N],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_fenced(config, arguments, |it| it.fence_if_per_thread()) }
    }

    /// Calls `fence` before the launch and after it.
    #[inline(always)]
    unsafe fn launch_fenced<const N: usize>(
        &self,
        config: impl Config,
        mut arguments: [Lowered<'_>; N],
        fence: impl Fn(&Launch<'_>) -> Result<()>,
    ) -> Result<()> {
        let grid = config.grid();
        let words = &mut [[0; 2]; N];
        let pointers = &mut [NO_POINTERS; N];
        let epoch = Epoch::now();
        if !epoch.has_captures()
            && !observer::may_be_present()
            && let Some(stream) = plain::pass(config.named_stream(), &arguments, words, pointers)
            // SAFETY: the pointers were just filled, and the rest is the caller's promise.
            && let Some(ran) = unsafe { plain::run(self, &grid, stream, epoch, pointers) }
        {
            return ran;
        }
        // SAFETY: the config and the arguments outlive the launch.
        let launch = unsafe { Launch::new(self, &grid, config.named_stream(), &arguments) }?;
        let Some(launch) = launch else {
            return Ok(());
        };
        // `run` leaves none, and with no drop to call the compiler keeps them in registers.
        let mut guards = ManuallyDrop::new([const { Guard::NONE }; N]);
        fence(&launch)?;
        // SAFETY: the caller's promise.
        let ran = unsafe { launch.run(&mut arguments, words, pointers, &mut *guards) };
        ran.and(fence(&launch))
    }
}

impl<'k> Launch<'k> {
    /// `None` if there is nothing to do.
    ///
    /// # Safety
    ///
    /// The result must not outlive `named`, the arguments' buffers or this thread's capture. It
    /// borrows its stream from one of them, even from a buffer that is then written, because
    /// counting references would cost a tenth of what a launch adds to the driver's time.
    #[inline(always)]
    pub unsafe fn new(
        kernel: &'k Kernel,
        grid: &'k Grid,
        named: Option<&Arc<CudaStream>>,
        arguments: &[Lowered<'_>],
    ) -> Result<Option<Self>> {
        if grid.is_empty() {
            return Ok(None);
        }
        let name = |error| kernel.name_in(error);
        let epoch = Epoch::now();
        let captured = match epoch.has_captures() {
            true => capture::captured_stream(named).map_err(name)?,
            false => None,
        };
        let Some(stream) = captured.as_ref().or(named).or(stream_of(arguments)) else {
            return Err(name(Cause::NoStream.into()));
        };
        check_devices(arguments, stream).map_err(name)?;
        if observer::may_be_present() && is_skipped(kernel, stream, arguments).map_err(name)? {
            return Ok(None);
        }
        let beside = match epoch.has_captures() && captured.is_none() {
            true => Beside::begin(stream).map_err(name)?,
            false => None,
        };
        let mode = match (&captured, &beside) {
            (Some(_), _) => Mode::Captured,
            (None, Some(_)) => Mode::Beside,
            (None, None) => Mode::Plain,
        };
        let stream = beside.as_ref().and_then(Beside::stand_in).unwrap_or(stream);
        // SAFETY: the caller's promise, and `Buffer`'s that it keeps its stream.
        let stream = unsafe { &*Arc::as_ptr(stream) };
        Ok(Some(Launch {
            kernel,
            grid,
            stream,
            mode,
            epoch,
            _beside: beside,
        }))
    }

    pub fn stream(&self) -> &CudaStream {
        self.stream
    }

    #[inline(always)]
    fn fence_if_per_thread(&self) -> Result<()> {
        let context = self.stream.context();
        if driver::is_per_thread(self.stream)
            && context.is_event_tracking()
            && !context.is_in_multi_stream_mode()
        {
            return fence_per_thread_streams(self.stream).map_err(|it| self.kernel.name_in(it));
        }
        Ok(())
    }

    /// # Safety
    ///
    /// As for [`Kernel::launch_lowered`]. Each slice must have room for every argument.
    #[inline(always)]
    pub unsafe fn run<'a>(
        &'a self,
        arguments: &'a mut [Lowered<'_>],
        words: &mut [Words],
        pointers: &mut [Pointers],
        guards: &mut [Guard<'a>],
    ) -> Result<()> {
        let pointers = pointers.as_flattened_mut();
        let mut unfilled = pointers.iter_mut();
        let was_tracking = self.stream.context().is_managing_stream_synchronization();
        let mut has_waited = self.mode != Mode::Plain;
        unrolled(
            arguments.iter_mut().zip(words).zip(&mut *guards),
            #[inline(always)]
            |((argument, words), room)| {
                let guard = pass::acquire(self.stream, self.mode, argument, words, &mut unfilled);
                has_waited |= !guard.is_none();
                // An assignment would drop in place, which pins every guard in memory.
                mem::forget(mem::replace(room, guard))
            },
        );
        // After a wait that failed, the kernel must not run, and a record would hide other work.
        if has_waited && let Err(error) = self.stream.context().check_err() {
            return Err(self.kernel.name_in(explain(error)));
        }
        // SAFETY: the pointers were just filled, and the rest is the caller's promise.
        let mut result = unsafe { self.start(pointers.as_mut_ptr()) };
        unrolled(
            guards.iter_mut(),
            #[inline(always)]
            |guard| {
                let released = mem::replace(guard, Guard::NONE).release(self.stream);
                if released.is_err() && result.is_ok() {
                    result = released;
                }
            },
        );
        let ended = Beside::end(
            self.mode == Mode::Beside,
            self.epoch,
            was_tracking,
            self.stream,
        );
        result
            .and(ended)
            .map_err(|error| self.kernel.name_in(error))
    }

    /// # Safety
    ///
    /// `parameters` must point to a valid value for each parameter, and the kernel must be sound
    /// for them.
    unsafe fn start(&self, parameters: *mut *mut c_void) -> Result<()> {
        let stream = self.stream;
        let context = stream.context();
        let function = self.kernel.function(context)?;
        let geometry = Geometry::new(self.grid, &function.demands)?;
        function.admit(self.grid, &geometry, context)?;

        let module = &function.module;
        let is_captured = self.mode == Mode::Captured;
        if is_captured {
            capture::note_launch(module, || self.kernel.name());
        }
        let checks_bounds = module.manifest.checks_bounds;
        // Inside a capture nothing runs, so the replay does the waiting and the checking.
        let must_wait = (checks_bounds || waits_after_launch())
            && !is_captured
            && !recording::is_capturing(stream)?;
        let _only_checked_launch =
            (must_wait && checks_bounds).then(|| module.reserve_fault_record());
        // SAFETY: `function` made the context current, and the rest is the caller's promise.
        let start = || unsafe { function.start(self.grid, &geometry, stream, parameters) };
        let start = || stand_in::with_checks(self.grid.allows_races, self.grid.step_limit, start);
        let started = match driver::is_profiling() {
            true => profile::record(Subject::kernel(self.kernel), Some(module), stream, start),
            false => start(),
        };
        if observer::may_be_present() && error::was_queued(&started) {
            observer::note_queued();
        }
        if must_wait {
            wait_for_faults(started, module, stream)
        } else {
            started
        }
    }
}

#[inline(always)]
fn is_skipped(
    kernel: &Kernel,
    stream: &Arc<CudaStream>,
    arguments: &[Lowered<'_>],
) -> Result<bool> {
    let mut shown = Vec::new();
    unrolled(
        arguments.iter(),
        #[inline(always)]
        |it| shown.push(Shown::of(it)),
    );
    observer::skips(&Seen {
        kernel,
        stream,
        arguments: &shown,
    })
}

/// For an error that cudarc kept, from a launch's waits or from an earlier drop.
#[cold]
fn explain(error: DriverError) -> Error {
    match error.0 {
        CUresult::CUDA_ERROR_NOT_PERMITTED => Cause::UnifiedElsewhere.into(),
        CUresult::CUDA_ERROR_INVALID_VALUE if Epoch::now().has_captures() => {
            Error::from(error).about(Error::from(Cause::FreeInCapture))
        }
        _ => error.into(),
    }
}

/// A bad index comes before what the virtual GPU has reported, which is likely to follow from it.
#[cold]
fn wait_for_faults(started: Result<()>, module: &Module, stream: &CudaStream) -> Result<()> {
    if !error::was_queued(&started) {
        return started;
    }
    match stream.synchronize() {
        Err(error) if waits_after_launch() => return Err(Error::own_fault(error)),
        finished => finished?,
    }
    bounds::take_fault(module, stream).and(started)
}
