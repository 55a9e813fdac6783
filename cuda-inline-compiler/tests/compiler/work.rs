//! What the tests of workers have in common on every system.

use std::process::{self, Child};
use std::thread;
use std::time::{Duration, Instant};

use cuda_inline_compiler::compile;

use crate::child::{Home, RIGHT_CUBIN, digest, request_for};
use crate::{assert_has, failure, request};

/// Takes a second or so, and then compiles.
pub const SLOW: &str = "#include <cuda/atomic>\n__global__ void k(cuda::atomic<int>* x) { ++*x; }";

#[track_caller]
pub fn wait_for<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(60));
        thread::sleep(Duration::from_millis(5));
    }
}

pub fn start(home: &Home, words: &str) -> Child {
    let mut child = home.child(words);
    child.env("CUDA_INLINE_LOG", "1").spawn().unwrap()
}

pub fn compile_in_a_crowd() {
    thread::scope(|scope| {
        for n in 0..24 {
            scope.spawn(move || compile(&request_for(&format!("define={n}"))).unwrap());
        }
    });
}

pub fn compile_until_exit() {
    for thread in 0..4 {
        let variant = move |n| request_for(&format!("define={thread}{n}"));
        thread::spawn(move || (0..1000).for_each(|n| drop(compile(&variant(n)).unwrap())));
    }
    thread::sleep(Duration::from_millis(u64::from(process::id()) * 37 % 150));
}

#[test]
fn code_that_crashes_the_compiler_is_an_error() {
    let [open, close] = ["(", ")"].map(|it| it.repeat(600_000));
    let (log, _) = failure(&request(&format!("int x = {open}1{close};")));
    assert_has(&log, "the compiler's process ended with ");
    let artifact = compile(&request_for("")).unwrap();
    assert_eq!(digest(&artifact.cubin), *RIGHT_CUBIN);
}
