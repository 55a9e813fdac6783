//! The calls into NVIDIA's libraries. All of this crate's `unsafe` code that touches them is here.
//!
//! This module is also part of the worker program, so it uses only `std` and its crate's `Library`.

mod jitlink;
pub(crate) mod message;
mod nvrtc;

pub(crate) use jitlink::{InputKind, Link, LinkInput, Linked};
pub(crate) use nvrtc::{Architectures, Compile, NvrtcPaths, Output, Sources, Status};

use crate::Library;
use message::Part;
use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::{io, mem, thread};

/// The byte by which a worker says that it has started.
pub(crate) const GREETING: u8 = b'!';

/// NVRTC recurses on nested code: 1,000 parentheses overflow 2 MiB, and 20,000 fit in this.
/// Only the pages that it touches cost memory. The second size is for tight `ulimit -v` settings.
const STACK_BYTES: [usize; 2] = [256 << 20, 32 << 20];

/// A program or a link in progress.
type Handle = *mut c_void;
type GetSize = unsafe extern "C" fn(Handle, *mut usize) -> c_int;
type GetBytes = unsafe extern "C" fn(Handle, *mut u8) -> c_int;

/// Something to ask of a library, in this process or in a worker.
pub(crate) trait Call: Part + Sync {
    /// Tells a worker which call follows.
    const KIND: u32;
    type Answer: Part + Send + Sync;

    /// Does it here.
    fn answer(&self) -> Result<Self::Answer, Failure>;

    /// The digest of the headers that a worker may keep parsed for it, or nothing.
    fn shared_start(&self) -> &[u8] {
        &[]
    }
}

/// Why a library gave no answer.
pub(crate) enum Failure {
    Unusable(String),
    Refused(String),
    Unsupported(String),
}

impl Part for Failure {
    fn put(&self, out: &mut Vec<u8>) {
        let (kind, text) = match self {
            Failure::Unusable(text) => (0, text),
            Failure::Refused(text) => (1, text),
            Failure::Unsupported(text) => (2, text),
        };
        u32::put(&kind, out);
        text.put(out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let kinds = [Failure::Unusable, Failure::Refused, Failure::Unsupported];
        Some(kinds.get(u32::take(input)? as usize)?(Part::take(input)?))
    }
}

/// Runs `work` on a stack that suits the compiler.
pub(crate) fn on_large_stack(work: &(dyn Fn() + Sync)) -> io::Result<()> {
    thread::scope(|scope| {
        let spawn = |bytes| {
            let builder = thread::Builder::new().name("cuda-inline".to_owned());
            builder.stack_size(bytes).spawn_scoped(scope, work)
        };
        let thread = spawn(STACK_BYTES[0]).or_else(|_| spawn(STACK_BYTES[1]))?;
        thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(())
    })
}

/// Opens a library for the rest of the process: NVIDIA's register exit handlers and thread-local
/// destructors, which must not outlive their code.
fn open(path: &Path) -> Result<Library, Failure> {
    // SAFETY: this runs the initialisers of a library from the toolkit that the user installed.
    unsafe { Library::open(path) }.map_err(|cause| unusable(path, &cause))
}

/// # Safety
/// `F` must be the type of a pointer to the function `name`.
unsafe fn function<F: Copy>(library: &Library, path: &Path, name: &str) -> Result<F, Failure> {
    match library.address(name) {
        // SAFETY: the caller vouches for the type, and the library is never closed.
        Ok(address) => Ok(unsafe { mem::transmute_copy(&address) }),
        Err(cause) => Err(unusable(path, &cause)),
    }
}

fn unusable(path: &Path, cause: &str) -> Failure {
    Failure::Unusable(format!(
        "cannot load {}: {cause}\nrepair that install, or set CUDA_INLINE_TOOLKIT to another",
        path.display()
    ))
}

/// Reads one output of a program or link; empty if it has none of this kind.
///
/// # Safety
/// `handle` must be live, and the two functions must be a matching pair for its kind of handle.
unsafe fn read(handle: Handle, (size, bytes): (GetSize, GetBytes)) -> Vec<u8> {
    let mut length = 0;
    // SAFETY: the caller vouches for the handle, and `length` is writable.
    if unsafe { size(handle, &mut length) } != 0 || length == 0 {
        return Vec::new();
    }
    // Not every size counts the NUL that is written after a text.
    let mut buffer = vec![0; length + 1];
    // SAFETY: the buffer holds the size that the library asked for.
    let status = unsafe { bytes(handle, buffer.as_mut_ptr()) };
    buffer.truncate(if status == 0 { length } else { 0 });
    buffer
}

/// A C text as a string. Source bytes that are not UTF-8 reach the log as they are.
fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

fn pointers(strings: &[CString]) -> Vec<*const c_char> {
    strings.iter().map(|string| string.as_ptr()).collect()
}
