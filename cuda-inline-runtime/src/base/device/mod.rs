//! Chooses between NVIDIA's driver and the virtual GPU, once for the process.
//!
//! cudarc panics when the driver library or one of its functions is missing, even to print an
//! error, so the library is looked at here first.

mod fault;
#[cfg_attr(not(feature = "emulator"), path = "absent.rs")]
pub(crate) mod stand_in;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};

use cuda_inline_compiler::Version;
use cuda_inline_compiler::driver::{self, Driver};
use cudarc::driver::DriverError;
pub use fault::FaultKind;
use once_cell::sync::OnceCell;

use super::lock;

const VARIABLE: &str = "CUDA_INLINE_DEVICE";

const AUTO_NOTICE: &str =
    "cuda-inline: no NVIDIA driver was found, so CUDA_INLINE_DEVICE=auto uses the virtual GPU";

static IS_VIRTUAL: AtomicBool = AtomicBool::new(false);

/// Keeps one thread from opening the real driver while another puts the virtual one in its place.
static LOADING: Mutex<()> = Mutex::new(());

/// Whether this process runs on the virtual GPU, so that a test can choose a small size.
///
/// ```
/// # use cuda_inline_runtime::is_virtual;
/// let n = if is_virtual() { 1 << 10 } else { 1 << 24 };
/// ```
pub fn is_virtual() -> bool {
    follow_environment().is_ok() && IS_VIRTUAL.load(Ordering::Acquire)
}

/// Does what `CUDA_INLINE_DEVICE` says, unless the program has asked for the virtual GPU itself.
fn follow_environment() -> Result<(), String> {
    static FOLLOWED: OnceLock<Result<(), String>> = OnceLock::new();
    if IS_VIRTUAL.load(Ordering::Acquire) {
        return Ok(());
    }
    let choice = std::env::var_os(VARIABLE).unwrap_or_default();
    let follow = || match &*choice.to_string_lossy() {
        "" | "gpu" => Ok(()),
        "virtual" => {
            go_virtual(None).map_err(|cause| format!("{VARIABLE} is `virtual`, but {cause}"))
        }
        "auto" if open_library().is_some() => Ok(()),
        "auto" => go_virtual(Some(AUTO_NOTICE)).map_err(|cause| {
            format!("{VARIABLE} is `auto` and no NVIDIA driver was found, but {cause}")
        }),
        other => Err(format!(
            "{VARIABLE} is {other:?}; set it to `gpu`, `virtual` or `auto`"
        )),
    };
    FOLLOWED.get_or_init(follow).clone()
}

pub(crate) fn go_virtual(notice: Option<&'static str>) -> Result<(), String> {
    let _loading = lock(&LOADING);
    stand_in::install(notice)?;
    IS_VIRTUAL.store(true, Ordering::Release);
    Ok(())
}

/// The library that cudarc will find.
fn open_library() -> Option<Driver> {
    let _loading = lock(&LOADING);
    Driver::open().ok()
}

/// The newest CUDA version that the driver supports.
pub(crate) fn version() -> Result<Version, String> {
    static VERSION: OnceCell<Version> = OnceCell::new();
    // A failure is not kept, since the virtual GPU may yet be asked for.
    VERSION.get_or_try_init(probe).copied()
}

fn probe() -> Result<Version, String> {
    follow_environment()?;
    if is_virtual() {
        stand_in::start()?;
    }
    let driver = open_library().ok_or_else(|| {
        format!(
            "no NVIDIA driver was found ({} did not load); install one that supports CUDA {} \
             or later, give the container access to the GPU, or run on the CPU with \
             CUDA_INLINE_DEVICE=virtual and the feature `emulator`",
            driver::NAMES.join(", "),
            Version::OLDEST
        )
    })?;
    let version = Box::leak(Box::new(driver)).version();
    version.map_err(|fault| fault.to_string())
}

/// A function that an older driver lacks, and that cudarc leaves out when built for an older toolkit.
///
/// # Safety
///
/// `F` must be the function's type.
pub(crate) unsafe fn newer_function<F: Copy>(name: &'static str) -> Option<F> {
    static DRIVER: OnceLock<Option<Driver>> = OnceLock::new();
    let driver = DRIVER.get_or_init(open_library).as_ref()?;
    // SAFETY: the caller's promise, and the library is never dropped.
    unsafe { driver.function(name) }.ok()
}

/// The name of an error, with the driver's own words if there is a driver to ask.
pub(crate) fn describe(error: DriverError) -> String {
    match version().ok().and_then(|_| error.error_string().ok()) {
        Some(text) => format!("{:?} ({})", error.0, text.to_string_lossy()),
        None => format!("{:?}", error.0),
    }
}

/// A program may call cudarc before it calls us, so the variable is followed before `main`. Any
/// error is kept for `context` to return.
#[cfg(all(feature = "emulator", any(target_os = "linux", windows)))]
#[used]
// SAFETY: the section holds functions for the loader to call, and this one needs nothing of `main`.
#[cfg_attr(not(windows), unsafe(link_section = ".init_array"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static BEFORE_MAIN: extern "C" fn() = {
    extern "C" fn follow_if_set() {
        if std::env::var_os(VARIABLE).is_some() {
            follow_environment().ok();
        }
    }
    follow_if_set
};
