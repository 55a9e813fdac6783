//! Whatever happens to the cache: the right cubin, at most one warning, and a repair.

use crate::assert_has;
use crate::child::{Home, compiled, finish, hit, run};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::time::Duration;

#[test]
fn a_damaged_entry_is_explained_and_repaired() {
    let (home, other) = (Home::new(), Home::new());
    home.run("");
    other.run("source=//");
    let good = fs::read(home.entry()).unwrap();
    let flipped = |at: usize| {
        let mut bytes = good.clone();
        bytes[at] ^= 2;
        bytes
    };
    for (bytes, why) in [
        (Vec::new(), "is damaged"),
        (good[..40].to_vec(), "is damaged"),
        (good[..good.len() - 1].to_vec(), "is damaged"),
        ([&good[..], b"\0"].concat(), "is damaged"),
        (flipped(good.len() / 2), "is damaged"),
        (flipped(8), "unknown format 3"),
        (fs::read(other.entry()).unwrap(), "belongs to another key"),
    ] {
        fs::write(home.entry(), bytes).unwrap();
        assert_has(
            &run(home.child("").env("CUDA_INLINE_LOG", "1"))
                .is(compiled, 0)
                .stderr,
            why,
        );
        home.run("").is(hit, 0);
    }
}

#[test]
fn writers_killed_at_any_moment_leave_the_right_cubin_for_those_waiting() {
    for delay in (0..12).map(|step| Duration::from_millis(step * step)) {
        let home = Home::new();
        let mut victim = home.child("").env("CUDA_INLINE_LOG", "1").spawn().unwrap();
        // It holds the lock once it has reported the miss.
        let mut log = BufReader::new(victim.stderr.take().unwrap()).lines();
        assert_has(&log.next().unwrap().unwrap(), "cache miss");
        let waiters = [(); 2].map(|()| home.child("").spawn().unwrap());
        std::thread::sleep(delay);
        victim.kill().unwrap();
        victim.wait().unwrap();
        let mut lines: Vec<_> = waiters
            .into_iter()
            .flat_map(|waiter| finish(waiter).lines)
            .collect();
        lines.sort();
        assert!(
            lines == [compiled(), hit()] || lines == [hit(), hit()],
            "{lines:?}"
        );
    }
}

#[test]
fn a_holder_that_hangs_is_not_waited_for_for_ever() {
    let home = Home::new();
    home.run("");
    let lock = File::create(home.entry().with_extension("lock")).unwrap();
    lock.lock().unwrap();
    home.run("").is(hit, 0);
    fs::remove_file(home.entry()).unwrap();
    assert_has(
        &run(home.child("").env("CUDA_INLINE_LOG", "1"))
            .is(compiled, 0)
            .stderr,
        "waiting",
    );
    home.run("").is(hit, 0);
}

#[test]
fn no_home_or_an_impossible_folder_is_one_warning() {
    let home = Home::new();
    fs::write(home.path("file"), "").unwrap();
    run(home
        .child("")
        .env("CUDA_INLINE_CACHE_DIR", home.path("file/cache")))
    .is(compiled, 1);
    let report = run(home
        .child("")
        .env_remove("CUDA_INLINE_CACHE_DIR")
        .envs([("HOME", "nowhere"), ("LOCALAPPDATA", "nowhere")]));
    assert_eq!(report.origin(), "Compiled");
    assert_eq!(report.stderr.matches("warning:").count(), 1);
    assert_has(&report.stderr, "no home folder");
    // Windows then has no worker, and NVRTC puts this process's folder into the cubin.
    if !cfg!(windows) {
        report.is(compiled, 1);
    }
    // However many compiles a process makes.
    let report = run(home
        .child("twice")
        .env("CUDA_INLINE_CACHE_DIR", home.path("file/cache")));
    assert_eq!(report.stderr.matches("warning:").count(), 1);
}
