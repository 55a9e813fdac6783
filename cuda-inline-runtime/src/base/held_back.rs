//! Whether a tuner is holding back this thread's launches, for the layers below its observer.

use std::cell::Cell;

thread_local! {
    pub(crate) static IS_HELD_BACK: Cell<bool> = const { Cell::new(false) };
}
