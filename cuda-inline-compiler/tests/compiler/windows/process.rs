//! Looking at other processes, and meddling with them.

use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{mem, process};

use windows_sys::Win32::Foundation::{HANDLE, WAIT_OBJECT_0};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
use windows_sys::Win32::System::Threading::{
    OpenProcess, PROCESS_ALL_ACCESS, TerminateProcess, WaitForSingleObject,
};

#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtSuspendProcess(process: HANDLE) -> i32;
}

pub struct Worker(OwnedHandle);

/// The workers that `parent` has now.
pub fn workers_of(parent: u32) -> Vec<Worker> {
    let mut found = Vec::new();
    // SAFETY: new handles are ours, and the entry is writable and has its size.
    unsafe {
        let all = OwnedHandle::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
        let mut entry: PROCESSENTRY32W = mem::zeroed();
        entry.dwSize = size_of_val(&entry) as u32;
        let mut has_entry = Process32FirstW(all.as_raw_handle(), &mut entry);
        while has_entry != 0 {
            let name = String::from_utf16_lossy(&entry.szExeFile);
            if entry.th32ParentProcessID == parent && name.starts_with("cuda-inline-worker") {
                let handle = OpenProcess(PROCESS_ALL_ACCESS, 0, entry.th32ProcessID);
                found.extend(
                    (!handle.is_null()).then(|| Worker(OwnedHandle::from_raw_handle(handle))),
                );
            }
            has_entry = Process32NextW(all.as_raw_handle(), &mut entry);
        }
    }
    found
}

/// Whether it is in this process, or this process has a worker.
pub fn has_loaded_nvrtc() -> bool {
    let name = format!("nvrtc64_{}0_0.dll", crate::toolkit().version().major);
    libloading::os::windows::Library::open_already_loaded(name).is_ok()
        || !workers_of(process::id()).is_empty()
}

impl Worker {
    /// Whether it is well into a compile.
    pub fn is_at_work(&self) -> bool {
        let mut memory = PROCESS_MEMORY_COUNTERS::default();
        let size = size_of_val(&memory) as u32;
        // SAFETY: the handle is open, and the counters are writable and of that size.
        unsafe { K32GetProcessMemoryInfo(self.0.as_raw_handle(), &mut memory, size) };
        memory.PagefileUsage > 50 << 20
    }

    pub fn kill(&self) {
        // SAFETY: it is a process that this test's child started.
        assert_ne!(unsafe { TerminateProcess(self.0.as_raw_handle(), 9) }, 0);
    }

    pub fn suspend(&self) {
        // SAFETY: it is a process that this test's child started.
        assert_eq!(unsafe { NtSuspendProcess(self.0.as_raw_handle()) }, 0);
    }

    #[track_caller]
    pub fn assert_ends(&self) {
        // SAFETY: the handle is open.
        let outcome = unsafe { WaitForSingleObject(self.0.as_raw_handle(), 60_000) };
        assert_eq!(outcome, WAIT_OBJECT_0);
    }
}
