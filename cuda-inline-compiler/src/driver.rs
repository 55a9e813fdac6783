//! Opening NVIDIA's driver and asking its version, without cudarc, which panics on the very
//! installs that need diagnosing.

use std::ffi::c_int;
use std::fmt;

use cuda_inline_model::{Abi, Version};
use libloading::Library;

/// In the order in which cudarc tries them.
pub const NAMES: &[&str] = match Abi::NATIVE.is_linux() {
    true => &["libcuda.so", "libcuda.so.1"],
    false => &["cuda.dll", "nvcuda.dll"],
};

/// The library that cudarc will find.
pub struct Driver {
    /// The name that it goes by.
    pub name: &'static str,
    library: Library,
}

/// Why a [`Driver`] cannot be used.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// The library of this name is the toolkit's stub, which is only for linking.
    Stub(&'static str),
    /// The library of this name lacks this function.
    Lacks(&'static str, &'static str),
    /// It supports only this version.
    TooOld(Version),
}

impl Driver {
    /// The first of [`NAMES`] that loads, or why the last does not.
    pub fn open() -> Result<Driver, libloading::Error> {
        // SAFETY: loading runs the driver's initialisers, as any use of CUDA does.
        let open = |name| unsafe { Library::new(name) }.map(|library| Driver { name, library });
        let others = NAMES[1..].iter();
        others.fold(open(NAMES[0]), |first, name| first.or_else(|_| open(name)))
    }

    /// The newest CUDA version that it supports.
    pub fn version(&self) -> Result<Version, Fault> {
        // SAFETY: this is the function's C signature.
        let get: extern "C" fn(&mut u32) -> c_int = unsafe { self.function("cuDriverGetVersion") }?;
        let mut number = 0;
        if get(&mut number) != 0 {
            return Err(Fault::Stub(self.name));
        }
        let version = Version::of_driver(number);
        if version < Version::OLDEST {
            return Err(Fault::TooOld(version));
        }
        // SAFETY: the symbol is only looked up.
        unsafe { self.function::<*const ()>("cuLibraryLoadData") }.and(Ok(version))
    }

    /// One of its functions.
    ///
    /// # Safety
    ///
    /// `F` must be the function's type, and must not be called once `self` is dropped.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Result<F, Fault> {
        // SAFETY: the caller vouches for both.
        let symbol = unsafe { self.library.get::<F>(name) };
        symbol.map(|it| *it).or(Err(Fault::Lacks(self.name, name)))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Fault::Stub(name) => write!(
                f,
                "{name} is a stub, not a driver; take the toolkit's `stubs` folder out of the \
                 library path, and install an NVIDIA driver"
            ),
            Fault::Lacks(name, function) => {
                write!(f, "{name} has no `{function}`: reinstall the NVIDIA driver")
            }
            Fault::TooOld(version) => write!(
                f,
                "the NVIDIA driver supports only CUDA {version}, but all of CUDA {} is needed; install \
                 driver 525 or later",
                Version::OLDEST
            ),
        }
    }
}
