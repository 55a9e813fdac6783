//! The one error type.

mod cause;

use std::cell::Cell;
use std::fmt;

pub(crate) use cause::Cause;
use cuda_inline_compiler as compiler;
use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaContext, DriverError};

use super::device::{self, FaultKind, stand_in};

/// The result of anything in this crate that can fail. `?` also turns cudarc's errors into it.
///
/// ```no_run
/// fn main() -> cuda_inline::Result<()> {
///     cuda_inline::context(0)?.synchronize()?;
///     Ok(())
/// }
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, with a message that names the kernel, the cause and the remedy.
///
/// `Debug` prints the message too, because that is what `main` and `unwrap` show.
///
/// ```no_run
/// # use cuda_inline::Error;
/// match cuda_inline::context(0) {
///     Ok(context) => println!("GPU {}", context.ordinal()),
///     Err(Error::NoDevice { .. }) => println!("working on the CPU"),
///     Err(error) => eprintln!("{error}"),
/// }
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// There is no usable driver, or no such GPU.
    #[non_exhaustive]
    NoDevice {
        /// The whole message.
        message: String,
    },
    /// A kernel must be compiled, and there is no NVRTC that can do it.
    #[non_exhaustive]
    NoCompiler {
        /// The whole message.
        message: String,
    },
    /// A kernel does not compile or link, is not what Rust took it for, or does not exist on this
    /// GPU.
    #[non_exhaustive]
    Compile {
        /// The whole message, with the compiler's log.
        message: String,
    },
    /// A call was refused before it reached the GPU: a grid, an argument or a setting is wrong.
    #[non_exhaustive]
    Invalid {
        /// The whole message.
        message: String,
    },
    /// The arguments of a safe call break one of the kernel's conditions.
    #[non_exhaustive]
    Condition {
        /// The whole message.
        message: String,
    },
    /// A `#[kernel]` indexed a slice out of bounds. The context is still usable.
    #[non_exhaustive]
    OutOfBounds {
        /// The name of the slice.
        parameter: String,
        /// The index.
        index: i128,
        /// The length of the slice.
        len: usize,
        /// The whole message, with the block, the thread and the source line.
        message: String,
    },
    /// The emulator or the virtual GPU found a bug, or met something that it does not cover.
    /// Later calls are not affected.
    #[non_exhaustive]
    Emulation {
        /// Which bug it is.
        kind: FaultKind,
        /// The whole message, with the kernel and the source line.
        message: String,
    },
    /// The driver reported an error.
    #[non_exhaustive]
    Driver {
        /// The driver's code.
        error: DriverError,
        /// The whole message.
        message: String,
    },
}

/// The one field that every variant has.
macro_rules! message {
    ($error:expr) => {{
        let (Error::NoDevice { message }
        | Error::NoCompiler { message }
        | Error::Compile { message }
        | Error::Invalid { message }
        | Error::Condition { message }
        | Error::OutOfBounds { message, .. }
        | Error::Emulation { message, .. }
        | Error::Driver { message, .. }) = $error;
        message
    }};
}

impl Error {
    /// Says what the error is about, such as ``kernel `saxpy` ``, unless the virtual GPU has.
    #[cold]
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Error {
        let message = message!(&mut self);
        let prefix = format!("{subject}: ");
        if !message.starts_with(&prefix) {
            message.insert_str(0, &prefix);
        }
        self
    }

    /// Something that only a real GPU has.
    #[cfg(feature = "emulator")]
    pub(crate) fn unsupported(message: String) -> Error {
        let kind = FaultKind::Unsupported;
        Error::Emulation { kind, message }
    }

    /// For a replay's wait on the event of a buffer, which lives only as long as the buffer does.
    #[cold]
    pub(crate) fn of_replay_wait(error: DriverError) -> Error {
        let converted = Error::from(error);
        if error.0 != CUresult::CUDA_ERROR_INVALID_HANDLE || !device::is_virtual() {
            return converted;
        }
        let message = "a graph was replayed after one of its buffers had been dropped; a graph \
                       borrows nothing, so keep its buffers for as long as you replay it";
        let (kind, message) = (FaultKind::UseAfterFree, message.to_owned());
        Error::Emulation { kind, message }
    }

