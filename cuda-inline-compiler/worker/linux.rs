//! All that the worker program needs of Linux.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::fs::{self, File};
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, mem, process, ptr};

const PR_SET_PDEATHSIG: c_int = 1;
const PR_SET_NAME: c_int = 15;
const SIGKILL: c_ulong = 9;
const RTLD_LAZY: c_int = 1;
const RTLD_NEXT: *mut c_void = ptr::without_provenance_mut(usize::MAX);
const DESCRIPTORS: &str = "/proc/self/fd/";

unsafe extern "C" {
    fn prctl(option: c_int, ...) -> c_int;
    fn close(descriptor: c_int) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
}

/// Ties this process's life to its parent's, drops what it inherited, and gives the connection.
pub fn attach(parent: u32) -> Option<UnixStream> {
    // SAFETY: these take a signal's number and a C string.
    unsafe {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, c"cuda-inline".as_ptr());
    }
    if std::os::unix::process::parent_id() != parent {
        return None;
    }
    close_inherited();
    env::set_current_dir("/").ok()?;
    // SAFETY: the parent made standard input a socket, and nothing else here reads it.
    Some(unsafe { UnixStream::from_raw_fd(0) })
}

/// A pipe or a lock of the application's must not stay open because of us.
fn close_inherited() {
    let mut open = Vec::new();
    for entry in fs::read_dir(DESCRIPTORS).into_iter().flatten().flatten() {
        open.push(entry.file_name().to_string_lossy().parse().unwrap_or(0));
    }
    for descriptor in open.into_iter().filter(|&it| it > 2) {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { close(descriptor) };
    }
}

/// A shared library, which is never closed.
pub struct Library(*mut c_void);

impl Library {
    /// # Safety
    /// This runs the library's initialisers.
    pub unsafe fn open(path: &Path) -> Result<Library, String> {
        let path = CString::new(path.as_os_str().as_bytes()).unwrap_or_default();
        // SAFETY: the path is a C string, and the caller vouches for the library.
        loaded(unsafe { dlopen(path.as_ptr(), RTLD_LAZY) }).map(Library)
    }

    pub fn address(&self, name: &str) -> Result<*mut c_void, String> {
        let name = CString::new(name).unwrap_or_default();
        // SAFETY: the library is open, and the name is a C string.
        loaded(unsafe { dlsym(self.0, name.as_ptr()) })
    }
}

fn loaded(result: *mut c_void) -> Result<*mut c_void, String> {
    if !result.is_null() {
        return Ok(result);
    }
    // SAFETY: after a failure, `dlerror` gives a C string.
    let why = unsafe { CStr::from_ptr(dlerror()) };
    Err(why.to_string_lossy().into_owned())
}

/// A file that is on no disk, and that ends with this process.
pub struct MemoryFile(File);

impl MemoryFile {
    pub fn new() -> Option<MemoryFile> {
        // The C library has had a function for this only since 2.27.
        let memfd_create = match env::consts::ARCH {
            "x86_64" => 319,
            "aarch64" => 279,
            _ => return None,
        };
        // SAFETY: the call takes a C string and flags, and a descriptor that it gives is ours.
        unsafe {
            let descriptor = syscall(memfd_create, c"precompiled".as_ptr(), 0 as c_uint);
            (descriptor >= 0).then(|| MemoryFile(File::from_raw_fd(descriptor as c_int)))
        }
    }

    pub fn path(&self) -> String {
        format!("{DESCRIPTORS}{}", self.0.as_raw_fd())
    }

    pub fn is_empty(&self) -> bool {
        !self.0.metadata().is_ok_and(|it| it.len() > 0)
    }
}

/// Files, each with its state from before it was read.
pub struct Inputs(Vec<(PathBuf, Option<[i64; 3]>)>);

static BEING_NOTED: Mutex<Option<Inputs>> = Mutex::new(None);

