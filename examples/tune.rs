//! Finds the best tile size for a matrix product, and remembers it for later runs.

mod common;

use common::{Outcome, Tolerance, check, gpu, random, size};
use cuda_inline::{Grid, Tuner, cuda};

cuda! {
    #ifndef TILE
    #define TILE 16
    #endif

    /// Computes c = a * b for n-by-n matrices, in blocks of `TILE` by `TILE` threads.
    __global__ void __launch_bounds__(TILE * TILE)
    matmul(int n, const float* a, const float* b, float* c) {
        __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
        int x = threadIdx.x, column = blockIdx.x * TILE + x;
        int y = threadIdx.y, row = blockIdx.y * TILE + y;

        float sum = 0.0f;
        for (int start = 0; start < n; start += TILE) {
            a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
            b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0.0f;
            __syncthreads();
            for (int k = 0; k < TILE; k++) sum = fmaf(a_tile[y][k], b_tile[k][x], sum);
            __syncthreads();
        }
        if (row < n && column < n) c[row * n + column] = sum;
    }
}

fn main() -> Outcome {
    let (stream, n) = (gpu()?, size(35, 500));
    let (left, right) = (random(1, n * n), random(2, n * n));
    let (a, b) = (stream.clone_htod(&left)?, stream.clone_htod(&right)?);
    let mut c = stream.alloc_zeros::<f32>(n * n)?;

    let tuner = Tuner::new("matmul", [4, 8, 16, 32]);
    let tile = tuner.run(&stream, n, |&tile| {
        let grid = Grid::covering((n, n)).block((tile, tile));
        // SAFETY: each matrix has `n * n` elements, and a block is one tile.
        unsafe {
            matmul()
                .define("TILE", tile)
                .launch(grid, (n as i32, &a, &b, &mut c))
        }
    })?;
    for trial in tuner.trials(&stream, n) {
        println!("{trial}");
    }
    println!("the winner is {tile}");

    let dot = |i| {
        (0..n).fold(0.0, |sum, k| {
            f32::mul_add(left[i / n * n + k], right[k * n + i % n], sum)
        })
    };
    check(
        &stream.clone_dtoh(&c)?,
        &Vec::from_iter((0..n * n).map(dot)),
        Tolerance::Exact,
    )
}
