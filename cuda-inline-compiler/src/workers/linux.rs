//! All that the library needs of Linux to have workers. `worker/linux.rs` is the other side.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
pub(super) use std::process::Child;
use std::process::{self, Command};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, mem};

/// NVRTC allocates a great deal in small pieces. These have the C library take memory from the
/// system in large ones, and keep it.
const ALLOCATOR: &str = "glibc.malloc.arena_max=1:glibc.malloc.top_pad=0x1000000:\
    glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x4000000:\
    glibc.malloc.hugetlb=1";

pub(super) const KEEPS_PARSED_HEADERS: bool = true;

/// One end of the line to a worker.
#[derive(Clone)]
pub(super) struct Connection(Arc<UnixStream>);

impl Connection {
    /// Our end, whose reads and writes give up after `timeout`, and the worker's.
    pub fn pair(timeout: Duration) -> io::Result<(Connection, Connection)> {
        let (near, far) = UnixStream::pair()?;
        near.set_read_timeout(Some(timeout))?;
        near.set_write_timeout(Some(timeout))?;
        let end = |socket| set_apart(socket).map(Arc::new).map(Connection);
        Ok((end(near)?, end(far)?))
    }

    /// Ends the line for both sides. Closing would not, while a forked child has a copy.
    pub fn hang_up(&self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}

/// Moves `file` off the number of a standard stream that the application has closed. It may still
/// print there, and a worker gets other files under those numbers.
fn set_apart<T: From<OwnedFd> + Into<OwnedFd>>(file: T) -> io::Result<T> {
    let descriptor: OwnedFd = file.into();
    match descriptor.as_raw_fd() {
        // A copy's number is 3 or more.
        ..=libc::STDERR_FILENO => descriptor.try_clone().map(T::from),
        _ => Ok(descriptor.into()),
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&*self.0).read(buffer)
    }
}

