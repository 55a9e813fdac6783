//! Sharing, eviction and trust.

use crate::child::{self, Home, compiled, files, finish, hit, request_for, run};
use crate::{assert_has, request};
use cuda_inline_compiler::{Cache, Fetched};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, SystemTime};

fn assert_compiled_once(mut lines: Vec<String>, processes: usize) {
    lines.sort();
    assert_eq!(
        lines,
        [vec![compiled()], vec![hit(); processes - 1]].concat()
    );
}

fn age(path: &Path, hours: u64) {
    let then = SystemTime::now() - Duration::from_secs(hours * 3600);
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(then).unwrap();
}

#[test]
fn a_second_process_hits_in_silence_without_loading_nvrtc() {
    let home = Home::new();
    assert_eq!(home.run("").is(compiled, 0).stderr, "");
    assert_eq!(home.run("label=other").is(hit, 0).stderr, "");
}

#[test]
fn sixty_four_cold_processes_compile_once() {
    let home = Home::new();
    let children: Vec<_> = (0..64).map(|_| home.child("").spawn().unwrap()).collect();
    assert_compiled_once(
        children
            .into_iter()
            .flat_map(|child| finish(child).lines)
            .collect(),
        64,
    );
    assert!(files(&home.cache(), "lock").is_empty() && files(&home.cache(), "tmp").is_empty());
}

#[test]
#[ignore = "needs Open MPI"]
fn sixty_four_ranks_under_mpirun_compile_once() {
    let home = Home::new();
    let mut mpirun = Command::new("mpirun");
    mpirun.args(["--allow-run-as-root", "--oversubscribe", "-n", "64"]);
    mpirun
        .arg(std::env::current_exe().unwrap())
        .args(child::ARGUMENTS);
    mpirun.env_remove("CUDA_INLINE_CACHE_MAX_SIZE");
    home.configure(&mut mpirun, "");
    assert_compiled_once(run(&mut mpirun).lines, 64);
}

#[test]
fn threads_compile_each_request_once() {
    let home = Home::new();
    let (cache, start) = (Cache::at(home.cache()), Barrier::new(12));
    let fetch = |variant: usize| {
        start.wait();
        let (artifact, fetched) = cache
            .fetch(&request_for(&format!("source=//{variant}")), None)
            .unwrap();
        assert!(!artifact.cubin.is_empty());
        (fetched == Fetched::Compiled).then_some(variant)
    };
    let mut variants: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..12).map(|n| scope.spawn(move || fetch(n % 3))).collect();
        threads
            .into_iter()
            .filter_map(|thread| thread.join().unwrap())
            .collect()
    });
    variants.sort();
    assert_eq!(variants, [0, 1, 2]);
}

#[test]
fn a_failure_is_not_stored() {
    let home = Home::new();
    assert!(
        Cache::at(home.cache())
            .fetch(&request("bogus"), None)
            .is_err()
    );
    assert_eq!(fs::read_dir(home.cache().join("sm_90")).unwrap().count(), 0);
}

#[test]
fn the_least_recently_used_go_first_and_only_our_files() {
    let home = Home::new();
    let fetch = |cache: &Cache, n: u64| {
        cache
            .fetch(&request_for(&format!("define={n}")), None)
            .unwrap()
            .1
    };
    let roomy = Cache::at(home.cache());
    let mut entries = Vec::new();
    for n in 0..4 {
        fetch(&roomy, n);
        entries.extend(
            files(&home.cache(), "entry")
                .into_iter()
                .find(|path| !entries.contains(path)),
        );
        age(&entries[n as usize], 10 - n);
    }
    let full = roomy.info().total.bytes;
    let leftovers = ["0123456789abcdef.tmp", "lock"].map(|end| entries[0].with_extension(end));
    let foreign = [
        "notes.txt",
        "sm_90/notes.entry",
        "sm_90/a.0123456789abcdef.tmp",
    ]
    .map(|name| home.cache().join(name));
    for path in leftovers.iter().chain(&foreign) {
        fs::write(path, "x").unwrap();
        age(path, 99);
    }
    let in_progress = entries[1].with_extension("lock");
    fs::write(&in_progress, "").unwrap();

    let tight = Cache::at(home.cache()).with_max_size(full);
    assert_eq!(fetch(&tight, 0), Fetched::Disk);
    assert_eq!(fetch(&tight, 4), Fetched::Compiled);
    assert_eq!(
        entries.iter().map(|path| path.exists()).collect::<Vec<_>>(),
        [true, false, false, true]
    );
    assert!(in_progress.exists() && !leftovers.iter().any(|path| path.exists()));
    for n in 5..10 {
        fetch(&tight, n);
        assert!(tight.info().total.bytes <= full);
    }

    let before = tight.info();
    assert_eq!(before.architectures, [("sm_90".to_owned(), before.total)]);
    assert_eq!(tight.clean().unwrap(), before.total);
    assert_eq!(tight.info().total.entries, 0);
    assert!(foreign.iter().all(|path| path.exists()));
}

#[test]
fn a_fresh_entry_is_not_written_to_by_a_hit() {
    let home = Home::new();
    home.run("");
    let modified = || fs::metadata(home.entry()).unwrap().modified().unwrap();
    age(&home.entry(), 0);
    let before = modified();
    home.run("").is(hit, 0);
    assert_eq!(modified(), before);
}

#[test]
fn the_size_variable_turns_the_cache_off_or_is_warned_of() {
    let home = Home::new();
    let with_size = |size| run(home.child("").env("CUDA_INLINE_CACHE_MAX_SIZE", size));
    with_size("0").is(compiled, 0);
    assert!(!home.cache().exists());
    with_size("1KB").is(compiled, 0);
    assert_has(&with_size("lots").is(compiled, 1).stderr, "`lots`");
    with_size("1GiB").is(hit, 0);
}

#[cfg(unix)]
#[test]
fn a_folder_that_others_can_write_is_trusted_only_when_named() {
    use std::fs::Permissions;
    use std::os::unix::fs::PermissionsExt;

    let home = Home::new();
    let default = home.path(".cache/cuda-inline");
    let unnamed = || run(home.child("").env_remove("CUDA_INLINE_CACHE_DIR"));
    unnamed().is(compiled, 0);
    assert_eq!(
        fs::metadata(&default).unwrap().permissions().mode() & 0o777,
        0o700
    );
    unnamed().is(hit, 0);

    fs::set_permissions(&files(&default, "entry")[0], Permissions::from_mode(0o666)).unwrap();
    unnamed().is(compiled, 0);
    unnamed().is(hit, 0);

    fs::set_permissions(&default, Permissions::from_mode(0o777)).unwrap();
    assert_has(
        &unnamed().is(compiled, 1).stderr,
        "other users can write to it",
    );
    run(home.child("").env("CUDA_INLINE_CACHE_DIR", &default)).is(hit, 0);
}
