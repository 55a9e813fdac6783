//! Lets the tuner and the clock see each launch that a user's closure makes on this thread.

use std::cell::{Cell, RefCell};
use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cudarc::driver::CudaStream;

use crate::argument::{Held, Lowered, Passed};
use crate::base::held_back::IS_HELD_BACK;
use crate::buffer::AnyBuffer;
use crate::{Kernel, Result};

/// On all threads together, so that a launch need not look at its thread's.
static COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The innermost is last.
    static OBSERVERS: RefCell<Vec<*mut dyn Observer>> = const { RefCell::new(Vec::new()) };
    static QUEUED: Cell<u64> = const { Cell::new(0) };
}

/// A launch that is about to be made.
#[cfg_attr(not(feature = "tuner"), allow(dead_code))]
pub(crate) struct Seen<'a> {
    pub kernel: &'a Kernel,
    pub stream: &'a Arc<CudaStream>,
    pub arguments: &'a [Shown<'a>],
}

/// A copy of what an argument is. A reference would keep every launch's arguments out of registers.
#[cfg_attr(not(feature = "tuner"), allow(dead_code))]
pub(crate) struct Shown<'a> {
    /// With whether it is written.
    pub buffer: Option<(&'a dyn AnyBuffer, bool)>,
    pub passed: Passed<'a>,
    pub held: Option<&'a dyn Held>,
}

impl<'a> Shown<'a> {
    #[inline(always)]
    pub fn of(argument: &'a Lowered<'_>) -> Shown<'a> {
        Shown {
            buffer: argument
                .memory
                .as_ref()
                .map(|it| (it.buffer(), it.is_written())),
            passed: argument.passed,
            held: argument.held.as_deref(),
        }
    }
}

#[cfg_attr(not(feature = "tuner"), allow(dead_code))]
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    /// It succeeds without being compiled or run.
    Skip,
    /// It runs, and no observer further out learns of it.
    Run,
    /// It is up to the next observer, and runs if there is none.
    PassOn,
}

/// Its methods must not launch.
pub(crate) trait Observer {
    fn see(&mut self, launch: &Seen<'_>) -> Result<Verdict>;

    /// What it will say of the next launch, if that is valid.
    fn next_verdict(&self) -> Verdict {
        Verdict::PassOn
    }
}

/// Shows `observer` the launches of `work`.
pub(crate) fn during<T>(observer: &mut dyn Observer, work: impl FnOnce() -> T) -> T {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            OBSERVERS.with_borrow_mut(Vec::pop);
            COUNT.fetch_sub(1, Ordering::Relaxed);
            tell_lower_layers();
        }
    }
    // SAFETY: this only forgets a lifetime, and `Leave` takes the pointer back within that.
    let observer: *mut dyn Observer = unsafe { mem::transmute(observer) };
    OBSERVERS.with_borrow_mut(|all| all.push(observer));
    COUNT.fetch_add(1, Ordering::Relaxed);
    let _leave = Leave;
    tell_lower_layers();
    work()
}

fn tell_lower_layers() {
    IS_HELD_BACK.set(next_verdict() == Verdict::Skip);
}

/// `false` if this thread has no observer, and mostly if no other has either.
#[inline]
pub(crate) fn may_be_present() -> bool {
    COUNT.load(Ordering::Relaxed) != 0
}

/// The first verdict that settles the matter, from the innermost observer outwards.
fn ask(mut question: impl FnMut(&mut dyn Observer) -> Result<Verdict>) -> Result<Verdict> {
    let ask_all = |all: &RefCell<Vec<*mut dyn Observer>>| {
        let all = all.borrow_mut();
        // SAFETY: each is lent to `during`, and the `RefCell` keeps out a second borrower.
        let mut verdicts = all.iter().rev().map(|&it| question(unsafe { &mut *it }));
        verdicts.find(|it| !matches!(it, Ok(Verdict::PassOn)))
    };
    let verdict = OBSERVERS.try_with(ask_all).ok().flatten();
    verdict.unwrap_or(Ok(Verdict::PassOn))
}

#[cold]
pub(crate) fn skips(launch: &Seen<'_>) -> Result<bool> {
    let verdict = ask(|observer| observer.see(launch));
    tell_lower_layers();
    Ok(verdict? == Verdict::Skip)
}

/// What will become of this thread's next launch.
pub(crate) fn next_verdict() -> Verdict {
    ask(|observer| Ok(observer.next_verdict())).unwrap_or(Verdict::PassOn)
}

#[cold]
pub(crate) fn note_queued() {
    QUEUED.set(QUEUED.get() + 1);
}

/// The result of `work`, and whether any launch of it reached the GPU.
#[cfg(feature = "tuner")]
pub(crate) fn queues<T>(work: impl FnOnce() -> T) -> (T, bool) {
    struct Bystander;
    impl Observer for Bystander {
        fn see(&mut self, _: &Seen<'_>) -> Result<Verdict> {
            Ok(Verdict::PassOn)
        }
    }
    let before = QUEUED.get();
    let result = during(&mut Bystander, work);
    (result, QUEUED.get() != before)
}
