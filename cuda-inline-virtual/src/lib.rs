//! Internal to cuda-inline: a stand-in for NVIDIA's driver, backed by the emulator.
//!
//! After [`install`], cudarc's calls to the driver come here. Work runs as it is queued, on the
//! calling thread, and a bug is the result of the call that queued it. A call returns only a code,
//! and [`claim_failure`] has the rest.

// From the outside in: `library` has the loader export the functions of `api`, which read their
// arguments and call `driver`, which has the rules of contexts, streams and captures, and hands
// work to `machine`, which runs it and has `order` judge it.

mod api;
mod capture;
mod code;
mod context;
mod driver;
mod failure;
mod gpu;
mod graph;
mod handle;
mod heap;
mod host;
mod library;
mod machine;
mod order;
mod padding;
mod pages;
mod report;
mod stream;
mod thread;
mod work;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

pub use api::claim_failure;
pub use code::Description;
use cudarc::driver::sys::CUkernel;
use driver::Driver;
pub use failure::{Failure, Fault};
pub use library::Obstacle;
pub use thread::Checks;
use thread::ThreadId;

/// Takes the driver's place in this process, for good. Later calls do nothing.
///
/// `notice` is a line for stderr, to be printed if and when the virtual GPU is first used.
pub fn install(notice: Option<&'static str>) -> Result<(), Obstacle> {
    static IS_INSTALLED: Mutex<bool> = Mutex::new(false);
    let mut is_installed = IS_INSTALLED.lock().unwrap_or_else(PoisonError::into_inner);
    if !*is_installed {
        library::load(&api::symbols())?;
        tell(|driver| driver.notice = notice);
        *is_installed = true;
    }
    Ok(())
}

/// Does what `cuInit` does: reads which GPUs to stand for, unless that is known.
pub fn start() -> Result<(), Failure> {
    api::with_driver(Driver::start)
}

/// Tells of a loaded kernel what its PTX does not say.
pub fn describe(kernel: CUkernel, description: Description) {
    let kernel = handle::KernelId(kernel.addr() as u64);
    tell(|driver| {
        if let Ok(kernel) = driver.machine.code.kernels.get_mut(kernel) {
            kernel.description = Arc::new(description);
        }
    });
}

/// Tells the size of a buffer's elements, by which one that a kernel forgot differs from padding.
pub fn describe_buffer(address: u64, len: usize, element_bytes: usize) {
    tell(|driver| (driver.machine.heap).note_elements(address, len, element_bytes));
}

/// Starts to note what this thread's work touches. Captured work does not run, and so touches nothing.
pub fn begin_watch() {
    tell(|driver| drop((driver.machine.watched).insert(ThreadId::current(), BTreeSet::new())));
}

/// Whether this thread's work since [`begin_watch`] touched an allocation that holds one of these.
pub fn end_watch(addresses: &BTreeSet<u64>) -> bool {
    let mut has_touched = false;
    tell(|Driver { machine, .. }| {
        let touched = machine.watched.remove(&ThreadId::current());
        let mut allocations = addresses.iter().filter_map(|&it| machine.heap.holding(it));
        has_touched = touched.is_some_and(|all| allocations.any(|it| all.contains(&it.base)));
    });
    has_touched
}

/// In a callback this does nothing, and the driver call that it prepares for is refused.
fn tell(news: impl FnOnce(&mut Driver)) {
    let told = api::with_driver(|driver| {
        news(driver);
        Ok(())
    });
    told.ok();
}
