//! Loading a library into this process. The worker program has a `Library` of its own.

use std::error::Error;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::path::Path;

/// A shared library, which is never closed.
pub(crate) struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    /// # Safety
    /// This runs the library's initialisers.
    pub unsafe fn open(path: &Path) -> Result<Library, String> {
        // SAFETY: the caller vouches for the library.
        let library = unsafe { libloading::Library::new(path) }.map_err(cause)?;
        Ok(Library(ManuallyDrop::new(library)))
    }

    pub fn address(&self, name: &str) -> Result<*mut c_void, String> {
        // SAFETY: any symbol can be read as an address.
        Ok(*unsafe { self.0.get(name) }.map_err(cause)?)
    }
}

fn cause(error: libloading::Error) -> String {
    error.source().unwrap_or(&error).to_string()
}
