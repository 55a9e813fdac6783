//! Kernels on a real GPU, against values computed on the CPU.
//!
//! The binary needs no source tree, so that it can be carried to a GPU host. Run it with
//! `--ignored --test-threads=1`: some tests count allocations or capture the default stream.

mod allocation;
mod arguments;
mod graphs;
mod headers;
mod launches;
mod linking;
mod ordering;
mod preload;
mod process;
mod programs;
mod slices;
mod variables;

use std::sync::Arc;

use cuda_inline::cuda;
use cuda_inline::cudarc::driver::CudaStream;

cuda! {
    __global__ void saxpy(int n, float a, const float* x, float* y) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }

    /// Takes some milliseconds, so that work which fails to wait for it overtakes it.
    __global__ void slow_copy(const int* from, int* to) {
        for (long long start = clock64(); clock64() - start < 20000000;) {}
        *to = *(const volatile int*)from;
    }

    __global__ void copy(const int* from, int* to) { *to = *from; }
    __global__ void add(int* x, int amount) { *x += amount; }
}

fn stream() -> Arc<CudaStream> {
    cuda_inline::context(0).unwrap().default_stream()
}

/// While it lives, cudarc tracks events.
fn new_stream() -> Arc<CudaStream> {
    cuda_inline::context(0).unwrap().new_stream().unwrap()
}

#[track_caller]
fn assert_fails<T>(result: cuda_inline::Result<T>, parts: &[&str]) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
