//! Where NVIDIA's libraries run: in worker processes, or failing that in this one.
//!
//! Within one process NVRTC's threads take turns. It also takes over signals, holds locks that a
//! forked child inherits, and crashes if the process exits under it. A worker has all that to
//! itself, so any thread that calls gets one, and calls from several threads run side by side.

mod in_process;
mod pool;
mod signals;
mod threads;
mod worker;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "elsewhere.rs")]
mod os;

pub use threads::on_every_core;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::native::Call;
use crate::{Error, report};
use pool::Pool;
use worker::{Fault, Worker};

/// How long a worker may use no processor time, at the first try and at the second. The second
/// allows for a file system that is only slow.
const PATIENCE: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(60)];

/// The library's answer to `call`. A worker that dies or gets stuck is replaced once.
pub(crate) fn call<C: Call>(call: &C) -> Result<C::Answer, Error> {
    let mut turn = Pool::get().take_turn(call.shared_start());
    let mut tries = 0;
    loop {
        // One that has waited may have been killed since, which says nothing about this call.
        let is_new = turn.worker.is_none();
        let worker = turn
            .worker
            .take()
            .map_or_else(|| Worker::start(Pool::tidy), Ok);
        match worker.and_then(|worker| worker.call(call, PATIENCE[tries])) {
            Ok((worker, answer)) => {
                turn.worker = Some(worker);
                return Ok(answer?);
            }
            Err(Fault::CannotStart(why)) => {
                announce_fallback(&why);
                return in_process::call(call);
            }
            Err(Fault::Lost(how)) if is_new && tries + 1 == PATIENCE.len() => {
                return Err(lost(&how));
            }
            Err(Fault::Lost(how)) => {
                report::event(format_args!("the compiler's process {how}; trying again"));
                tries += usize::from(is_new);
            }
        }
    }
}

/// If there is no worker, starts one and has it answer `call`, for which nobody waits.
pub(crate) fn warm_up(call: &impl Call) {
    Pool::get().stock(|| {
        let mut worker = Worker::start(Pool::tidy).ok()?;
        worker.call_ahead(call);
        Some(worker)
    });
}

fn announce_fallback(why: &str) {
    static HAS_ANNOUNCED: AtomicBool = AtomicBool::new(false);
    if !HAS_ANNOUNCED.swap(true, Ordering::Relaxed) {
        report::event(format_args!(
            "compiling in this process, as no worker can start: {why}"
        ));
    }
}

fn lost(how: &str) -> Error {
    let summary = format!(
        "the compiler's process {how}, at the second try too; if it was not short of memory or \
         stopped from outside, this code breaks NVRTC: simplify it, or use another toolkit"
    );
    Error::failed("", "", &summary)
}
