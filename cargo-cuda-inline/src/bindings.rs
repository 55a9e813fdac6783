//! The nvcc on `PATH`, from which cudarc's build script takes the version of its bindings.
//!
//! That script panics at a release that it does not know. A feature of ours that fixed the version
//! would override the application's choice, or clash with it, so the remedy is a variable.

use cuda_inline_compiler::Version;
use std::env;
use std::process::Command;

pub const VARIABLE: &str = "CUDARC_CUDA_VERSION";

/// The newest release that cudarc 0.19.10 knows.
const NEWEST_KNOWN: Version = Version::new(13, 4);

/// An nvcc that cudarc cannot go by.
pub struct Unsuitable {
    pub nvcc: Version,
    /// The value for [`VARIABLE`]: the first release of the nearest major version.
    pub remedy: u32,
}

/// `None` if there is no nvcc, or cudarc would not ask it, or it suits.
pub fn unsuitable_nvcc() -> Option<Unsuitable> {
    if env::var_os(VARIABLE).is_some() {
        return None;
    }
    let output = Command::new("nvcc").arg("--version").output().ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let nvcc = Version::parse(text.split_once(", release ")?.1.split(',').next()?)?;
    let nearest = nvcc.clamp(Version::OLDEST, NEWEST_KNOWN);
    (nearest != nvcc).then_some(Unsuitable {
        nvcc,
        remedy: nearest.major * 1000,
    })
}
