//! Softmax over the rows of a half-precision matrix. `__half` is `f16` (feature `f16`).

mod common;

use common::{Outcome, Stream, Tolerance, check, gpu, random, size};
use cuda_inline::{Grid, Result, cuda, f16};

cuda! {
    #![export(WARP)]
    #include <cuda_fp16.h>

    constexpr int WARP = 32;

    /// Takes one block of one warp for each row, and computes in single precision.
    __global__ void softmax(int columns, const __half* x, __half* y) {
        x += (size_t)blockIdx.x * columns;
        y += (size_t)blockIdx.x * columns;

        float peak = -INFINITY;
        for (int i = threadIdx.x; i < columns; i += WARP) peak = fmaxf(peak, __half2float(x[i]));
        for (int bit = WARP / 2; bit; bit /= 2) peak = fmaxf(peak, __shfl_xor_sync(~0u, peak, bit));

        float sum = 0.0f;
        for (int i = threadIdx.x; i < columns; i += WARP) sum += expf(__half2float(x[i]) - peak);
        for (int bit = WARP / 2; bit; bit /= 2) sum += __shfl_xor_sync(~0u, sum, bit);

        for (int i = threadIdx.x; i < columns; i += WARP) {
            y[i] = __float2half(expf(__half2float(x[i]) - peak) / sum);
        }
    }
}

const COLUMNS: usize = 100;

/// So large that `expf` would overflow if the kernel did not subtract each row's peak.
fn input(rows: usize) -> Vec<f16> {
    let logit = |x| f16::from_f32(100.0 + 4.0 * x);
    random(1, rows * COLUMNS).into_iter().map(logit).collect()
}

fn launch(stream: &Stream, rows: usize) -> Result<Vec<f16>> {
    let x = stream.clone_htod(&input(rows))?;
    let mut y = stream.alloc_zeros::<f16>(x.len())?;
    // SAFETY: both buffers have a row for each block.
    unsafe { softmax().launch(Grid::new(rows, WARP), (COLUMNS as i32, &x, &mut y)) }?;
    Ok(stream.clone_dtoh(&y)?)
}

fn reference(rows: usize) -> Vec<f64> {
    let mut y: Vec<_> = input(rows).iter().map(|x| x.to_f64().exp()).collect();
    for row in y.chunks_mut(COLUMNS) {
        let sum: f64 = row.iter().sum();
        row.iter_mut().for_each(|y| *y /= sum);
    }
    y
}

fn main() -> Outcome {
    let rows = size(16, 4096);
    let tolerance = Tolerance::Relative(1e-3, "rounding to f16");
    check(&launch(&gpu()?, rows)?, &reference(rows), tolerance)
}
