//! Starting a worker. `std` can neither start a process inside a job nor limit what it inherits.

use std::ffi::OsStr;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::ExitStatusExt;
use std::process::{self, ExitStatus};
use std::sync::OnceLock;
use std::{env, io, mem, ptr};

use windows_sys::Win32::Foundation::{
    HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation, WAIT_TIMEOUT,
};
use windows_sys::Win32::System::JobObjects::{
    CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectExtendedLimitInformation, SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CreateProcessW, DETACHED_PROCESS, DeleteProcThreadAttributeList,
    EXTENDED_STARTUPINFO_PRESENT, GetExitCodeProcess, INFINITE, InitializeProcThreadAttributeList,
    PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROC_THREAD_ATTRIBUTE_JOB_LIST, PROCESS_INFORMATION,
    STARTF_USESTDHANDLES, STARTUPINFOEXW, TerminateProcess, UpdateProcThreadAttribute,
    WaitForSingleObject,
};

use super::Connection;
use super::call::{check, own};
use crate::ProgramFile;

/// As much of `std`'s as a keeper needs.
pub(in crate::workers) struct Child {
    handle: OwnedHandle,
    id: u32,
}

/// Starts `program`, which then lives no longer than this process.
///
/// It is in the job from the first moment. A process begins suspended, so one that was still to be
/// added when ours ended would stay for ever.
pub(in crate::workers) fn spawn(program: &[u8], connection: Connection) -> io::Result<Child> {
    let file = ProgramFile::holding("cuda-inline-worker.exe", program)?;
    let (job, input) = (job()?.as_raw_handle(), connection.handle());
    let attributes = [
        (PROC_THREAD_ATTRIBUTE_JOB_LIST, &job),
        // A pipe or a lock of the application's must not stay open because of a worker.
        (PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &input),
    ];
    // SAFETY: both handles are open, and each attribute takes a list of them.
    unsafe {
        check(SetHandleInformation(
            input,
            HANDLE_FLAG_INHERIT,
            HANDLE_FLAG_INHERIT,
        ))?;
        with_attributes(&attributes, |startup| {
            startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
            startup.StartupInfo.hStdInput = input;
            create(file.path().as_os_str(), startup)
        })
    }
}

/// # Safety
/// Each attribute must take a list of handles.
unsafe fn with_attributes(
    attributes: &[(u32, &HANDLE)],
    start: impl FnOnce(&mut STARTUPINFOEXW) -> io::Result<Child>,
) -> io::Result<Child> {
    let (count, mut bytes) = (attributes.len() as u32, 0);
    // SAFETY: the first call gives the list's size. Its memory and the handles outlast its use.
    unsafe {
        InitializeProcThreadAttributeList(ptr::null_mut(), count, 0, &mut bytes);
        let mut memory = vec![0usize; bytes.div_ceil(size_of::<usize>())];
        let list = memory.as_mut_ptr().cast();
        check(InitializeProcThreadAttributeList(
            list, count, 0, &mut bytes,
        ))?;
        let added = attributes.iter().try_for_each(|&(name, handle)| {
            let (value, size) = (ptr::from_ref(handle).cast(), size_of::<HANDLE>());
            let (before, length) = (ptr::null_mut(), ptr::null());
            check(UpdateProcThreadAttribute(
                list,
                0,
                name as usize,
                value,
                size,
                before,
                length,
            ))
        });
        let mut startup: STARTUPINFOEXW = mem::zeroed();
        startup.StartupInfo.cb = size_of_val(&startup) as u32;
        startup.lpAttributeList = list;
        let child = added.and_then(|()| start(&mut startup));
        DeleteProcThreadAttributeList(list);
        child
    }
}

/// # Safety
/// The list and the handles in `startup` must be valid.
unsafe fn create(program: &OsStr, startup: &STARTUPINFOEXW) -> io::Result<Child> {
    let wide = |text: &OsStr| Vec::from_iter(text.encode_wide().chain([0]));
    let mut line = wide(format!("cuda-inline-worker {}", process::id()).as_ref());
    // NVRTC puts the current folder into a cubin, and a folder that is in use cannot be deleted.
    let folder = env::var_os("SystemRoot").map(|it| wide(&it));
    // Ctrl-C is for the application to handle, and a windowed one must not gain a console.
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP | EXTENDED_STARTUPINFO_PRESENT;
    // SAFETY: each text ends in a NUL, the caller vouches for `startup`, and new handles are ours.
    unsafe {
        let mut started: PROCESS_INFORMATION = mem::zeroed();
        check(CreateProcessW(
            wide(program).as_ptr(),
            line.as_mut_ptr(),
            ptr::null(),
            ptr::null(),
            true.into(),
            flags,
            ptr::null(),
            folder.as_ref().map_or(ptr::null(), |it| it.as_ptr()),
            ptr::from_ref(startup).cast(),
            &mut started,
        ))?;
        drop(own(started.hThread));
        Ok(Child {
            handle: own(started.hProcess)?,
            id: started.dwProcessId,
        })
    }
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

impl Child {
    pub fn id(&self) -> u32 {
        self.id
    }

    pub fn kill(&mut self) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { TerminateProcess(self.handle.as_raw_handle(), 1) })
    }

    pub fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.wait_for(0)
    }

    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.wait_for(INFINITE)?
            .ok_or(io::ErrorKind::TimedOut.into())
    }

    fn wait_for(&self, milliseconds: u32) -> io::Result<Option<ExitStatus>> {
        let (handle, mut code) = (self.handle.as_raw_handle(), 0);
        // SAFETY: the handle is open, and the code is writable.
        unsafe {
            if WaitForSingleObject(handle, milliseconds) == WAIT_TIMEOUT {
                return Ok(None);
            }
            check(GetExitCodeProcess(handle, &mut code))?;
        }
        Ok(Some(ExitStatus::from_raw(code)))
    }
}
