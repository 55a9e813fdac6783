//! Which stream a launch runs on, and whether its buffers can be used there.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream};

use crate::argument::Lowered;
use crate::error::invalid;
use crate::{Error, Result};

/// The stream of the first written buffer, or else of the first buffer.
#[inline]
pub fn stream_of<'a>(arguments: &'a [Lowered<'_>]) -> Option<&'a Arc<CudaStream>> {
    let written = arguments.iter().find(|argument| argument.is_written());
    let buffer = written.map_or_else(
        || arguments.iter().find_map(Lowered::buffer),
        Lowered::buffer,
    );
    buffer.map(|buffer| buffer.stream())
}

#[cold]
pub fn no_stream() -> Error {
    invalid!(
        "no argument is a buffer, so there is no stream to run on; name one with `.on(&stream)`"
    )
}

/// cudarc does not check this. The kernel would fault, or race with the buffer's other work.
#[inline]
pub fn check_devices(arguments: &[Lowered<'_>], stream: &CudaStream) -> Result<()> {
    for (position, argument) in (1..).zip(arguments) {
        if let Some(own) = argument.buffer().map(|buffer| buffer.stream())
            && !Arc::ptr_eq(own.context(), stream.context())
            && **own != *stream
        {
            return Err(foreign_buffer(position, own.context(), stream.context()));
        }
    }
    Ok(())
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
