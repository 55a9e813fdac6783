//! All that the worker program needs of Windows.

use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::{self, Path};

/// Without these, a crash or a missing library would wait for a click in a dialog.
const NO_DIALOGS: u32 = 0x8003;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetErrorMode(mode: u32) -> u32;
    fn LoadLibraryW(path: *const u16) -> *mut c_void;
    fn GetProcAddress(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// Gives the connection. The parent has tied our life to its own, and let us inherit nothing else.
pub fn attach(_parent: u32) -> Option<File> {
    SetErrorMode(NO_DIALOGS);
    let input = io::stdin().as_raw_handle();
    // SAFETY: the parent made standard input a pipe for both ways, and nothing else here reads it.
    (!input.is_null()).then(|| unsafe { File::from_raw_handle(input) })
}

/// A shared library, which is never closed.
pub struct Library(*mut c_void);

impl Library {
    /// # Safety
    /// This runs the library's initialisers.
    pub unsafe fn open(path: &Path) -> Result<Library, String> {
        // The loader wants backslashes, and this gives them.
        let path = path::absolute(path).map_err(|error| error.to_string())?;
        let path = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
        // SAFETY: the path ends in a NUL, and the caller vouches for the library.
        loaded(unsafe { LoadLibraryW(path.as_ptr()) }).map(Library)
    }

    pub fn address(&self, name: &str) -> Result<*mut c_void, String> {
        let name = CString::new(name).unwrap_or_default();
        // SAFETY: the library is open, and the name is a C string.
        loaded(unsafe { GetProcAddress(self.0, name.as_ptr()) })
    }
}

fn loaded(result: *mut c_void) -> Result<*mut c_void, String> {
    match result.is_null() {
        true => Err(io::Error::last_os_error().to_string()),
        false => Ok(result),
    }
}
