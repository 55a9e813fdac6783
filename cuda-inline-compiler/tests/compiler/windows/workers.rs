//! Worker processes: their faults, their bounds, and what their host does not notice of them.

use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::time::{Duration, SystemTime};
use std::{fs, process, thread};

use cuda_inline_compiler::{Cache, compile};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

use super::process::{Worker, workers_of};
use crate::child::{Home, finish, request_for};
use crate::work::{SLOW, compile_in_a_crowd, compile_until_exit, start, wait_for};
use crate::{assert_has, request};

/// Runs in a child.
pub fn play(role: &str) {
    let slow = || Cache::from_env().fetch(&request(SLOW), None).map(|it| it.1);
    match role {
        "slow" => println!("\n@ {:?}", slow().unwrap()),
        "exit" => compile_until_exit(),
        "crowd" => compile_in_a_crowd(),
        "pipe" => close_a_pipe_beside_a_worker(),
        _ => panic!("no role is called {role}"),
    }
}

fn busy_worker_of(parent: u32) -> Worker {
    wait_for(|| workers_of(parent).into_iter().find(Worker::is_at_work))
}

#[test]
fn a_killed_or_stuck_worker_is_replaced() {
    for (harm, why) in [
        (
            Worker::kill as fn(&Worker),
            "ended with exit code: 9; trying again",
        ),
        (Worker::suspend, "did nothing for 10s; trying again"),
    ] {
        let home = Home::new();
        let child = start(&home, "role=slow");
        let worker = busy_worker_of(child.id());
        harm(&worker);
        let report = finish(child);
        assert_eq!(report.lines, ["Compiled"]);
        assert_has(&report.stderr, why);
        worker.assert_ends();
    }
}

#[test]
fn even_a_suspended_worker_ends_with_its_parent() {
    let home = Home::new();
    let mut child = start(&home, "role=slow");
    let worker = busy_worker_of(child.id());
    worker.suspend();
    child.kill().unwrap();
    child.wait().unwrap();
    worker.assert_ends();
}

fn close_a_pipe_beside_a_worker() {
    let (mut reader, writer) = io::pipe().unwrap();
    let (handle, flag) = (writer.as_raw_handle(), HANDLE_FLAG_INHERIT);
    // SAFETY: the handle is open. C code's handles often have the flag.
    assert_ne!(unsafe { SetHandleInformation(handle, flag, flag) }, 0);
    compile(&request_for("")).unwrap();
    drop(writer);
    assert_eq!(reader.read(&mut [0]).unwrap(), 0);
    println!("\n@ {}", workers_of(process::id()).len());
}

#[test]
fn a_worker_keeps_no_pipe_of_its_hosts_open() {
    assert_eq!(Home::new().run("role=pipe").lines, ["1"]);
}

#[test]
fn threads_get_several_workers_but_no_more_than_there_are_cores() {
    let home = Home::new();
    let mut child = start(&home, "role=crowd");
    let mut counts = Vec::new();
    while child.try_wait().unwrap().is_none() {
        counts.push(workers_of(child.id()).len());
        thread::sleep(Duration::from_millis(20));
    }
    finish(child);
    let (most, cores) = (counts.iter().max(), thread::available_parallelism());
    let cores = cores.unwrap().get();
    assert!((cores.min(2)..=cores).contains(most.unwrap()), "{counts:?}");
}

fn without_workers() -> Home {
    let home = Home::new();
    fs::write(home.path("cuda-inline"), "a file, not a folder").unwrap();
    home
}

#[test]
fn where_no_worker_can_start_the_process_compiles() {
    let report = finish(start(&without_workers(), ""));
    assert_eq!(report.origin(), "Compiled");
    assert_has(&report.stderr, "compiling in this process");
}

#[test]
fn the_process_can_exit_during_compiles() {
    for home in [Home::new(), without_workers()] {
        for _ in 0..10 {
            let child = home.child("role=exit").spawn().unwrap();
            let id = child.id();
            assert_eq!(finish(child).stderr, "");
            workers_of(id).iter().for_each(Worker::assert_ends);
        }
    }
}

#[test]
fn a_changed_program_is_not_run_and_old_ones_are_removed() {
    let home = Home::new();
    home.run("");
    let mut folders = fs::read_dir(home.path("cuda-inline/programs")).unwrap();
    let program = folders
        .next()
        .unwrap()
        .unwrap()
        .path()
        .join("cuda-inline-worker.exe");
    let right = fs::read(&program).unwrap();
    // The last worker may still be on its way out.
    wait_for(|| fs::write(&program, "changed").ok());
    let others = [30, 1].map(|days| {
        let folder = home.path(&format!("cuda-inline/programs/{days}"));
        fs::create_dir(&folder).unwrap();
        let file = fs::File::create(folder.join("cuda-inline-worker.exe")).unwrap();
        let age = Duration::from_secs(days * 24 * 3600);
        file.set_modified(SystemTime::now() - age).unwrap();
        folder
    });
    let report = finish(start(&home, "define=1"));
    assert!(!report.stderr.contains("in this process"), "{report:?}");
    assert!(fs::read(&program).unwrap() == right);
    assert_eq!(others.map(|it| it.exists()), [false, true]);
}
