//! Compiling many kernels at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use cudarc::driver::CudaContext;

use crate::{Kernel, Result};

/// Compiles and loads many kernels, on every core: `preload_all(&context, &[&a(), &b()])`.
///
/// # Errors
///
/// The error of the first kernel that failed. The others are loaded all the same.
pub fn preload_all(context: &Arc<CudaContext>, kernels: &[&Kernel]) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = || {
        let turns = std::iter::from_fn(|| Some(next.fetch_add(1, Ordering::Relaxed)));
        let turns = turns.take_while(|&index| index < kernels.len());
        let failures =
            turns.filter_map(|index| Some((index, kernels[index].preload(context).err()?)));
        failures.min_by_key(|(index, _)| *index)
    };
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(kernels.len());
    let failure = std::thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let own = work();
        let join = |helper: std::thread::ScopedJoinHandle<_>| {
            helper
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        helpers
            .into_iter()
            .filter_map(join)
            .chain(own)
            .min_by_key(|(index, _)| *index)
    });
    failure.map_or(Ok(()), |(_, error)| Err(error))
}
