//! State that a forked child must not inherit.

use std::iter;
use std::sync::OnceLock;

/// A value of which a forked child gets a new one.
///
/// A child has its parent's locks but not the threads that would release them, so a lock that is
/// held for long belongs in here.
pub struct PerProcess<T>(OnceLock<Box<Generation<T>>>);

struct Generation<T> {
    process: u32,
    value: T,
    child: PerProcess<T>,
}

impl<T> PerProcess<T> {
    /// The value is made at its first use.
    pub const fn new() -> Self {
        PerProcess(OnceLock::new())
    }

    /// This process's value.
    pub fn get(&self) -> &T
    where
        T: Default,
    {
        let process = std::process::id();
        let newest = iter::successors(self.0.get(), |it| it.child.0.get()).last();
        let place = match newest {
            Some(newest) if newest.process == process => return &newest.value,
            Some(newest) => &newest.child,
            None => self,
        };
        let generation = Box::new(Generation {
            process,
            value: T::default(),
            child: PerProcess::new(),
        });
        &place.0.get_or_init(|| generation).value
    }
}

impl<T> Default for PerProcess<T> {
    fn default() -> Self {
        PerProcess::new()
    }
}
