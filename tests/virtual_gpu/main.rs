//! What only the virtual GPU does: it reports bugs that a real one lets pass, and takes the
//! driver's place when asked. Each planted bug stands beside its correction.

mod choosing;
mod gpus;
mod graphs;
mod heap;
mod lacking;
mod memory;
#[path = "../support/driver.rs"]
mod mock;
mod races;
mod streams;
mod threads;

use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};

use cuda_inline::cudarc::driver::CudaStream;
use cuda_inline::{Error, FaultKind, Grid, cuda};

cuda! {
    __global__ void copy(const int* from, int* to) { *to = *from; }
    __global__ void store(int* x, int index, int value) { x[index] = value; }
}

const COPY_LINE: &str = "main.rs:22";
const STORE_LINE: &str = "main.rs:23";

/// Starts three GPUs, and keeps other tests off them: their waits would order this one's work.
fn turn() -> MutexGuard<'static, ()> {
    static STARTED: Once = Once::new();
    static TURN: Mutex<()> = Mutex::new(());
    STARTED.call_once(|| {
        // SAFETY: no C code runs before this, so every other reader takes std's lock.
        unsafe { std::env::set_var("CUDA_INLINE_VIRTUAL_GPUS", "sm_80, sm_86,sm_90") };
        cuda_inline::use_virtual_gpu().unwrap();
    });
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stream_of(gpu: usize) -> Arc<CudaStream> {
    cuda_inline::context(gpu).unwrap().default_stream()
}

fn new_stream() -> Arc<CudaStream> {
    cuda_inline::context(0).unwrap().new_stream().unwrap()
}

fn one() -> Grid {
    Grid::new(1, 1)
}

#[track_caller]
fn assert_reports<T>(result: Result<T, impl Into<Error>>, expected: FaultKind, parts: &[&str]) {
    let error = result.map(drop).map_err(Into::into).unwrap_err();
    let is_kind = matches!(error, Error::Emulation { kind, .. } if kind == expected);
    let message = error.to_string();
    println!("{message}");
    assert!(
        is_kind && parts.iter().all(|part| message.contains(part)),
        "{message}"
    );
}
