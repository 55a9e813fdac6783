//! Worker processes: their faults, their bounds, and what their host does not notice of them.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use cuda_inline_compiler::{Cache, compile, on_every_core};

use crate::child::{Home, RIGHT_CUBIN, compiled, digest, finish, request_for};
use crate::work::{SLOW, compile_in_a_crowd, compile_until_exit, start, wait_for};
use crate::{assert_has, request};

/// Runs in a child.
pub fn play(role: &str) {
    let slow = || Cache::from_env().fetch(&request(SLOW), None).map(|it| it.1);
    match role {
        "slow" => println!("\n@ {:?}", slow().unwrap()),
        "exit" => compile_until_exit(),
        "fork" => fork_during(slow),
        "signals" => count_signals_during(slow),
        "crowd" => compile_in_a_crowd(),
        "daemon" => compile_as_a_daemon(),
        "idle" => outlive_idle_workers(),
        _ => panic!("no role is called {role}"),
    }
}

/// The folders in `/proc` of the processes that `parent` has not yet collected.
pub fn children_of(parent: u32) -> Vec<PathBuf> {
    let folders = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path());
    Vec::from_iter(folders.filter(|it| status(it, "PPid:") == Some(parent.to_string())))
}

fn status(process: &Path, label: &str) -> Option<String> {
    let text = fs::read_to_string(process.join("status")).ok()?;
    let value = text.lines().find_map(|it| it.strip_prefix(label))?;
    Some(value.trim().to_owned())
}

/// Whether it is well into the slow compile.
fn is_at_work(process: &Path) -> bool {
    let kilobytes = status(process, "RssAnon:").and_then(|it| it.split(' ').next()?.parse().ok());
    kilobytes > Some(50_000)
}

fn busy_worker_of(parent: u32) -> PathBuf {
    wait_for(|| children_of(parent).into_iter().find(|it| is_at_work(it)))
}

fn send(process: &Path, signal: i32) {
    let id = process.file_name().unwrap().to_str().unwrap();
    // SAFETY: it is a process that this test's child started.
    assert_eq!(unsafe { libc::kill(id.parse().unwrap(), signal) }, 0);
}

#[test]
fn a_killed_or_stuck_worker_is_replaced() {
    for (signal, why) in [
        (
            libc::SIGKILL,
            "ended with signal: 9 (SIGKILL); trying again",
        ),
        (libc::SIGSTOP, "did nothing for 10s; trying again"),
    ] {
        let home = Home::new();
        let child = start(&home, "role=slow");
        let worker = busy_worker_of(child.id());
        send(&worker, signal);
        let report = finish(child);
        assert_eq!(report.lines, ["Compiled"]);
        assert_has(&report.stderr, why);
        assert!(!worker.exists());
    }
}

#[test]
fn even_a_stopped_worker_ends_with_its_parent() {
    let home = Home::new();
    let mut child = start(&home, "role=slow");
    let worker = busy_worker_of(child.id());
    send(&worker, libc::SIGSTOP);
    child.kill().unwrap();
    child.wait().unwrap();
    wait_for(|| {
        status(&worker, "State:")
            .is_none_or(|it| it.starts_with('Z'))
            .then_some(())
    });
}

#[test]
fn a_worker_has_nothing_of_its_host() {
    let home = Home::new();
    let mut command = home.child("role=slow");
    // SAFETY: `dup2` is safe after a fork. The copy stays open across `exec`, as C code's would.
    unsafe {
        command.pre_exec(|| {
            libc::dup2(1, 77);
            Ok(())
        })
    };
    let child = command.spawn().unwrap();
    let worker = busy_worker_of(child.id());
    let host = std::env::current_exe().unwrap();
    let maps = fs::read_to_string(worker.join("maps")).unwrap();
    assert!(maps.contains("libnvrtc") && !maps.contains(host.to_str().unwrap()));
    assert!(worker.join("fd/0").is_symlink() && !worker.join("fd/77").is_symlink());
    finish(child);
}

#[test]
fn threads_get_a_worker_for_each_core_and_no_more() {
    let home = Home::new();
    let mut child = start(&home, "role=crowd");
    let mut most = 0;
    wait_for(|| {
        most = most.max(children_of(child.id()).len());
        child.try_wait().unwrap()
    });
    finish(child);
    let cores = thread::available_parallelism().unwrap().get();
    assert!((cores.min(2)..=cores).contains(&most), "{most}");
}

fn outlive_idle_workers() {
    on_every_core(&["define=1", "define=2"], |it| {
        compile(&request_for(it)).unwrap()
    });
    // One that dies while it waits costs no try.
    for _ in 0..3 {
        children_of(process::id())
            .iter()
            .for_each(|it| send(it, libc::SIGKILL));
        compile(&request_for("")).unwrap();
    }
    assert!(!children_of(process::id()).is_empty());
    wait_for(|| children_of(process::id()).is_empty().then_some(()));
    println!("\n@ {}", digest(&compile(&request_for("")).unwrap().cubin));
}

