//! What a compile takes from its process, and what it leaves there.

use crate::child::{Home, request_for};
use cuda_inline_compiler::Cache;
use std::ffi::{c_int, c_void};
use std::{mem, ptr, thread};

/// Each signal's handler, flags and whether it masks SIGUSR1; and the stack limit.
fn process_state() -> (Vec<(usize, c_int, c_int)>, libc::rlim_t) {
    // SAFETY: zeroes are valid for both structs, and these calls only fill them in.
    unsafe {
        let handlers = (1..32).map(|signal| {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(signal, ptr::null(), &mut action);
            // The C library adds a flag of its own, above these, to whatever it installs.
            (
                action.sa_sigaction,
                action.sa_flags & !0x0400_0000,
                libc::sigismember(&action.sa_mask, libc::SIGUSR1),
            )
        });
        let mut stack: libc::rlimit = mem::zeroed();
        libc::getrlimit(libc::RLIMIT_STACK, &mut stack);
        (handlers.collect(), stack.rlim_cur)
    }
}

/// Runs in a child.
pub fn compile_in_threads_and_check_the_process() {
    extern "C" fn handler(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {}
    // SAFETY: the handler does nothing, and has the type that `SA_SIGINFO` calls for.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaddset(&mut action.sa_mask, libc::SIGUSR1);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGUSR2, libc::SIGFPE] {
            assert_eq!(libc::sigaction(signal, &action, ptr::null_mut()), 0);
        }
    }
    let before = process_state();
    let fetch = |words: &str| Cache::from_env().fetch(&request_for(words), None).is_ok();
    assert!(fetch("") && !fetch("source=bogus"));
    assert_eq!(process_state(), before);
    thread::scope(|scope| {
        for n in 0..8 {
            let flag = ["-w", "-dlto"][n % 2];
            scope.spawn(move || assert!(fetch(&format!("define={n} flag={flag}"))));
        }
    });
    assert_eq!(process_state(), before);
    println!("\n@ unchanged");
}

#[test]
fn an_anonymous_namespace_has_one_name_in_every_process() {
    let words = "header=namespace{__global__~void~hidden(){}} instance=hidden";
    let [first, second] = [(); 2].map(|()| Home::new().run(words));
    assert_eq!(first.origin(), "Compiled");
    assert_eq!(first.lines, second.lines);
}

#[test]
fn signal_handlers_and_the_stack_limit_survive_overlapping_compiles() {
    for words in ["overlap", "overlap fault=no-workers"] {
        assert_eq!(Home::new().run(words).lines, ["unchanged"]);
    }
}