    /// A fault that is known to come from the launch just made.
    pub(crate) fn own_fault(error: DriverError) -> Error {
        let message = format!(
            "it faulted with {}; run under `compute-sanitizer` to see the source line",
            device::describe(error)
        );
        Error::Driver { error, message }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(message!(self))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}

impl From<DriverError> for Error {
    #[cold]
    fn from(error: DriverError) -> Error {
        if let Some((kind, message)) = stand_in::report(error.0) {
            return Error::Emulation { kind, message };
        }
        let mut message = device::describe(error);
        if is_sticky(error.0) {
            message += ". This fault ends the context and may come from an earlier launch; \
                        set CUDA_INLINE_SYNC=1 to have the kernel that caused it named";
        }
        let is_refused_free = error.0 == CUresult::CUDA_ERROR_INVALID_VALUE && IS_IN_CAPTURE.get();
        match is_refused_free {
            true => Error::Driver { error, message }.about(Error::from(Cause::FreeInCapture)),
            false => Error::Driver { error, message },
        }
    }
}

thread_local! {
    static IS_IN_CAPTURE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which must not unwind, and explains the driver's errors as a capture's. cudarc keeps
/// the error of a drop for its next call, so only the user's `?` on that call lets us see it.
pub(crate) fn in_capture<T>(work: impl FnOnce() -> T) -> T {
    IS_IN_CAPTURE.set(true);
    let result = work();
    IS_IN_CAPTURE.set(false);
    result
}

/// Whether the call with this outcome queued its work, which the virtual GPU's report does not undo.
pub(crate) fn was_queued(outcome: &Result<()>) -> bool {
    matches!(outcome, Ok(()) | Err(Error::Emulation { .. }))
}

/// Leaves the error with the context, as cudarc does where it cannot return one.
#[inline]
pub(crate) fn defer(outcome: Result<()>, context: &CudaContext) {
    let code = |error| match error {
        Error::Driver { error, .. } => error,
        _ => DriverError(CUresult::CUDA_ERROR_UNKNOWN),
    };
    context.record_err(outcome.map_err(code));
}

/// Not a `From`, which would make the compiler crate part of the public interface.
pub(crate) fn from_compiler(error: compiler::Error) -> Error {
    let message = error.to_string();
    match error {
        compiler::Error::NoToolkit(_) | compiler::Error::Unsupported(_) => {
            Error::NoCompiler { message }
        }
        compiler::Error::Invalid(_) => Error::Invalid { message },
        compiler::Error::Failed { .. } => Error::Compile { message },
    }
}

#[cfg(feature = "emulator")]
pub(crate) fn from_emulator(error: cuda_inline_emulator::Error) -> Error {
    Error::Emulation {
        kind: FaultKind::of(error.kind()),
        message: error.to_string(),
    }
}

/// Whether the driver repeats this error on every later call in the context.
fn is_sticky(code: CUresult) -> bool {
    use CUresult::*;
    matches!(
        code,
        CUDA_ERROR_ILLEGAL_ADDRESS
            | CUDA_ERROR_LAUNCH_TIMEOUT
            | CUDA_ERROR_ASSERT
            | CUDA_ERROR_HARDWARE_STACK_ERROR
            | CUDA_ERROR_ILLEGAL_INSTRUCTION
            | CUDA_ERROR_MISALIGNED_ADDRESS
            | CUDA_ERROR_INVALID_ADDRESS_SPACE
            | CUDA_ERROR_INVALID_PC
            | CUDA_ERROR_LAUNCH_FAILED
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sticky_error_points_to_earlier_launches() {
        let print = |code| format!("{:?}", Error::from(DriverError(code)));
        let sticky = print(CUresult::CUDA_ERROR_ILLEGAL_ADDRESS);
        assert!(sticky.starts_with("CUDA_ERROR_ILLEGAL_ADDRESS"), "{sticky}");
        assert!(
            sticky.contains("earlier launch; set CUDA_INLINE_SYNC=1"),
            "{sticky}"
        );
        assert!(!print(CUresult::CUDA_ERROR_OUT_OF_MEMORY).contains("earlier"));
    }
}
