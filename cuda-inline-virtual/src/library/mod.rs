//! Puts our functions where cudarc looks for the driver's.

#[cfg(target_os = "linux")]
mod elf;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
mod pe;
#[cfg(windows)]
mod windows;

use std::fmt;

#[cfg(target_os = "linux")]
pub(crate) use linux::load;
#[cfg(windows)]
pub(crate) use windows::load;

#[cfg(not(any(target_os = "linux", windows)))]
pub(crate) fn load(_: &[Symbol]) -> Result<(), Obstacle> {
    Err(Obstacle::Platform)
}

/// A function that the library exports.
#[cfg_attr(not(any(target_os = "linux", windows)), allow(dead_code))]
pub(crate) struct Symbol {
    pub name: &'static str,
    pub address: usize,
}

/// Why the virtual GPU cannot take the driver's place.
#[derive(Clone, Debug)]
pub enum Obstacle {
    /// This system's loader cannot be made to prefer it.
    Platform,
    /// The real driver came with the program.
    Linked,
    /// The real driver has been opened.
    InUse,
    /// The system refused the library, with these words.
    Loader(String),
}

impl fmt::Display for Obstacle {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the virtual GPU cannot be used: ")?;
        match self {
            Obstacle::Platform => formatter.write_str(
                "it needs Linux with glibc 2.28 or later, on x86-64 or AArch64, or Windows on \
                 x86-64; test kernels with `emulate`",
            ),
            Obstacle::Linked => formatter.write_str(
                "NVIDIA's driver is linked into this program, as cudarc's `dynamic-linking` and \
                 `static-linking` do; build without those features, or test kernels with `emulate`",
            ),
            Obstacle::InUse => formatter.write_str(
                "NVIDIA's driver is already in use in this process; ask for the virtual GPU before \
                 anything uses CUDA, or set CUDA_INLINE_DEVICE=virtual",
            ),
            Obstacle::Loader(cause) if cfg!(windows) => write!(
                formatter,
                "its library did not load ({cause}); it needs to run a DLL from %LOCALAPPDATA%"
            ),
            Obstacle::Loader(cause) => write!(
                formatter,
                "its library did not load ({cause}); it needs `memfd_create` and /proc"
            ),
        }
    }
}
