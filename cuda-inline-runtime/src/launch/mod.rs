//! One launch: choose the stream, check the grid, order the buffers, call the driver.
//!
//! Once a kernel is loaded, this path neither allocates nor locks.

mod function;
pub(crate) mod geometry;
mod grid;

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock};

use cudarc::driver::{CudaStream, SyncOnDrop};
pub(crate) use function::Function;
use geometry::Geometry;
pub use grid::{Config, Dims, Grid, GridOn};

use crate::argument::{Lowered, Memory, Passed};
use crate::error::invalid;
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
    grid: Grid,
    stream: Arc<CudaStream>,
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
        let Some(launch) = Launch::new(self, config.grid(), config.named_stream(), &arguments)?
        else {
            return Ok(());
        };
        let mut slots: [Slot; N] = std::array::from_fn(|_| Slot::default());
        // SAFETY: the caller's promise.
        unsafe { launch.run(&mut arguments, &mut slots, &mut [NO_POINTERS; N]) }
    }
}

impl<'k> Launch<'k> {
    /// `None` if there is nothing to do.
    pub fn new(
        kernel: &'k Kernel,
        grid: Grid,
        named: Option<&Arc<CudaStream>>,
        arguments: &[Lowered<'_>],
    ) -> Result<Option<Self>> {
        if grid.is_empty() {
            return Ok(None);
        }
        let choose = || {
            let captured = graph::captured_stream(named)?;
            let is_captured = captured.is_some();
            let stream = captured.or_else(|| named.or_else(|| stream_of(arguments)).cloned());
            let stream = stream.ok_or_else(|| invalid!("no argument is a buffer, so there is no stream to run on; name one with `.on(&stream)`"))?;
            check_devices(arguments, &stream)?;
            Ok(Some(Launch {
                kernel,
                grid,
                stream,
                is_captured,
            }))
        };
        choose().map_err(|error| kernel.blame(error))
    }

    pub fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }

    /// # Safety
    ///
    /// As for [`Kernel::launch_lowered`]. There must be a slot and pointers for each argument.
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
        let (stream, context) = (&self.stream, self.stream.context());
        let function = self.kernel.function(context)?;
        let geometry = Geometry::new(&self.grid, &function.demands)?;
        function.admit(&self.grid, &geometry, context)?;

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
        let is_tracking = context.is_managing_stream_synchronization();
        if is_tracking {
            context.check_err()?;
        }
        // SAFETY: `pass` filled the pointers, `function` made the context current, and the rest is
        // the caller's promise.
        unsafe { function.start(&self.grid, &geometry, stream, pointers.as_mut_ptr()) }?;
        if is_tracking {
            // The guards record their events now, and leave any error with the context.
            slots.iter_mut().for_each(|slot| slot.guard = None);
            context.check_err()?;
        }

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
                (Some(Memory::Read(buffer)), _) => guarded(buffer.acquire(&self.stream)),
                (Some(Memory::Write(buffer)), _) => guarded(buffer.acquire_mut(&self.stream)),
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

fn guarded((address, guard): (u64, SyncOnDrop<'_>)) -> (u64, Option<SyncOnDrop<'_>>) {
    (address, Some(guard))
}

fn stream_of<'a>(arguments: &'a [Lowered<'_>]) -> Option<&'a Arc<CudaStream>> {
    let written = arguments.iter().filter(|argument| argument.is_written());
    written
        .chain(arguments)
        .find_map(Lowered::buffer)
        .map(|buffer| buffer.stream())
}

/// cudarc does not check this, and the kernel would fault or read another GPU's memory.
fn check_devices(arguments: &[Lowered<'_>], stream: &CudaStream) -> Result<()> {
    let here = stream.context();
    for (position, argument) in (1..).zip(arguments) {
        let Some(there) = argument.buffer().map(|buffer| buffer.stream().context()) else {
            continue;
        };
        if there.cu_ctx() != here.cu_ctx() {
            let context = if there.ordinal() == here.ordinal() {
                "another context of "
            } else {
                ""
            };
            return Err(invalid!(
                "argument {position} is a buffer on {context}GPU {}, but the launch is on GPU {}; \
                 copy it over, or pass a `Ptr` if peer access is on",
                there.ordinal(),
                here.ordinal()
            ));
        }
    }
    Ok(())
}

/// Whether `CUDA_INLINE_SYNC` is on.
#[inline]
pub(crate) fn waits_after_launch() -> bool {
    static IS_ON: OnceLock<bool> = OnceLock::new();
    *IS_ON.get_or_init(|| {
        std::env::var_os("CUDA_INLINE_SYNC").is_some_and(|value| !value.is_empty() && value != "0")
    })
}
