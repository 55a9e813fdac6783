//! Keeping every worker busy.

use std::panic::resume_unwind;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use cuda_inline_model::Abi;

/// The result of `work` for each item, in their order, from a thread for each core. Each has
/// the caller's [`Abi::target`].
pub fn on_every_core<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let results = Vec::from_iter(items.iter().map(|_| Mutex::new(None)));
    for_each_index(items.len(), &|index| {
        let result = work(&items[index]);
        *results[index].lock().expect("it is locked only here") = Some(result);
    });
    let filled = results.into_iter().map(|it| it.into_inner().ok().flatten());
    Vec::from_iter(filled.map(|it| it.expect("every item had its turn")))
}

/// Not generic, since code that starts a thread takes long to build.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let next = AtomicUsize::new(0);
    let target = Abi::target();
    let share: &(dyn Fn() + Sync) = &|| {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        target.as_target(|| turns.take_while(|&index| index < count).for_each(work));
    };
    let threads = if count > 1 { count.min(cores()) } else { 1 };
    thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let spawn = |_| thread::Builder::new().spawn_scoped(scope, share).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        share();
        for helper in helpers {
            helper.join().unwrap_or_else(|panic| resume_unwind(panic));
        }
    });
}

pub(super) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
