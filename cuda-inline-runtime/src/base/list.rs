//! A list that only grows, so that reading it takes no lock.

use std::iter;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use cuda_inline_compiler::PerProcess;

/// Values by key, each made once and never moved.
pub(crate) struct List<K, V> {
    head: Link<K, V>,
    /// Held for a whole compile, during which the process may fork.
    growing: PerProcess<Mutex<()>>,
}

type Link<K, V> = OnceLock<Box<Node<K, V>>>;

struct Node<K, V> {
    key: K,
    value: V,
    next: Link<K, V>,
}

impl<K: PartialEq, V> List<K, V> {
    pub const fn new() -> Self {
        List {
            head: OnceLock::new(),
            growing: PerProcess::new(),
        }
    }

    #[inline]
    fn nodes(&self) -> impl Iterator<Item = &Node<K, V>> {
        iter::successors(self.head.get(), |node| node.next.get()).map(|node| &**node)
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.nodes().map(|node| &node.value)
    }

    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(|it| it == key)
    }

    #[inline]
    pub fn find(&self, is_wanted: impl Fn(&K) -> bool) -> Option<&V> {
        Some(&self.nodes().find(|node| is_wanted(&node.key))?.value)
    }

    /// The value for `key`. Threads that find none wait while one of them makes it.
    #[inline]
    pub fn get_or_try_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<&V, E> {
        match self.get(&key) {
            Some(value) => Ok(value),
            None => self.grow(key, make),
        }
    }

    #[inline]
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V) -> &V {
        let Ok(value) = self.get_or_try_make(key, || Ok::<_, std::convert::Infallible>(make()));
        value
    }

    #[cold]
    fn grow<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<&V, E> {
        let _growing = lock(self.growing.get());
        if let Some(value) = self.get(&key) {
            return Ok(value);
        }
        let node = Box::new(Node {
            key,
            value: make()?,
            next: OnceLock::new(),
        });
        let end = self.nodes().last().map_or(&self.head, |last| &last.next);
        Ok(&end.get_or_init(|| node).value)
    }
}

/// Locks `mutex` even if a thread panicked under it: nothing here is left half-changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::*;

    #[test]
    fn each_value_is_made_once() {
        let list = List::new();
        let made = AtomicUsize::new(0);
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    for key in 0..100 {
                        let make = || (made.fetch_add(1, Relaxed), key * 2).1;
                        assert_eq!(*list.get_or_make(key, make), key * 2);
                    }
                });
            }
        });
        assert_eq!(made.into_inner(), 100);
    }

    #[test]
    fn a_failure_is_not_remembered() {
        let list = List::new();
        assert_eq!(list.get_or_try_make(1, || Err("no")), Err("no"));
        assert_eq!(list.get_or_try_make(1, || Ok::<_, ()>(5)), Ok(&5));
    }
}
