//! Calling NVIDIA's libraries in this process, with as little harm to it as can be.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{process, thread};

use super::{os, signals};
use crate::Error;
use crate::native::{self, Call};

/// The calls under way, and the process that last began one.
static CALLS: AtomicUsize = AtomicUsize::new(0);
static CALLER: AtomicU32 = AtomicU32::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

const POLL: Duration = Duration::from_millis(1);
/// Long enough for the process to be gone, unless an exit handler waits for this very thread.
const EXIT_TIME: Duration = Duration::from_secs(5);

pub(super) fn call<C: Call>(call: &C) -> Result<C::Answer, Error> {
    let answer = OnceLock::new();
    run(&|| drop(answer.set(call.answer())))?;
    Ok(answer.into_inner().expect("the work has run")?)
}

fn run(work: &(dyn Fn() + Sync)) -> Result<(), Error> {
    let _under_way = UnderWay::begin()?;
    let _handlers = signals::Saved::now();
    native::on_large_stack(work).map_err(|error| {
        Error::Unsupported(format!(
            "cannot start a thread for the compiler ({error}): raise this process's limits on \
             threads and address space"
        ))
    })
}

struct UnderWay;

impl UnderWay {
    fn begin() -> Result<UnderWay, Error> {
        if CALLS.load(SeqCst) > 0 && CALLER.load(SeqCst) != process::id() {
            return Err(Error::Unsupported(
                "this process was forked during a compile, which left NVRTC locked, and it cannot \
                 start a worker: fork before compiling, or after"
                    .to_owned(),
            ));
        }
        CALLER.store(process::id(), SeqCst);
        CALLS.fetch_add(1, SeqCst);
        let under_way = UnderWay;
        // NVRTC adds its destructors to the exit handlers as it goes, and the latest runs first. So
        // only the end of `main` can be caught for certain; `exit` in another thread, mostly.
        if !os::at_end_of_main(await_calls) || IS_EXITING.load(SeqCst) {
            drop(under_way);
            thread::sleep(EXIT_TIME);
            let why = "the process is exiting, and NVRTC may be gone: compile before that";
            return Err(Error::Unsupported(why.to_owned()));
        }
        os::at_exit(await_calls);
        Ok(under_way)
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, SeqCst);
    }
}

/// NVRTC's destructors must not run during a call.
extern "C" fn await_calls() {
    IS_EXITING.store(true, SeqCst);
    while CALLS.load(SeqCst) > 0 && CALLER.load(SeqCst) == process::id() {
        thread::sleep(POLL);
    }
}
