//! The short way through a launch, for when there is nothing to order.
//!
//! That is so while no thread captures, if every buffer is a slice of cudarc's, on one stream, in a
//! context without event tracking. The kernel must be loaded, and neither it nor the grid may ask
//! for anything special. The driver's call pushes our code out of the processor's caches, so the
//! length of this path is most of what a launch adds to it. It words no refusal: the long way does.

use std::sync::Arc;

use cudarc::driver::CudaStream;

use super::pass::{Pointers, Words, point_at};
use super::unrolled::unrolled;
use crate::argument::{Lowered, Passed};
use crate::base::driver;
use crate::order::Beside;
use crate::order::pause::Epoch;
use crate::{Grid, Kernel, Result};

/// Points the driver at each argument and gives the stream, or gives `None` if this way will not do.
#[inline(always)]
pub(super) fn pass<'a>(
    named: Option<&'a Arc<CudaStream>>,
    arguments: &'a [Lowered<'_>],
    words: &mut [Words],
    pointers: &mut [Pointers],
) -> Option<&'a CudaStream> {
    let mut unfilled = pointers.as_flattened_mut().iter_mut();
    let mut stream = named;
    let mut is_plain = true;
    unrolled(
        arguments.iter().zip(words),
        #[inline(always)]
        |(argument, words)| {
            is_plain &= argument.held.is_none();
            if is_plain && let Some(memory) = &argument.memory {
                let Some((address, own)) = memory.buffer().untracked(memory.is_written()) else {
                    is_plain = false;
                    return;
                };
                words[0] = address;
                is_plain = is_same(stream.get_or_insert(own), own);
            }
            if let Passed::Address(address) = argument.passed {
                words[0] = address;
            }
            point_at(argument.passed, || argument.extent(), words, &mut unfilled);
        },
    );
    let stream = stream.filter(|_| is_plain)?;
    let is_ordered = stream.context().is_managing_stream_synchronization();
    (!is_ordered && !driver::is_per_thread(stream)).then_some(stream)
}

/// Queues the kernel, or gives `None` if this way will not do.
///
/// # Safety
///
/// `pointers` must point to a valid value for each parameter, and the kernel must be sound for them.
pub(super) unsafe fn run(
    kernel: &Kernel,
    grid: &Grid,
    stream: &CudaStream,
    began_in: Epoch,
    pointers: &mut [Pointers],
) -> Option<Result<()>> {
    let function = kernel.loaded(stream.context())?;
    let geometry = function.plain_geometry(grid)?;
    driver::bind(stream.context()).ok()?;
    // SAFETY: the context is current, and the rest is the caller's promise.
    let started = unsafe { function.start(grid, &geometry, stream, pointers.as_mut_ptr().cast()) };
    match started.and_then(|()| Beside::end(false, began_in, false, stream)) {
        Ok(()) => Some(Ok(())),
        Err(error) => Some(Err(kernel.name_in(error))),
    }
}

/// Each call of `default_stream` makes another object for the same stream.
#[inline(always)]
fn is_same(one: &CudaStream, other: &CudaStream) -> bool {
    one.cu_stream() == other.cu_stream() && Arc::ptr_eq(one.context(), other.context())
}
