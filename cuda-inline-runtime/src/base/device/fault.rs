//! The classes of bug that the emulator and the virtual GPU report.

/// What an [`Error::Emulation`](crate::Error::Emulation) reports, so that a test need not match
/// its text.
///
/// ```
/// # use cuda_inline_runtime::{Error, FaultKind};
/// fn is_race(error: &Error) -> bool {
///     matches!(error, Error::Emulation { kind: FaultKind::Race | FaultKind::StreamOrder, .. })
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access fell outside the allocation, slice, variable or array that its pointer came from.
    OutOfBounds,
    /// Memory was used after it was freed, or freed while other work might still use it.
    UseAfterFree,
    /// A value came from global, shared or local memory that nothing had written.
    Unwritten,
    /// An address was not a multiple of the size of the access.
    Misaligned,
    /// A pointer was null, or led to nothing that the kernel may reach or free.
    InvalidAddress,
    /// A kernel used a pointer to the host's ordinary memory.
    HostPointer,
    /// A kernel used memory of another GPU or context, without peer access.
    ForeignPointer,
    /// A kernel wrote to a read-only slice or to constant memory.
    ReadOnly,
    /// Two threads of a launch touched the same memory, one writing, with nothing to order them.
    Race,
    /// Work on two streams touched the same memory, one writing, with nothing to order it.
    StreamOrder,
    /// Threads wait at a barrier or a warp operation that the others cannot reach.
    BarrierDivergence,
    /// A value was shuffled from a lane that took no part in the shuffle.
    InactiveLane,
    /// A warp ran past the step limit.
    StepLimit,
    /// A thread's calls nested too deeply, or its local arrays were too large.
    StackOverflow,
    /// An `assert` failed.
    Assertion,
    /// A thread called `__trap()`, or reached code that the compiler took to be unreachable.
    Trap,
    /// A `printf` has a format that a GPU prints as garbage.
    Format,
    /// It needs something that only a real GPU has. This is no bug in the program.
    Unsupported,
    /// None of the above; the message says what.
    Other,
}

#[cfg(feature = "emulator")]
impl FaultKind {
    /// Not a `From`, which would make the emulator's crate part of the public interface.
    pub(crate) fn of(kind: cuda_inline_emulator::ErrorKind) -> FaultKind {
        use cuda_inline_emulator::ErrorKind::*;
        match kind {
            OutOfBounds => FaultKind::OutOfBounds,
            UseAfterFree => FaultKind::UseAfterFree,
            UnwrittenGlobal | UnwrittenShared | UnwrittenLocal => FaultKind::Unwritten,
            Misaligned => FaultKind::Misaligned,
            InvalidAddress | InvalidFree => FaultKind::InvalidAddress,
            HostPointer => FaultKind::HostPointer,
            ForeignPointer => FaultKind::ForeignPointer,
            ReadOnly => FaultKind::ReadOnly,
            Race => FaultKind::Race,
            BarrierDivergence => FaultKind::BarrierDivergence,
            InactiveLane => FaultKind::InactiveLane,
            StepLimit => FaultKind::StepLimit,
            StackOverflow => FaultKind::StackOverflow,
            Assertion => FaultKind::Assertion,
            Trap => FaultKind::Trap,
            Format => FaultKind::Format,
            Unsupported | Parse => FaultKind::Unsupported,
            _ => FaultKind::Other,
        }
    }
}
