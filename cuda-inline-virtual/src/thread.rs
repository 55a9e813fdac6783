//! What a call needs to know about the thread that makes it.
//!
//! These thread-locals have no destructor, since cudarc calls the driver from those of others.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ThreadId(u64);

/// The settings of a launch or a copy that the driver's interface has no place for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checks {
    /// Whether the kernel races on purpose, within itself or with other streams.
    pub allows_races: bool,
    /// The most instructions that a thread may take, if not the emulator's default.
    pub step_limit: Option<u64>,
    /// Whether a copy to the host may take bytes that nothing has written.
    pub allows_unwritten_copies: bool,
}

thread_local! {
    static ID: ThreadId = {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        ThreadId(NEXT.fetch_add(1, Ordering::Relaxed))
    };
    static CHECKS: Cell<Checks> = Cell::default();
    static IS_IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs a function of the program's while the driver is locked.
pub(crate) fn as_callback<T>(function: impl FnOnce() -> T) -> T {
    IS_IN_CALLBACK.set(true);
    let result = function();
    IS_IN_CALLBACK.set(false);
    result
}

pub(crate) fn is_in_callback() -> bool {
    IS_IN_CALLBACK.get()
}

impl ThreadId {
    pub fn current() -> ThreadId {
        ID.with(|id| *id)
    }
}

impl Checks {
    /// Applies to the work that `launch` queues or captures on this thread.
    pub fn during<T>(self, launch: impl FnOnce() -> T) -> T {
        let outer = CHECKS.replace(self);
        let result = launch();
        CHECKS.set(outer);
        result
    }

    pub(crate) fn current() -> Checks {
        CHECKS.get()
    }
}
