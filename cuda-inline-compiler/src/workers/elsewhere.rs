//! What stands for `linux.rs` on a system that has no workers.

use std::ffi::c_int;
use std::io::{self, Read, Write};
pub(super) use std::process::Child;
use std::time::Duration;

pub(super) const KEEPS_PARSED_HEADERS: bool = false;

#[derive(Clone)]
pub(super) enum Connection {}

impl Connection {
    pub fn pair(_: Duration) -> io::Result<(Connection, Connection)> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn hang_up(&self) {
        match *self {}
    }
}

impl Read for Connection {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        match *self {}
    }
}

impl Write for Connection {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        match *self {}
    }

    fn flush(&mut self) -> io::Result<()> {
        match *self {}
    }
}

pub(super) fn spawn(_: &[u8], connection: Connection) -> io::Result<Child> {
    match connection {}
}

pub(super) fn processor_time(_: u32) -> Option<Duration> {
    None
}

pub(super) fn at_exit(handler: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    atexit(handler);
}

pub(super) fn at_end_of_main(_: extern "C" fn()) -> bool {
    true
}

pub(super) fn free_memory() -> Option<u64> {
    None
}
