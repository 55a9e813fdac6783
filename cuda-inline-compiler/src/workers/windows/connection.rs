//! The line to a worker: a named pipe, since only that goes both ways and can give up waiting.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::sync::Arc;
use std::time::Duration;
use std::{process, ptr};

use windows_sys::Win32::Foundation::{
    ERROR_BROKEN_PIPE, ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, ERROR_PIPE_NOT_CONNECTED, HANDLE,
    WAIT_OBJECT_0,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_FLAG_FIRST_PIPE_INSTANCE, FILE_FLAG_OVERLAPPED, PIPE_ACCESS_DUPLEX, ReadFile, WriteFile,
};
use windows_sys::Win32::System::IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED};
use windows_sys::Win32::System::Pipes::{
    CreateNamedPipeW, DisconnectNamedPipe, PIPE_REJECT_REMOTE_CLIENTS,
};
use windows_sys::Win32::System::Threading::{CreateEventW, WaitForSingleObject};

use super::call::{check, own};

/// What the pipe holds each way, and the most that one call moves. A cancelled write does not say
/// how much of it was read. But one of this size either fits at once, or follows the start of its
/// message, and the worker then takes it whole.
const BUFFER_BYTES: u32 = 64 << 10;
const PIECE_BYTES: usize = 32 << 10;

/// One end of the line to a worker.
#[derive(Clone)]
pub(in crate::workers) struct Connection {
    pipe: Arc<OwnedHandle>,
    timeout: Duration,
}

impl Connection {
    /// Our end, whose reads and writes give up after `timeout`, and the worker's.
    pub fn pair(timeout: Duration) -> io::Result<(Connection, Connection)> {
        let unique = RandomState::new().hash_one(());
        let name = format!(r"\\.\pipe\cuda-inline-{}-{unique:x}", process::id());
        let wide = Vec::from_iter(name.encode_utf16().chain([0]));
        // SAFETY: the name ends in a NUL, and a new handle is ours.
        let near = unsafe {
            own(CreateNamedPipeW(
                wide.as_ptr(),
                PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                PIPE_REJECT_REMOTE_CLIENTS,
                1,
                BUFFER_BYTES,
                BUFFER_BYTES,
                0,
                ptr::null(),
            ))
        }?;
        // There is one instance, so this fails if anybody else has got in first.
        let far = File::options().read(true).write(true).open(name)?;
        let end = |pipe| Connection {
            pipe: Arc::new(pipe),
            timeout,
        };
        Ok((end(near), end(far.into())))
    }

    pub(super) fn handle(&self) -> HANDLE {
        self.pipe.as_raw_handle()
    }

    /// Ends the line for both sides. Closing would not, while another child has inherited a copy.
    pub fn hang_up(&self) {
        // SAFETY: the pipe is open.
        unsafe { DisconnectNamedPipe(self.pipe.as_raw_handle()) };
    }

    /// Waits for the read or write that `start` begins, which is over when this returns.
    fn transfer(&self, start: impl FnOnce(HANDLE, *mut OVERLAPPED) -> i32) -> io::Result<usize> {
        let (pipe, mut moved) = (self.pipe.as_raw_handle(), 0);
        let milliseconds = self.timeout.as_millis() as u32;
        // SAFETY: a new handle is ours. The event and the state outlast the operation, since the
        // last call waits for its end.
        let outcome = unsafe {
            let event = own(CreateEventW(ptr::null(), 1, 0, ptr::null()))?;
            let mut state = OVERLAPPED {
                hEvent: event.as_raw_handle(),
                ..OVERLAPPED::default()
            };
            let state = &raw mut state;
            match check(start(pipe, state)) {
                Err(error) if !is(&error, ERROR_IO_PENDING) => Err(error),
                _ => {
                    if WaitForSingleObject(event.as_raw_handle(), milliseconds) != WAIT_OBJECT_0 {
                        CancelIoEx(pipe, state);
                    }
                    check(GetOverlappedResult(pipe, state, &mut moved, 1))
                }
            }
        };
        match outcome {
            Ok(()) => Ok(moved as usize),
            Err(error) if is(&error, ERROR_OPERATION_ABORTED) => Err(ErrorKind::TimedOut.into()),
            Err(error) if is(&error, ERROR_BROKEN_PIPE) || is(&error, ERROR_PIPE_NOT_CONNECTED) => {
                Ok(0)
            }
            Err(error) => Err(error),
        }
    }
}

fn is(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code as i32)
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, length) = (buffer.as_mut_ptr(), buffer.len().min(PIECE_BYTES) as u32);
        // SAFETY: so many bytes are writable until the read is over.
        self.transfer(|pipe, state| unsafe {
            ReadFile(pipe, start, length, ptr::null_mut(), state)
        })
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (start, length) = (bytes.as_ptr(), bytes.len().min(PIECE_BYTES) as u32);
        self.transfer(|pipe, state| {
            // SAFETY: so many bytes are readable until the write is over.
            unsafe { WriteFile(pipe, start, length, ptr::null_mut(), state) }
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
