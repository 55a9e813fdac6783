//! All that the worker program needs of Windows.

use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, RawHandle};
use std::path::{self, Path};
use std::{io, ptr};

/// Without these, a crash or a missing library would wait for a click in a dialog.
const NO_DIALOGS: u32 = 0x8003;
const HANDLE_FLAG_INHERIT: u32 = 1;
const THIS_PROCESS: RawHandle = ptr::without_provenance_mut(usize::MAX);

/// A handle is a small multiple of 4. The search for them goes on to the first of these numbers in
/// any case, since Wine does not count them, and never past the second.
const LEAST_SEARCHED: usize = 256;
const MOST_SEARCHED: usize = 1 << 20;

#[link(name = "kernel32")]
unsafe extern "system" {
    safe fn SetErrorMode(mode: u32) -> u32;
    safe fn GetProcessHandleCount(process: RawHandle, count: &mut u32) -> i32;
    safe fn GetHandleInformation(handle: RawHandle, flags: &mut u32) -> i32;
    fn CloseHandle(handle: RawHandle) -> i32;
    fn LoadLibraryW(path: *const u16) -> *mut c_void;
    fn GetProcAddress(library: *mut c_void, name: *const c_char) -> *mut c_void;
}

/// Drops what this process inherited, and gives the connection. The parent has tied our life to
/// its own.
pub fn attach(_parent: u32) -> Option<File> {
    SetErrorMode(NO_DIALOGS);
    let input = io::stdin().as_raw_handle();
    close_inherited(&[
        input,
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ]);
    // SAFETY: the parent made standard input a pipe for both ways, and nothing else here reads it.
    (!input.is_null()).then(|| unsafe { File::from_raw_handle(input) })
}

/// A pipe or a lock of the application's must not stay open because of us. An inherited handle
/// keeps its flag, which none of the loader's own has.
fn close_inherited(kept: &[RawHandle]) {
    let mut unseen = 0;
    GetProcessHandleCount(THIS_PROCESS, &mut unseen);
    for number in 1..MOST_SEARCHED {
        let (handle, mut flags) = (ptr::without_provenance_mut(4 * number), 0);
        if GetHandleInformation(handle, &mut flags) != 0 {
            unseen = unseen.saturating_sub(1);
        } else if unseen == 0 && number >= LEAST_SEARCHED {
            return;
        }
        if flags & HANDLE_FLAG_INHERIT != 0 && !kept.contains(&handle) {
            // SAFETY: nothing in this process owns an inherited handle.
            unsafe { CloseHandle(handle) };
        }
    }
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