impl Write for Connection {
    /// A plain write to a dead worker would raise SIGPIPE, which only Rust programs ignore.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (socket, start) = (self.0.as_raw_fd(), bytes.as_ptr().cast());
        // SAFETY: the socket is open, and the bytes are readable.
        let sent = unsafe { libc::send(socket, start, bytes.len(), libc::MSG_NOSIGNAL) };
        sent.try_into().map_err(|_| io::Error::last_os_error())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Starts `program`, which then lives no longer than the calling thread.
pub(super) fn spawn(program: &[u8], connection: Connection) -> io::Result<Child> {
    let file = executable(program)?;
    let null = set_apart(File::options().write(true).open("/dev/null")?)?;
    let mut tunables = OsString::from(ALLOCATOR);
    if let Some(given) = env::var_os("GLIBC_TUNABLES") {
        tunables.extend([":".into(), given]);
    }
    Command::new(format!("/proc/self/fd/{}", file.as_raw_fd()))
        .arg0("cuda-inline-worker")
        .arg(process::id().to_string())
        .env("GLIBC_TUNABLES", tunables)
        // The default of 256 MiB is too little for CUB in later releases. Only what is used counts.
        .env("NVRTC_PCH_HEAP_SIZE", (1u32 << 30).to_string())
        // These would run the application's libraries again.
        .env_remove("LD_PRELOAD")
        .env_remove("LD_AUDIT")
        // Ctrl-C is for the application to handle.
        .process_group(0)
        .stdin(OwnedFd::from(connection.0.try_clone()?))
        .stdout(null.try_clone()?)
        .stderr(null)
        .spawn()
}

/// A file in memory that holds `program`.
fn executable(program: &[u8]) -> io::Result<File> {
    // Going over the limit would raise SIGXFSZ.
    if largest_file() < program.len() as libc::rlim_t {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let create = |flags: libc::c_uint| {
        let (name, flags) = (c"cuda-inline-worker".as_ptr(), flags | libc::MFD_CLOEXEC);
        // SAFETY: the call takes a C string and flags, and a descriptor that it gives is ours.
        match unsafe { libc::syscall(libc::SYS_memfd_create, name, flags) } {
            ..0 => Err(io::Error::last_os_error()),
            // SAFETY: as above.
            descriptor => Ok(unsafe { File::from_raw_fd(descriptor as libc::c_int) }),
        }
    };
    // Linux before 6.3 does not know the flag.
    let file = set_apart(create(libc::MFD_EXEC).or_else(|_| create(0))?)?;
    file.write_all_at(program, 0)?;
    Ok(file)
}

fn largest_file() -> libc::rlim_t {
    // SAFETY: zeroes are a valid `rlimit`, which the call fills in.
    unsafe {
        let mut limit: libc::rlimit = mem::zeroed();
        libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
        limit.rlim_cur
    }
}

pub(super) fn processor_time(process: u32) -> Option<Duration> {
    // SAFETY: zeroes are valid for both, and the calls fill them in.
    unsafe {
        let (mut clock, mut time): (_, libc::timespec) = mem::zeroed();
        let is_known = libc::clock_getcpuclockid(process as libc::pid_t, &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0;
        is_known.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
}

/// Has `handler` run when the process exits, before those that were added earlier.
pub(super) fn at_exit(handler: extern "C" fn()) {
    // SAFETY: if the handler's library is closed first, the C library runs it then.
    unsafe { libc::atexit(handler) };
}

/// The one handler for the end of `main`; `None` if that came first.
static AT_END_OF_MAIN: OnceLock<Option<extern "C" fn()>> = OnceLock::new();

/// Has `handler` run when the main thread exits, before every exit handler. False if too late.
pub(super) fn at_end_of_main(handler: extern "C" fn()) -> bool {
    AT_END_OF_MAIN.get_or_init(|| Some(handler)).is_some()
}

/// `exit` first drops its thread's locals, and only a constructor surely runs on the main thread.
#[used]
#[unsafe(link_section = ".init_array")]
static WATCH_MAIN: extern "C" fn() = {
    struct Watch;
    impl Drop for Watch {
        fn drop(&mut self) {
            AT_END_OF_MAIN
                .get_or_init(|| None)
                .inspect(|handler| handler());
        }
    }
    thread_local!(static WATCH: Watch = const { Watch });
    extern "C" fn watch() {
        // SAFETY: this call takes nothing, and only gives a number.
        if unsafe { libc::syscall(libc::SYS_gettid) } as u32 == process::id() {
            WATCH.with(|_| ());
        }
    }
    watch
};

/// The bytes that new processes can take, within the machine's memory and every control group's.
pub(super) fn free_memory() -> Option<u64> {
    free_memory_under(Path::new("/"))
}

fn free_memory_under(root: &Path) -> Option<u64> {
    let machine = number(&root.join("proc/meminfo"), "MemAvailable:").map(|it| it << 10);
    let mut bounds = Vec::from_iter(machine);
    let groups = fs::read_to_string(root.join("proc/self/cgroup")).unwrap_or_default();
    for line in groups.lines() {
        let (folder, group, files) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", group, VERSION_2),
            [_, "memory", group] => ("sys/fs/cgroup/memory", group, VERSION_1),
            _ => continue,
        };
        let levels = Path::new(group.trim_start_matches('/')).ancestors();
        bounds.extend(levels.filter_map(|it| free_in_group(&root.join(folder).join(it), files)));
    }
    bounds.into_iter().min()
}

/// A control group's limit, its use, and the entry for what the system can take back at once.
const VERSION_1: [&str; 3] = [
    "memory.limit_in_bytes",
    "memory.usage_in_bytes",
    "total_inactive_file ",
];
const VERSION_2: [&str; 3] = ["memory.max", "memory.current", "inactive_file "];

fn free_in_group(group: &Path, [limit, used, cached]: [&str; 3]) -> Option<u64> {
    let limit = number(&group.join(limit), "")?;
    let cached = number(&group.join("memory.stat"), cached).unwrap_or(0);
    Some(limit.saturating_sub(number(&group.join(used), "")?.saturating_sub(cached)))
}

/// The number after `label`, at the start of a line.
fn number(file: &Path, label: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_bound_on_memory_counts() {
        let root = tempfile::tempdir().unwrap();
        let free_after = |files: &[(&str, &str)]| {
            for (name, text) in files {
                let path = root.path().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, text).unwrap();
            }
            free_memory_under(root.path())
        };
        assert_eq!(free_after(&[]), None);
        let machine = [("proc/meminfo", "MemTotal: 9 kB\nMemAvailable:  8 kB\n")];
        assert_eq!(free_after(&machine), Some(8192));
        let nested = [
            ("proc/self/cgroup", "4:memory:/unmounted\n0::/a/b\n"),
            ("sys/fs/cgroup/a/b/memory.max", "max\n"),
            ("sys/fs/cgroup/a/memory.max", "5000\n"),
            ("sys/fs/cgroup/a/memory.current", "3000\n"),
            ("sys/fs/cgroup/a/memory.stat", "anon 1\ninactive_file 500\n"),
        ];
        assert_eq!(free_after(&nested), Some(2500));
        let first_version = [
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "100\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "101\n"),
        ];
        assert_eq!(free_after(&first_version), Some(0));
    }
}
