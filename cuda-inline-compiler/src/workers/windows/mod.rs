//! All that the library needs of Windows to have workers. `worker/windows.rs` is the other side.

mod call;
mod connection;

pub(super) use connection::Connection;

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;
use std::{io, mem, ptr};

use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, DETACHED_PROCESS, GetProcessTimes, OpenProcess,
    PROCESS_QUERY_LIMITED_INFORMATION,
};

use crate::ProgramFile;
use call::{check, own};

pub(super) const KEEPS_PARSED_HEADERS: bool = false;

/// Starts `program`, which then lives no longer than this process. Until it is in the job, it is
/// the broken line that would end it.
pub(super) fn spawn(program: &[u8], connection: Connection) -> io::Result<Child> {
    let job = job()?;
    let file = ProgramFile::holding("cuda-inline-worker.exe", program)?;
    let mut child = Command::new(file.path())
        .arg(process::id().to_string())
        // A folder that a process is in cannot be deleted, so it must not be the application's.
        .current_dir(file.path().with_file_name(""))
        // Ctrl-C is for the application to handle, and a windowed one must not gain a console.
        .creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP)
        .stdin(connection.handle()?)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    // SAFETY: both handles are open.
    let assigned = unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };
    if let Err(error) = check(assigned) {
        let _ = child.kill();
        return Err(error);
    }
    Ok(child)
}

/// The system closes it however this process ends, and then kills those in it.
fn job() -> io::Result<&'static OwnedHandle> {
    static JOB: OnceLock<OwnedHandle> = OnceLock::new();
    if let Some(job) = JOB.get() {
        return Ok(job);
    }
    // SAFETY: a new handle is ours, zeroes are valid limits, and the size is theirs.
    let job = unsafe {
        let job = own(CreateJobObjectW(ptr::null(), ptr::null()))?;
        let mut limits: JOBOBJECT_EXTENDED_LIMIT_INFORMATION = mem::zeroed();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        check(SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        ))?;
        job
    };
    Ok(JOB.get_or_init(|| job))
}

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