#[test]
fn idle_workers_end_and_are_collected() {
    assert_eq!(Home::new().run("role=idle").lines, [&**RIGHT_CUBIN]);
}

/// With the standard streams closed but still written to, and with `SIGCHLD` ignored.
fn compile_as_a_daemon() {
    // SAFETY: these calls touch only the standard streams, a copy of one, and a signal.
    let output = unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_IGN);
        let output = libc::dup(1);
        (0..3).for_each(|it| assert_eq!(libc::close(it), 0));
        output
    };
    let compile_in_a_thread = || {
        let artifact = thread::spawn(|| compile(&request_for("")).unwrap()).join();
        // SAFETY: the text is readable.
        let print = |stream| unsafe { libc::write(stream, c"noise".as_ptr().cast(), 5) };
        assert_eq!([0, 1, 2].map(print), [-1; 3]);
        (digest(&artifact.unwrap().cubin), children_of(process::id()))
    };
    let first = compile_in_a_thread();
    assert_eq!(compile_in_a_thread(), first);
    let worker = &first.1[0];
    assert_eq!(
        fs::read_link(worker.join("fd/1")).unwrap(),
        Path::new("/dev/null")
    );
    send(worker, libc::SIGKILL);
    let (after_kill, _) = compile_in_a_thread();
    // SAFETY: this puts the copy back.
    unsafe { libc::dup2(output, 1) };
    println!("\n@ {}\n@ {after_kill}", first.0);
}

#[test]
fn a_daemon_has_workers_that_outlast_its_threads() {
    assert_eq!(Home::new().run("role=daemon").lines, [&**RIGHT_CUBIN; 2]);
}

#[test]
fn where_no_worker_can_start_the_process_compiles() {
    let report = finish(start(&Home::new(), "fault=no-workers"));
    assert_has(&report.is(compiled, 0).stderr, "compiling in this process");
}

#[test]
fn the_process_can_exit_during_compiles() {
    let home = Home::new();
    for words in ["role=exit", "role=exit fault=no-workers"] {
        (0..20).for_each(|_| assert_eq!(home.run(words).stderr, ""));
    }
}

/// Waits until this process or its worker is well into the slow compile.
fn await_work() {
    let own = Path::new("/proc/self");
    wait_for(|| {
        let workers = children_of(process::id());
        (is_at_work(own) || workers.iter().any(|it| is_at_work(it))).then_some(())
    });
}

fn fork_during<T: Send>(slow: impl Fn() -> T + Sync) {
    let say = |words| match compile(&request_for(words)) {
        Ok(artifact) => println!("\n@ {}", digest(&artifact.cubin)),
        Err(error) => println!("\n@ {error}"),
    };
    thread::scope(|scope| {
        scope.spawn(&slow);
        await_work();
        // SAFETY: the child only compiles and exits, and the parent waits for it.
        unsafe {
            let (child, mut status) = (libc::fork(), 0);
            if child == 0 {
                libc::alarm(60);
                say("");
                // The very compile that the parent has under way.
                slow();
                libc::exit(0);
            }
            assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
        }
    });
    say("");
}

#[test]
fn a_child_forked_during_a_compile_does_not_hang() {
    assert_eq!(Home::new().run("role=fork").lines, [&**RIGHT_CUBIN; 2]);
    let lines = Home::new().run("role=fork fault=no-workers").lines;
    assert_has(&lines[0], "forked during a compile");
    assert_eq!(lines[1], *RIGHT_CUBIN);
}

fn count_signals_during<T: Send + std::fmt::Debug>(slow: impl Fn() -> T + Sync) {
    static HANDLED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn handler(_: i32) {
        HANDLED.fetch_add(1, Ordering::Relaxed);
    }
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the handler only counts.
        unsafe { libc::signal(signal, handler as *const () as usize) };
    }
    let outcome = thread::scope(|scope| {
        let compiling = scope.spawn(&slow);
        await_work();
        println!("\nready");
        compiling.join().unwrap()
    });
    wait_for(|| (HANDLED.load(Ordering::Relaxed) == 2).then_some(()));
    eprintln!("{outcome:?}");
}

#[test]
fn ctrl_c_during_a_compile_is_the_hosts_to_handle() {
    let home = Home::new();
    let mut command = home.child("role=signals");
    let mut child = command
        .env("CUDA_INLINE_LOG", "1")
        .process_group(0)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|it| it.unwrap() == "ready"));
    for signal in [libc::SIGINT, libc::SIGTERM] {
        // SAFETY: the group is the child's own. A terminal, too, signals a whole group.
        assert_eq!(unsafe { libc::killpg(child.id() as i32, signal) }, 0);
    }
    let stderr = finish(child).stderr;
    assert!(
        stderr.contains("Ok(Compiled)") && !stderr.contains("again"),
        "{stderr}"
    );
}
