//! One argument during a launch: its value as the driver reads it, and its hold on its buffers.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::CudaStream;

use crate::argument::{ABSENT_LEN, Extent, Held, Lowered, Passed};
use crate::base::error;
use crate::buffer::{Hold, Memory, unrecorded_event, wait_during_pause};
use crate::{Result, capture};

/// Room for an argument's address and length.
pub(crate) type Words = [u64; 2];

/// Room for the driver's pointers to one argument. A slice takes two.
pub(crate) type Pointers = [*mut c_void; 2];
pub(crate) const NO_POINTERS: Pointers = [ptr::null_mut(); 2];

/// How a launch is ordered with other work on its buffers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Plain,
    /// Each replay is.
    Captured,
    /// Another thread is capturing; see [`crate::order::Beside`].
    Beside,
}

/// What an argument leaves to be done once the kernel is queued.
pub(crate) struct Guard<'a> {
    hold: Hold<'a>,
    held: Option<&'a mut dyn Held>,
}

impl Guard<'_> {
    pub const NONE: Self = Guard {
        hold: Hold::Nothing,
        held: None,
    };

    #[inline(always)]
    pub(super) fn is_none(&self) -> bool {
        self.hold.is_nothing() && self.held.is_none()
    }

    #[inline(always)]
    pub(super) fn release(self, stream: &CudaStream) -> Result<()> {
        let released = self.hold.release(stream);
        match self.held {
            Some(held) => released.and(release_held(held, stream)),
            None => released,
        }
    }
}

/// Orders the stream after other work on the argument's buffers, and points the driver at its value.
#[inline(always)]
pub(super) fn acquire<'a, 'p>(
    stream: &'a CudaStream,
    mode: Mode,
    argument: &'a mut Lowered<'_>,
    words: &mut Words,
    pointers: &mut impl Iterator<Item = &'p mut *mut c_void>,
) -> Guard<'a> {
    let extent = argument.extent();
    let Lowered {
        memory,
        passed,
        mut held,
    } = argument.reborrow();
    let hold;
    (words[0], hold) = match (memory, passed) {
        (Some(memory), _) if mode == Mode::Plain => Hold::take(memory, stream),
        (Some(memory), _) => (acquire_only(memory, mode, stream), Hold::Nothing),
        (None, Passed::Address(address)) => (address, Hold::Nothing),
        (None, _) => (0, Hold::Nothing),
    };
    if let Some(held) = &mut held {
        held.lend(&mut |memory| _ = acquire_only(memory, mode, stream));
    }
    point_at(passed, || extent, words, pointers);
    let held = held.filter(|_| mode == Mode::Plain);
    Guard { hold, held }
}

/// Points the driver at an argument whose address, if it has one, is in place.
#[inline(always)]
pub(super) fn point_at<'p>(
    passed: Passed<'_>,
    extent: impl FnOnce() -> Extent,
    [address, len]: &mut Words,
    pointers: &mut impl Iterator<Item = &'p mut *mut c_void>,
) {
    let mut push = |value: *const ()| {
        *pointers.next().expect("each argument has two") = value.cast_mut().cast()
    };
    match passed {
        Passed::Bytes(bytes, _) => push(bytes),
        Passed::Address(_) | Passed::Buffer => push(ptr::from_ref(address).cast()),
        Passed::Slice => {
            *len = extent().len() as u64;
            push(ptr::from_ref(address).cast());
            push(ptr::from_ref(len).cast());
        }
        Passed::NoSlice => {
            (*address, *len) = (0, ABSENT_LEN);
            push(ptr::from_ref(address).cast());
            push(ptr::from_ref(len).cast());
        }
    }
}

/// Makes the waits and gives the address, but keeps nothing for after the kernel.
#[cold]
fn acquire_only(memory: Memory<'_>, mode: Mode, stream: &CudaStream) -> u64 {
    match mode {
        Mode::Captured => return capture::note_buffer(memory),
        Mode::Beside => error::defer(wait_during_pause(memory.buffer(), stream), stream.context()),
        Mode::Plain => {}
    }
    let (address, guard) = memory.acquire(stream);
    unrecorded_event(guard);
    address
}

/// There is no room to keep a hold on any number of buffers, so each is taken anew and released.
fn release_held(held: &mut dyn Held, stream: &CudaStream) -> Result<()> {
    let mut outcome = Ok(());
    held.lend(&mut |memory| {
        let released = Hold::take(memory, stream).1.release(stream);
        if outcome.is_ok() {
            outcome = released;
        }
    });
    outcome
}
