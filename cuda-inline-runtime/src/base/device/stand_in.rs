//! What the runtime tells the virtual GPU and asks of it, beyond the driver's own functions.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use cuda_inline_virtual::{self as stand_in, Checks, Description, Fault};
use cudarc::driver::sys::{CUkernel, CUresult};

use super::{FaultKind, IS_VIRTUAL};

pub fn install(notice: Option<&'static str>) -> Result<(), String> {
    stand_in::install(notice).map_err(|obstacle| obstacle.to_string())
}

/// Fails if `CUDA_INLINE_VIRTUAL_GPUS` is wrong.
pub fn start() -> Result<(), String> {
    stand_in::start().map_err(|failure| failure.message.to_string())
}

pub fn describe(kernel: CUkernel, name: String, parameters: Vec<String>, registers: u32) {
    let description = Description {
        name,
        parameters,
        registers,
    };
    stand_in::describe(kernel, description);
}

#[inline]
pub fn describe_buffer(address: u64, len: usize, element_bytes: usize) {
    if IS_VIRTUAL.load(Ordering::Relaxed) {
        stand_in::describe_buffer(address, len, element_bytes);
    }
}

#[inline]
pub fn with_checks<T>(
    allows_races: bool,
    step_limit: Option<u64>,
    launch: impl FnOnce() -> T,
) -> T {
    if !allows_races && step_limit.is_none() {
        return launch();
    }
    let checks = Checks {
        allows_races,
        step_limit,
        ..Checks::default()
    };
    checks.during(launch)
}

/// Lets `copy` bring the host bytes that nothing has written.
#[cfg(feature = "tuner")]
pub fn with_unwritten_bytes<T>(copy: impl FnOnce() -> T) -> T {
    let checks = Checks {
        allows_unwritten_copies: true,
        ..Checks::default()
    };
    checks.during(copy)
}

/// Starts to note the memory that this thread's work touches, which no real driver can tell.
pub fn begin_watch() {
    if IS_VIRTUAL.load(Ordering::Relaxed) {
        stand_in::begin_watch();
    }
}

/// Whether that work is known to have touched a buffer at one of these addresses.
pub fn end_watch(addresses: &BTreeSet<u64>) -> bool {
    IS_VIRTUAL.load(Ordering::Relaxed) && stand_in::end_watch(addresses)
}

/// The report behind a code that a call has just returned, unless a GPU would have refused it too.
pub fn report(code: CUresult) -> Option<(FaultKind, String)> {
    let failure = stand_in::claim_failure(code)?;
    let kind = match failure.fault? {
        Fault::Emulator(kind) => FaultKind::of(kind),
        Fault::StreamOrder => FaultKind::StreamOrder,
    };
    Some((kind, failure.message.to_string()))
}
