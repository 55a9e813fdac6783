//! Which stream a launch runs on, and whether its buffers can be used there.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream};

use super::unrolled;
use crate::argument::Lowered;
use crate::error::invalid;
use crate::{Error, Result};

/// The stream of the first written buffer, or else of the first buffer.
#[inline(always)]
pub fn stream_of<'a>(arguments: &'a [Lowered<'_>]) -> Option<&'a Arc<CudaStream>> {
    let (mut first, mut first_written) = (None, None);
    unrolled(
        arguments.iter(),
        #[inline(always)]
        |argument| {
            first = first.or(argument.stream());
            if argument.is_written() {
                first_written = first_written.or(argument.stream());
            }
        },
    );
    first_written.or(first)
}

#[cold]
pub fn no_stream() -> Error {
    invalid!(
        "no argument is a buffer, so there is no stream to run on; name one with `.on(&stream)`"
    )
}

/// cudarc does not check this. The kernel would fault, or race with the buffer's other work.
#[inline(always)]
pub fn check_devices(arguments: &[Lowered<'_>], stream: &CudaStream) -> Result<()> {
    let (mut position, mut foreign) = (0, None);
    unrolled(
        arguments.iter(),
        #[inline(always)]
        |argument| {
            position += 1;
            if let Some(own) = argument.stream()
                && !Arc::ptr_eq(own.context(), stream.context())
                && **own != *stream
            {
                foreign = foreign.or(Some((position, own.context())));
            }
        },
    );
    match foreign {
        Some((position, there)) => Err(foreign_buffer(position, there, stream.context())),
        None => Ok(()),
    }
}

#[cold]
fn foreign_buffer(position: usize, there: &CudaContext, here: &CudaContext) -> Error {
    if there == here {
        return invalid!(
            "argument {position} is a buffer from another `CudaContext` object and another stream, \
             which cudarc cannot order with this one; make the stream from the buffer's `context()`"
        );
    }
    let is_same_gpu = there.ordinal() == here.ordinal();
    invalid!(
        "argument {position} is a buffer on {}GPU {}, but the launch is on GPU {}; \
         copy it over, or pass a `Ptr` if peer access is on",
        if is_same_gpu {
            "another context of "
        } else {
            ""
        },
        there.ordinal(),
        here.ordinal()
    )
}
