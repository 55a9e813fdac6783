//! A template from an existing `.cu` file, used as a generic function.
//!
//! The file has a `main` and includes `<iostream>`. Such host code is passed over.

mod common;

use common::{Outcome, Stream, Tolerance, check, gpu, random, size};
use cuda_inline::{DeviceType, Grid, Result, cuda, share};

#[share]
const BLOCK: i32 = 256;

cuda! {
    #![import(BLOCK)]
    // Any instance can be launched. The listed ones are also checked in full at build.
    #![instance("reduce<{int, float}, BLOCK>")]
    #include "kernels/reduce.cu"
}

/// Each thread adds up to 16 elements.
fn grid(n: usize) -> Grid {
    Grid::covering(n.div_ceil(16)).block(BLOCK)
}

fn input<T: From<u8>>(n: usize) -> Vec<T> {
    let bytes = random(1, n).into_iter().map(|x| (x * 256.0) as u8);
    bytes.map(T::from).collect()
}

fn launch<T: DeviceType + From<u8>>(stream: &Stream, n: usize) -> Result<Vec<T>> {
    let x = stream.clone_htod(&input::<T>(n))?;
    let mut total = stream.alloc_zeros::<T>(1)?;
    // SAFETY: `x` has `n` elements, `total` has one, and a block has the template's number of threads.
    unsafe { reduce::<T, BLOCK>().launch(grid(n), (n as i32, &x, &mut total)) }?;
    Ok(stream.clone_dtoh(&total)?)
}

fn reference(n: usize) -> Vec<f64> {
    vec![input::<f64>(n).iter().sum()]
}

fn sum_as<T: DeviceType + From<u8> + Into<f64>>(stream: &Stream, tolerance: Tolerance) -> Outcome {
    println!("{}", reduce::<T, BLOCK>().name());
    let n = size(10_000, 1_000_000);
    check(&launch::<T>(stream, n)?, &reference(n), tolerance)
}

fn main() -> Outcome {
    let stream = gpu()?;
    sum_as::<i32>(&stream, Tolerance::Exact)?;
    sum_as::<f32>(
        &stream,
        Tolerance::Relative(1e-5, "the order of float atomics"),
    )
}
