//! Loads a library under the driver's name.
//!
//! cudarc opens `libcuda.so` by name. glibc answers with a library of that SONAME if one is loaded
//! already, wherever it came from, so ours can come from a file in memory.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};

use libloading::os::unix::{Library, RTLD_LAZY};

use super::elf;
use super::{Obstacle, Symbol};

/// The first name that cudarc tries.
const NAME: &str = "libcuda.so";

/// The name that NVIDIA's own libraries open. It stays the real driver's.
const REAL_NAME: &str = "libcuda.so.1";

pub(crate) fn load(symbols: &[Symbol]) -> Result<(), Obstacle> {
    let machine = match std::env::consts::ARCH {
        _ if !cfg!(all(target_env = "gnu", target_pointer_width = "64")) => None,
        "x86_64" => Some(libc::EM_X86_64),
        "aarch64" => Some(libc::EM_AARCH64),
        _ => None,
    };
    let machine = machine.ok_or(Obstacle::Platform)?;
    refuse_real_driver()?;
    let path = in_memory(&elf::build(machine, NAME, symbols));
    let path = path.map_err(|error| Obstacle::Loader(error.to_string()))?;
    let ours = open(&path, 0).map_err(Obstacle::Loader)?;

    // Before 2.28, glibc adds the library's base to an absolute symbol.
    let first = &symbols[0];
    if address_in(&open(NAME, 0).map_err(Obstacle::Loader)?, first.name) != Some(first.address) {
        return Err(Obstacle::Platform);
    }
    // It stays loaded for good.
    ours.into_raw();
    Ok(())
}

fn refuse_real_driver() -> Result<(), Obstacle> {
    if address_in(&Library::this(), "cuInit").is_some() {
        return Err(Obstacle::Linked);
    }
    let is_loaded = |name| open(name, libc::RTLD_NOLOAD).is_ok();
    if is_loaded(NAME) || is_loaded(REAL_NAME) {
        return Err(Obstacle::InUse);
    }
    Ok(())
}

/// The path of a new file with this content, which lasts as long as the process.
fn in_memory(content: &[u8]) -> io::Result<String> {
    // SAFETY: the name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"virtual-gpu".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(content)?;
    // If it were closed, glibc would take the next file with this path for our library.
    Ok(format!("/proc/self/fd/{}", file.into_raw_fd()))
}

fn open(name: &str, flags: libc::c_int) -> Result<Library, String> {
    // SAFETY: it is either loaded already or our own image, so no initialiser runs.
    let opened = unsafe { Library::open(Some(name), RTLD_LAZY | flags) };
    opened.map_err(|error| {
        std::error::Error::source(&error)
            .unwrap_or(&error)
            .to_string()
    })
}

fn address_in(library: &Library, name: &str) -> Option<usize> {
    // SAFETY: the symbol is only looked up.
    let symbol = unsafe { library.get::<*const ()>(name) };
    symbol.ok().map(|symbol| symbol.addr())
}
