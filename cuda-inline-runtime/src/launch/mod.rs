//! One launch: choose the stream, check the grid, order the buffers, call the driver.
//!
//! Once a kernel is loaded, this path neither allocates nor locks.

mod function;
pub(crate) mod geometry;
mod grid;
mod stream;

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};

use cudarc::driver::{CudaStream, SyncOnDrop};
pub(crate) use function::Function;
use geometry::Geometry;
pub use grid::{Config, Dims, Grid, GridOn};
use stream::{check_devices, no_stream, stream_of};

use crate::argument::{Lowered, Memory, Passed};
use crate::{Error, Kernel, Result, bounds, driver, graph};

/// Room for what one argument needs while it is being passed.
#[derive(Default)]
pub(crate) struct Slot<'a> {
    address: u64,
    len: u64,
    guard: Option<SyncOnDrop<'a>>,
}

/// Room for the driver's pointers to one argument. A slice takes two.
pub(crate) type Pointers = [*mut c_void; 2];
pub(crate) const NO_POINTERS: Pointers = [ptr::null_mut(); 2];

/// A launch whose stream is chosen.
pub(crate) struct Launch<'a> {
    kernel: &'a Kernel,
    grid: &'a Grid,
    stream: &'a CudaStream,
    is_captured: bool,
}

impl Kernel {
    /// Launches with arguments whose number is known at build.
    ///
    /// # Safety
    ///
    /// The arguments must be of the kernel's types, and the kernel must be sound for them.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn launch_lowered<const N: usize>(
        &self,
        config: impl Config,
        mut arguments: [Lowered<'_>; N],
    ) -> Result<()> {
        let grid = config.grid();
        // SAFETY: the config and the arguments outlive the launch.
        let launch = unsafe { Launch::new(self, &grid, config.named_stream(), &arguments) }?;
        let Some(launch) = launch else {
            return Ok(());
        };
        let mut slots: [Slot; N] = std::array::from_fn(|_| Slot::default());
        // SAFETY: the caller's promise.
        unsafe { launch.run(&mut arguments, &mut slots, &mut [NO_POINTERS; N]) }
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
    #[inline]
    pub unsafe fn new(
        kernel: &'k Kernel,
        grid: &'k Grid,
        named: Option<&Arc<CudaStream>>,
        arguments: &[Lowered<'_>],
    ) -> Result<Option<Self>> {
        if grid.is_empty() {
            return Ok(None);
        }
        let captured = graph::captured_stream(named).map_err(|error| kernel.blame(error))?;
        let Some(stream) = captured.as_ref().or(named).or_else(|| stream_of(arguments)) else {
            return Err(kernel.blame(no_stream()));
        };
        check_devices(arguments, stream).map_err(|error| kernel.blame(error))?;
        // SAFETY: the caller's promise, and `Buffer`'s that it keeps its stream.
        let stream = unsafe { &*Arc::as_ptr(stream) };
        Ok(Some(Launch {
            kernel,
            grid,
            stream,
            is_captured: captured.is_some(),
        }))
    }

    pub fn stream(&self) -> &CudaStream {
        self.stream
    }

    /// # Safety
    ///
    /// As for [`Kernel::launch_lowered`]. There must be a slot and pointers for each argument.
    #[inline]
    pub unsafe fn run<'a>(
        &'a self,
        arguments: &'a mut [Lowered<'_>],
        slots: &mut [Slot<'a>],
        pointers: &mut [Pointers],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.try_run(arguments, slots, pointers) }
            .map_err(|error| self.kernel.blame(error))
    }

    /// # Safety
    ///
    /// As for [`Launch::run`].
    #[inline]
    unsafe fn try_run<'a>(
        &'a self,
        arguments: &'a mut [Lowered<'_>],
        slots: &mut [Slot<'a>],
        pointers: &mut [Pointers],
    ) -> Result<()> {
        let (stream, context) = (self.stream, self.stream.context());
        let function = self.kernel.function(context)?;
        let geometry = Geometry::new(self.grid, &function.demands)?;
        function.admit(self.grid, &geometry, context)?;

        // Inside a capture nothing runs, so the replay does the waiting and the checking.
        let must_wait = (function.module.checks_bounds || waits_after_launch())
            && !self.is_captured
            && !driver::is_capturing(stream)?;
        let _only_checked_launch = (must_wait && function.module.checks_bounds)
            .then(|| function.module.reserve_fault_record());
        if self.is_captured {
            graph::note_module(self.kernel, &function.module);
        }

        let pointers = pointers.as_flattened_mut();
        self.pass(arguments, slots, pointers);
        // SAFETY: `pass` filled the pointers, `function` made the context current, and the rest is
        // the caller's promise.
        let started =
            unsafe { function.start(self.grid, &geometry, stream, pointers.as_mut_ptr()) };
        if context.is_managing_stream_synchronization() {
            // The guards record their events now. An error from that, or from the waits before, is
            // left with the context.
            slots.iter_mut().for_each(|slot| slot.guard = None);
            context.check_err()?;
        }
        started?;

        if must_wait {
            stream.synchronize().map_err(|error| {
                if waits_after_launch() {
                    Error::own_fault(error)
                } else {
                    error.into()
                }
            })?;
            bounds::take_fault(&function.module, stream)?;
        }
        Ok(())
    }

    /// Orders the stream after other work on each buffer, and points the driver at each value.
    #[inline]
    fn pass<'a>(
        &'a self,
        arguments: &'a mut [Lowered<'_>],
        slots: &mut [Slot<'a>],
        pointers: &mut [*mut c_void],
    ) {
        let mut pointers = pointers.iter_mut();
        let mut push = |value: *const ()| {
            *pointers.next().expect("each argument has two") = value.cast_mut().cast()
        };
        for (argument, slot) in arguments.iter_mut().zip(slots) {
            let passed = argument.passed;
            if let Passed::Slice = passed {
                slot.len = argument.extent().len() as u64;
            }
            (slot.address, slot.guard) = match (&mut argument.memory, passed) {
                (Some(memory), _) if self.is_captured => (graph::note_buffer(memory), None),
                (Some(Memory::Read(buffer)), _) => guarded(buffer.acquire(self.stream)),
                (Some(Memory::Write(buffer)), _) => guarded(buffer.acquire_mut(self.stream)),
                (None, Passed::Address(address)) => (address, None),
                (None, _) => (0, None),
            };
            match passed {
                Passed::Bytes(bytes, _) => push(bytes),
                Passed::Address(_) | Passed::Buffer => push((&raw const slot.address).cast()),
                Passed::Slice => {
                    push((&raw const slot.address).cast());
                    push((&raw const slot.len).cast());
                }
            }
        }
    }
}

#[inline]
fn guarded((address, guard): (u64, SyncOnDrop<'_>)) -> (u64, Option<SyncOnDrop<'_>>) {
    (address, Some(guard))
}

/// Whether `CUDA_INLINE_SYNC` is on.
#[inline]
pub(crate) fn waits_after_launch() -> bool {
    static IS_ON: OnceLock<bool> = OnceLock::new();
    *IS_ON.get_or_init(|| {
        std::env::var_os("CUDA_INLINE_SYNC").is_some_and(|value| !value.is_empty() && value != "0")
    })
}