impl Inputs {
    /// The result of `work`, and the files that NVRTC tried to read for it.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Inputs) {
        let swap = |next| {
            BEING_NOTED
                .lock()
                .ok()
                .and_then(|mut it| mem::replace(&mut *it, next))
        };
        swap(Some(Inputs(Vec::new())));
        (work(), swap(None).unwrap_or(Inputs(Vec::new())))
    }

    /// False also if there are none, since NVRTC then reads in a way that we do not see.
    pub fn are_unchanged(&self) -> bool {
        !self.0.is_empty() && self.0.iter().all(|(path, before)| state(path) == *before)
    }

    fn note(path: &CStr) {
        let path = Path::new(OsStr::from_bytes(path.to_bytes()));
        if let Ok(Some(inputs)) = BEING_NOTED.lock().as_deref_mut()
            && !["/dev/zero", "/proc", "/sys"]
                .iter()
                .any(|it| path.starts_with(it))
        {
            inputs.0.push((path.to_owned(), state(path)));
        }
    }
}

fn state(path: &Path) -> Option<[i64; 3]> {
    let file = fs::metadata(path).ok()?;
    Some([file.ino() as i64, file.ctime(), file.ctime_nsec()])
}

// A program's own definitions come before the C library's, also for the libraries that it loads.
// These keep NVRTC's precompiled headers off the disk, and see what goes into them.

/// With precompiled headers, NVRTC's memory is a private mapping of an empty file in `/tmp`.
/// `/dev/zero` maps the same, and saves a quarter of the time.
#[unsafe(no_mangle)]
unsafe extern "C" fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void {
    type Open = unsafe extern "C" fn(*const c_char, *const c_char) -> *mut c_void;
    // SAFETY: the caller gives C strings, and the C library's function is of this one's type.
    unsafe {
        let path = CStr::from_ptr(path);
        let path = if is_scratch(path) { c"/dev/zero" } else { path };
        Inputs::note(path);
        mem::transmute::<*mut c_void, Open>(dlsym(RTLD_NEXT, c"fopen".as_ptr()))(
            path.as_ptr(),
            mode,
        )
    }
}

/// Later releases make that file in this way.
#[unsafe(no_mangle)]
unsafe extern "C" fn mkstemp(pattern: *mut c_char) -> c_int {
    type Make = unsafe extern "C" fn(*mut c_char) -> c_int;
    // SAFETY: the caller gives a C string, and the C library's function is of this one's type.
    unsafe {
        if !is_scratch(CStr::from_ptr(pattern)) {
            return mem::transmute::<*mut c_void, Make>(dlsym(RTLD_NEXT, c"mkstemp".as_ptr()))(
                pattern,
            );
        }
    }
    let zeroes = File::options().read(true).write(true).open("/dev/zero");
    zeroes.map_or(-1, IntoRawFd::into_raw_fd)
}

/// NVRTC deletes that file once it is open.
#[unsafe(no_mangle)]
unsafe extern "C" fn unlink(path: *const c_char) -> c_int {
    // SAFETY: the caller gives a C string.
    unsafe { delete(c"unlink", CStr::from_ptr(path)) }
}

/// It also deletes a precompiled header before it writes one, and a [`MemoryFile`] has no name.
#[unsafe(no_mangle)]
unsafe extern "C" fn remove(path: *const c_char) -> c_int {
    // SAFETY: the caller gives a C string.
    unsafe { delete(c"remove", CStr::from_ptr(path)) }
}

/// # Safety
/// The C library's `function` must take a path and give a status.
unsafe fn delete(function: &CStr, path: &CStr) -> c_int {
    type Delete = unsafe extern "C" fn(*const c_char) -> c_int;
    if is_scratch(path) || path.to_bytes().starts_with(DESCRIPTORS.as_bytes()) {
        return 0;
    }
    // SAFETY: the caller vouches for the type.
    unsafe {
        mem::transmute::<*mut c_void, Delete>(dlsym(RTLD_NEXT, function.as_ptr()))(path.as_ptr())
    }
}

/// Whether it is like `/tmp/edg0_1234`, with this process's id, or like `/tmp/edg.XXXXXX`.
fn is_scratch(path: &CStr) -> bool {
    let name = path.to_bytes().rsplit(|&it| it == b'/').next();
    name.is_some_and(|name| {
        let has_id = || name.ends_with(format!("_{}", process::id()).as_bytes());
        name == b"edg.XXXXXX" || (name.starts_with(b"edg") && has_id())
    })
}
