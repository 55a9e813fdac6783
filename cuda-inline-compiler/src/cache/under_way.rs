//! One compile for all the threads that ask for the same thing at once.

use crate::{PerProcess, Version};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A key's digest, and the driver, which decides whether PTX will do.
type Id = ([u8; 32], Option<Version>);

pub(super) struct UnderWay<T>(PerProcess<Mutex<BTreeMap<Id, Arc<OnceLock<T>>>>>);

impl<T: Clone> UnderWay<T> {
    pub fn new() -> UnderWay<T> {
        UnderWay(PerProcess::new())
    }

    /// The result of `work`, or of the same work under way in another thread; and whether ours ran.
    pub fn join(&self, id: Id, work: impl FnOnce() -> T) -> (T, bool) {
        let under_way = || self.0.get().lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = under_way().entry(id).or_default().clone();
        let mut led = false;
        let result = outcome.get_or_init(|| {
            led = true;
            work()
        });
        if led {
            under_way().remove(&id);
        }
        (result.clone(), led)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::mpsc;
    use std::thread;
    use std::time::Duration;

    #[test]
    fn different_work_runs_at_the_same_time() {
        let under_way = UnderWay::new();
        let (sender, receiver) = mpsc::channel();
        thread::scope(|scope| {
            let (met, _) = under_way.join(([1; 32], None), || {
                scope.spawn(|| under_way.join(([2; 32], None), || sender.send(()).is_ok()));
                receiver.recv_timeout(Duration::from_secs(60)).is_ok()
            });
            assert!(met);
        });
        assert!(under_way.0.get().lock().unwrap().is_empty());
    }
}
