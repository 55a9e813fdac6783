//! What the NVIDIA driver says about itself and the GPUs.
//!
//! This opens the library itself, because cudarc panics on the very installs that need diagnosing.

use cuda_inline_compiler::{Arch, Version};
use libloading::Library;
use std::error::Error;
use std::ffi::{CStr, c_int};

const LIBRARY: &str = if cfg!(windows) {
    "nvcuda.dll"
} else {
    "libcuda.so.1"
};
const OLDEST: Version = Version::new(12, 0);

const ERROR_STUB_LIBRARY: c_int = 34;
const ERROR_NO_DEVICE: c_int = 100;
const ERROR_SYSTEM_DRIVER_MISMATCH: c_int = 803;
const CAPABILITY_MAJOR: c_int = 75;
const CAPABILITY_MINOR: c_int = 76;

/// A driver that is new enough, and starts.
pub struct Driver {
    /// The newest CUDA version that it supports.
    pub version: Version,
    pub gpus: Vec<Gpu>,
}

pub struct Gpu {
    pub name: String,
    pub arch: Arch,
    pub memory_bytes: u64,
}

/// Why there is no [`Driver`].
pub enum Unusable {
    /// The library does not load, for this reason. That is normal on a build machine.
    Absent(String),
    /// The cause and the remedy.
    Faulty(String),
}

impl Driver {
    pub fn query() -> Result<Driver, Unusable> {
        // SAFETY: this name belongs to NVIDIA's driver, which is safe to load at any time.
        let library = unsafe { Library::new(LIBRARY) }
            .map_err(|error| Unusable::Absent(error.source().unwrap_or(&error).to_string()))?;
        // Once started, the driver has threads, so it must stay loaded.
        Api::load(Box::leak(Box::new(library)))?.driver()
    }
}

/// The functions that we call, with the types that cuda.h gives them. References stand for the
/// pointers, so that only the one that fills a buffer is unsafe.
struct Api {
    version: extern "C" fn(&mut u32) -> c_int,
    init: extern "C" fn(u32) -> c_int,
    count: extern "C" fn(&mut c_int) -> c_int,
    device: extern "C" fn(&mut c_int, c_int) -> c_int,
    name: unsafe extern "C" fn(*mut u8, c_int, c_int) -> c_int,
    memory: extern "C" fn(&mut usize, c_int) -> c_int,
    attribute: extern "C" fn(&mut u32, c_int, c_int) -> c_int,
}

/// # Safety
///
/// `F` must be the type of the function `name`.
unsafe fn function<F: Copy>(library: &'static Library, name: &str) -> Result<F, Unusable> {
    // SAFETY: the caller vouches for the type, and the library is never unloaded.
    let symbol = unsafe { library.get::<F>(name) };
    let missing = |_| format!("{LIBRARY} has no `{name}`: reinstall the NVIDIA driver");
    Ok(*symbol.map_err(missing).map_err(Unusable::Faulty)?)
}

impl Api {
    fn load(library: &'static Library) -> Result<Api, Unusable> {
        // SAFETY: each field has the type of the function that it is given.
        unsafe {
            Ok(Api {
                version: function(library, "cuDriverGetVersion")?,
                init: function(library, "cuInit")?,
                count: function(library, "cuDeviceGetCount")?,
                device: function(library, "cuDeviceGet")?,
                name: function(library, "cuDeviceGetName")?,
                memory: function(library, "cuDeviceTotalMem_v2")?,
                attribute: function(library, "cuDeviceGetAttribute")?,
            })
        }
    }

    fn driver(&self) -> Result<Driver, Unusable> {
        let (mut number, mut count) = (0, 0);
        check((self.version)(&mut number))?;
        let version = Version::of_driver(number);
        if version < OLDEST {
            return Err(Unusable::Faulty(format!(
                "the driver supports only CUDA {version}, and cuda-inline needs {OLDEST}: \
                 update it to release 525 or later"
            )));
        }
        let status = (self.init)(0);
        if status != ERROR_NO_DEVICE {
            check(status)?;
            check((self.count)(&mut count))?;
        }
        let gpus = (0..count).map(|ordinal| self.gpu(ordinal));
        let gpus = gpus.collect::<Result<_, _>>()?;
        Ok(Driver { version, gpus })
    }

    fn gpu(&self, ordinal: c_int) -> Result<Gpu, Unusable> {
        let (mut device, mut major, mut minor, mut bytes) = (0, 0, 0, 0);
        check((self.device)(&mut device, ordinal))?;
        check((self.memory)(&mut bytes, device))?;
        check((self.attribute)(&mut major, CAPABILITY_MAJOR, device))?;
        check((self.attribute)(&mut minor, CAPABILITY_MINOR, device))?;
        let mut name = [0; 256];
        // SAFETY: the buffer is longer than the length given.
        check(unsafe { (self.name)(name.as_mut_ptr(), 255, device) })?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
        Ok(Gpu {
            name: name.to_string_lossy().into_owned(),
            arch: Arch::of_device(major, minor),
            memory_bytes: bytes as u64,
        })
    }
}

fn check(status: c_int) -> Result<(), Unusable> {
    Err(Unusable::Faulty(match status {
        0 => return Ok(()),
        ERROR_STUB_LIBRARY => format!(
            "{LIBRARY} is the toolkit's stub, which is only for linking: take its `stubs` folder \
             off LD_LIBRARY_PATH, and install the NVIDIA driver"
        ),
        ERROR_SYSTEM_DRIVER_MISMATCH => format!(
            "{LIBRARY} does not match the running kernel module: reboot if the driver was just \
             updated, or take a `compat` folder off LD_LIBRARY_PATH"
        ),
        _ => format!("the driver fails with CUDA error {status}: see whether `nvidia-smi` works"),
    }))
}
