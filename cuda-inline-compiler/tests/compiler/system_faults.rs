//! Faults in the cache that take Linux's help to make.

use crate::assert_has;
use crate::child::{Home, compiled, files, finish, hit, run};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

/// Makes this thread, and those it starts, meet a fault. Only a child process calls this.
pub fn inject(fault: &str) {
    let fail_with = |errno: i32| libc::SECCOMP_RET_ERRNO | errno as u32;
    match fault {
        "full-disk" => on_file_call(libc::SYS_write, fail_with(libc::ENOSPC)),
        // QEMU has no seccomp. This is less than the worker program, and more than a cache entry.
        "no-workers" if cfg!(cross_built) => limit_file_size(100_000),
        "no-workers" => filter(libc::SYS_memfd_create, 1, 0, fail_with(libc::EPERM)),
        "no-locks" => on_file_call(libc::SYS_flock, fail_with(libc::ENOLCK)),
        // The second write is the entry's; the first, to the tally, is a few bytes long.
        "die-writing" => filter(libc::SYS_write, 2, 1000, libc::SECCOMP_RET_TRAP),
        "file-size-limit" => limit_file_size(1000),
        _ => panic!("no fault is called {fault}"),
    }
}

fn limit_file_size(bytes: libc::rlim_t) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: bytes,
    };
    // SAFETY: `limit` is readable.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_FSIZE, &limit) }, 0);
}

/// Gives `action` for a system call on any file but the three standard streams.
fn on_file_call(call: libc::c_long, action: u32) {
    filter(call, 0, 2, action);
}

/// Gives `action` for a system call whose argument at `index` is above `threshold`.
fn filter(call: libc::c_long, index: u32, threshold: u32, action: u32) {
    let step = |code: u32, k, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let load = |offset| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset, 0);
    let mut steps = [
        load(0),
        step(libc::BPF_JMP | libc::BPF_JEQ, call as u32, 3),
        load(16 + 8 * index),
        step(libc::BPF_JMP | libc::BPF_JGT, threshold, 1),
        step(libc::BPF_RET, action, 0),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    // SAFETY: the program is valid for the call, which only restricts this process.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_DUMPABLE, 0, 0, 0, 0), 0);
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
        assert_eq!(
            libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &program),
            0
        );
    }
}

/// Makes permissions bind the child even when the tests run as root.
fn without_override(command: &mut Command) -> &mut Command {
    const CAP_DAC_OVERRIDE: libc::c_ulong = 1;
    // SAFETY: `prctl` is safe after a fork. It fails for other users, who have nothing to drop.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0);
            Ok(())
        })
    }
}

#[test]
fn a_pipe_or_a_folder_in_an_entrys_place_does_no_harm() {
    let home = Home::new();
    home.run("");
    let entry = home.entry();
    fs::remove_file(&entry).unwrap();
    assert!(
        Command::new("mkfifo")
            .arg(&entry)
            .arg(entry.with_extension("lock"))
            .status()
            .unwrap()
            .success()
    );
    home.run("").is(compiled, 0);
    home.run("").is(hit, 0);
    fs::remove_file(&entry).unwrap();
    fs::create_dir(&entry).unwrap();
    home.run("").is(compiled, 1);
}

#[test]
#[cfg_attr(cross_built, ignore = "QEMU has no seccomp")]
fn a_writer_that_dies_in_mid_write_blocks_nobody() {
    let home = Home::new();
    assert!(
        !home
            .child("fault=die-writing")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_eq!(
        ["tmp", "lock", "entry"].map(|kind| files(&home.cache(), kind).len()),
        [1, 1, 0]
    );
    let report = run(home.child("").env("CUDA_INLINE_LOG", "1"));
    assert!(!report.is(compiled, 0).stderr.contains("waiting"));
    home.run("").is(hit, 0);
}

#[test]
#[cfg_attr(cross_built, ignore = "QEMU has no seccomp")]
fn without_locks_each_process_gets_the_right_cubin() {
    let home = Home::new();
    for child in [(); 4].map(|()| home.child("fault=no-locks").spawn().unwrap()) {
        let report = finish(child);
        report.is(
            if report.origin() == "Disk" {
                hit
            } else {
                compiled
            },
            0,
        );
    }
    home.run("").is(hit, 0);
    assert!(files(&home.cache(), "lock").is_empty());
}

#[test]
#[cfg_attr(cross_built, ignore = "QEMU has no seccomp")]
fn a_full_disk_or_a_size_limit_is_one_warning_and_leaves_nothing() {
    for (fault, why) in [
        ("fault=full-disk", "No space left"),
        ("fault=file-size-limit", "too large"),
    ] {
        let home = Home::new();
        assert_has(&home.run(fault).is(compiled, 1).stderr, why);
        assert_eq!(fs::read_dir(home.cache().join("sm_90")).unwrap().count(), 0);
        home.run("").is(compiled, 0);
        home.run(fault).is(hit, 0);
    }
}

#[test]
fn a_read_only_folder_serves_hits_and_warns_of_misses() {
    let home = Home::new();
    home.run("");
    let chmod = |mode| {
        for dir in [home.cache(), home.cache().join("sm_90")] {
            fs::set_permissions(dir, Permissions::from_mode(mode)).unwrap();
        }
    };
    chmod(0o555);
    run(without_override(&mut home.child(""))).is(hit, 0);
    for words in ["define=1", "arch=sm_80"] {
        let report = run(without_override(&mut home.child(words)));
        assert_eq!(
            (report.origin(), report.stderr.lines().count()),
            ("Compiled", 1)
        );
        assert_has(&report.stderr, "Permission denied");
    }
    fs::write(home.entry(), "cut").unwrap();
    run(without_override(&mut home.child(""))).is(compiled, 1);
    chmod(0o755);
}
