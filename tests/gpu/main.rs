//! Kernels and buffers on a GPU, against values computed on the CPU.
//!
//! They run on the virtual GPU, unless `CUDA_INLINE_DEVICE` says otherwise. For a real one, set it
//! to `gpu` and add `--include-ignored`. The binary needs no source tree, so that it can be carried
//! to a GPU host.

mod allocation;
mod arguments;
mod conformance;
mod cudarc;
mod decode_loop;
mod embedded;
mod forward_pass;
mod graphs;
mod headers;
mod holding;
mod hopper;
mod host_memory;
mod launches;
mod linking;
mod nvcc;
mod ordering;
mod preload;
mod process;
mod programs;
mod random_programs;
mod readers;
mod shared;
mod slices;
mod tuning;
mod tuning_odd_work;
mod tuning_process;
mod variables;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cuda_inline::cuda;
use cuda_inline::cudarc::driver::CudaStream;

cuda! {
    __global__ void saxpy(int n, float a, const float* x, float* y) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }

    /// Takes some milliseconds, so that work which fails to wait for it overtakes it.
    __global__ void slow_copy(const int* from, int* to) {
        for (int turn = 0; turn < 100; turn++) __nanosleep(200000);
        *to = *(const volatile int*)from;
    }

    __global__ void copy(const int* from, int* to) { *to = *from; }
    __global__ void add(int* x, int amount) { *x += amount; }
}

type Turn = MutexGuard<'static, ()>;

/// Picks the device, and keeps other tests off it, since some capture its default stream or count
/// its free memory.
fn turn() -> Turn {
    static TURN: Mutex<()> = Mutex::new(());
    if std::env::var_os("CUDA_INLINE_DEVICE").is_none() {
        cuda_inline::use_virtual_gpu().unwrap();
    }
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn one() -> cuda_inline::Grid {
    cuda_inline::Grid::new(1, 1)
}

fn stream() -> Arc<CudaStream> {
    cuda_inline::context(0).unwrap().default_stream()
}

/// It makes cudarc track events.
fn new_stream() -> Arc<CudaStream> {
    cuda_inline::context(0).unwrap().new_stream().unwrap()
}

#[track_caller]
fn assert_fails<T>(result: cuda_inline::Result<T>, parts: &[&str]) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
