//! A fused layer norm, generic over `f32` and `f16`, with unit tests that need no GPU:
//! `cargo test --example layer_norm`.

mod common;

use common::{Outcome, Stream, Tolerance, check, gpu, random, size};
use cuda_inline::{DeviceType, Grid, Result, f16, kernel, share};

/// A row has a block of this many threads.
#[share]
const THREADS: usize = 128;

/// Gives each row of `x` a mean of 0 and a variance of 1, then scales and shifts each column.
#[kernel(
    instance("layer_norm<float>", "layer_norm<__half>"),
    import(THREADS),
    launch_bounds(THREADS),
    helpers {
        /// Gives every thread of a block the sum over the block.
        __device__ float block_sum(float value) {
            __shared__ float warp_sums[THREADS / 32];
            for (int bit = 16; bit > 0; bit /= 2) value += __shfl_xor_sync(~0u, value, bit);
            if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
            __syncthreads();
            float sum = 0;
            for (float warp_sum : warp_sums) sum += warp_sum;
            // The next call must not overwrite what a slower warp has yet to read.
            __syncthreads();
            return sum;
        }
    },
    unsafe(
        grid = Grid::new(x.len() / scale.len(), THREADS),
        requires(
            !scale.is_empty(),
            x.len() % scale.len() == 0,
            shift.len() == scale.len(),
            y.len() == x.len(),
        ),
    )
)]
fn layer_norm<T>(epsilon: f32, x: &[T], scale: &[T], shift: &[T], y: &mut [T]) {
    cuda! {
        size_t width = scale.size(), row = blockIdx.x * width;

        float sum = 0;
        for (size_t i = threadIdx.x; i < width; i += THREADS) sum += float(x[row + i]);
        float mean = block_sum(sum) / width;

        // A second pass, since the mean square less the squared mean cancels when the mean is large.
        float squares = 0;
        for (size_t i = threadIdx.x; i < width; i += THREADS) {
            float offset = float(x[row + i]) - mean;
            squares += offset * offset;
        }
        float gain = rsqrtf(block_sum(squares) / width + epsilon);

        for (size_t i = threadIdx.x; i < width; i += THREADS) {
            float normal = (float(x[row + i]) - mean) * gain;
            y[row + i] = T(normal * float(scale[i]) + float(shift[i]));
        }
    }
}

const WIDTH: usize = 300;
const EPSILON: f32 = 1e-5;

trait Float: DeviceType + Into<f64> {
    const TOLERANCE: Tolerance;
    fn from_f32(value: f32) -> Self;
}

impl Float for f32 {
    const TOLERANCE: Tolerance = Tolerance::Absolute(1e-5, "rounding, and approximate `rsqrtf`");
    fn from_f32(value: f32) -> f32 {
        value
    }
}

impl Float for f16 {
    // The results lie below 4, where neighbouring values are 2^-9 apart.
    const TOLERANCE: Tolerance = Tolerance::Absolute(2e-3, "one step of an f16");
    fn from_f32(value: f32) -> f16 {
        f16::from_f32(value)
    }
}

/// `x`, `scale` and `shift`.
fn input<T: Float>(rows: usize) -> [Vec<T>; 3] {
    [(1, rows * WIDTH), (2, WIDTH), (3, WIDTH)]
        .map(|(seed, len)| random(seed, len).into_iter().map(T::from_f32).collect())
}

fn launch<T: Float>(stream: &Stream, rows: usize) -> Result<Vec<T>> {
    let [x, scale, shift] = input::<T>(rows).map(|host| stream.clone_htod(&host));
    let mut y = stream.alloc_zeros::<T>(rows * WIDTH)?;
    layer_norm::<T>().call((EPSILON, &x?, &scale?, &shift?, &mut y))?;
    Ok(stream.clone_dtoh(&y)?)
}

fn reference<T: Float>(rows: usize) -> Vec<f64> {
    let widen = |values: Vec<T>| values.into_iter().map(T::into).collect::<Vec<f64>>();
    let [mut x, scale, shift] = input(rows).map(widen);
    for row in x.chunks_mut(WIDTH) {
        let mean = row.iter().sum::<f64>() / WIDTH as f64;
        let variance = row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / WIDTH as f64;
        let deviation = (variance + f64::from(EPSILON)).sqrt();
        for (i, x) in row.iter_mut().enumerate() {
            *x = (*x - mean) / deviation * scale[i] + shift[i];
        }
    }
    x
}

fn normalise<T: Float>(stream: &Stream, rows: usize) -> Outcome {
    println!("{}", layer_norm::<T>().name());
    check(
        &launch::<T>(stream, rows)?,
        &reference::<T>(rows),
        T::TOLERANCE,
    )
}

fn main() -> Outcome {
    let (stream, rows) = (gpu()?, size(8, 2048));
    normalise::<f32>(&stream, rows)?;
    normalise::<f16>(&stream, rows)
}

#[cfg(test)]
mod tests {
    use cuda_inline::Error;

    use super::*;

    fn virtual_gpu() -> Result<Stream> {
        cuda_inline::use_virtual_gpu()?;
        gpu()
    }

    fn normalised(x: &[f32], scale: &[f32], shift: &[f32]) -> Result<Vec<f32>> {
        let stream = virtual_gpu()?;
        let mut y = stream.alloc_zeros::<f32>(x.len())?;
        let [x, scale, shift] = [x, scale, shift].map(|host| stream.clone_htod(host));
        layer_norm::<f32>().call((0.0, &x?, &scale?, &shift?, &mut y))?;
        Ok(stream.clone_dtoh(&y)?)
    }

    #[test]
    fn both_types_match_the_reference() -> Outcome {
        let stream = virtual_gpu()?;
        normalise::<f32>(&stream, 3)?;
        normalise::<f16>(&stream, 3)
    }

    #[test]
    fn a_large_mean_does_not_hide_the_variance() -> Result<()> {
        let y = normalised(&[999_999.0, 1_000_001.0], &[2.0, 3.0], &[10.0, 20.0])?;
        assert_eq!(y, [8.0, 23.0]);
        Ok(())
    }

    #[test]
    fn a_part_of_a_row_is_refused() {
        let error = normalised(&[0.0; 5], &[1.0; 2], &[0.0; 2]).unwrap_err();
        assert!(matches!(error, Error::Condition { .. }), "{error}");
    }
}
