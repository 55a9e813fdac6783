//! All that the library needs of Windows to have workers. `worker/windows.rs` is the other side.

mod call;
mod child;
mod connection;

pub(super) use child::{Child, spawn};
pub(super) use connection::Connection;

use std::os::windows::io::AsRawHandle;
use std::ptr;
use std::time::Duration;

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION,
};

use call::{check, own};

pub(super) const KEEPS_PARSED_HEADERS: bool = false;

pub(super) fn processor_time(process: u32) -> Option<Duration> {
    let mut times = [FILETIME::default(); 4];
    let [began, ended, kernel, user] = &mut times;
    // SAFETY: a new handle is ours, and the times are writable.
    unsafe {
        let process = own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, 0, process)).ok()?;
        check(GetProcessTimes(
            process.as_raw_handle(),
            began,
            ended,
            kernel,
            user,
        ))
        .ok()?;
    }
    let ticks = |it: &FILETIME| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime);
    Some(Duration::from_nanos(100 * (ticks(kernel) + ticks(user))))
}

/// The handlers wait for threads, so that none runs in code that is being torn down. Windows ends
/// the other threads before it does that at an exit, and a handler in a DLL would wait for ever. So
/// this only keeps the DLL that holds `handler` from being unloaded.
pub(super) fn at_exit(handler: extern "C" fn()) {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: with these flags, the name is any address in the module.
    unsafe { GetModuleHandleExW(flags, handler as *const u16, &mut ptr::null_mut()) };
}

pub(super) fn at_end_of_main(_: extern "C" fn()) -> bool {
    true
}

/// The bytes that new processes can take, within the machine's memory and its commit limit.
pub(super) fn free_memory() -> Option<u64> {
    let mut status = MEMORYSTATUSEX {
        dwLength: size_of::<MEMORYSTATUSEX>() as u32,
        ..MEMORYSTATUSEX::default()
    };
    // SAFETY: the status is writable, and has its length.
    check(unsafe { GlobalMemoryStatusEx(&mut status) }).ok()?;
    Some(status.ullAvailPhys.min(status.ullAvailPageFile))
}
