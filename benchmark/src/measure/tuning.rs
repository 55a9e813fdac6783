//! Tuning a matrix product: with a `Tuner`, by hand, and from a stored result.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use cuda_inline::{Grid, Tuner, cuda};
use cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;
use cudarc::driver::{CudaSlice, CudaStream};

use super::kernels::random;
use super::timed;
use crate::figures::emit;
use crate::machine::Machine;

const SIDE: usize = 1024;

/// The launches of each candidate by hand, and in the exhaustive run.
const FEW: usize = 5;
const MANY: usize = 301;

cuda! {
    #include "kernels/tuned.cu"
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Tile {
    rows: usize,
    columns: usize,
    depth: usize,
    own: usize,
    stride: usize,
}

/// 36 right ones, and then a wrong one that is twice as fast as its like.
fn candidates() -> Vec<Tile> {
    let tile = |index: usize| Tile {
        rows: 32 << (index % 3),
        columns: 32 << (index / 3 % 3),
        depth: 8 << (index / 9 % 2),
        own: 4 << (index / 18),
        stride: 1,
    };
    let wrong = Tile {
        stride: 2,
        ..tile(13)
    };
    (0..36).map(tile).chain([wrong]).collect()
}

struct Problem {
    stream: Arc<CudaStream>,
    factors: [CudaSlice<f32>; 2],
    product: CudaSlice<f32>,
}

impl Problem {
    fn new(machine: &Machine) -> Result<Problem> {
        let stream = machine.context.default_stream();
        let factor = |seed| stream.clone_htod(&random(SIDE * SIDE, seed));
        Ok(Problem {
            factors: [factor(1)?, factor(2)?],
            product: stream.alloc_zeros(SIDE * SIDE)?,
            stream,
        })
    }

    fn launch(&mut self, tile: &Tile) -> cuda_inline::Result<()> {
        let Tile {
            rows,
            columns,
            depth,
            own,
            stride,
        } = *tile;
        let kernel = product().define("ROWS", rows).define("COLUMNS", columns);
        let kernel = kernel
            .define("DEPTH", depth)
            .define("OWN", own)
            .define("STRIDE", stride);
        let grid = Grid::new((SIDE / columns, SIDE / rows), rows * columns / (own * own));
        let [a, b] = &self.factors;
        // SAFETY: each matrix is `SIDE` by `SIDE`, which every tile divides.
        unsafe { kernel.launch(grid, (SIDE as i32, a, b, &mut self.product)) }
    }

    fn sample(&mut self, tile: &Tile) -> Result<Duration> {
        let start = self.stream.record_event(Some(CU_EVENT_DEFAULT))?;
        self.launch(tile)?;
        let end = self.stream.record_event(Some(CU_EVENT_DEFAULT))?;
        Ok(Duration::from_secs_f32(start.elapsed_ms(&end)? / 1e3))
    }

    /// Reports the time until the winner has run, and gives that and the number of trials.
    fn tune(&mut self) -> Result<(Tile, usize)> {
        let (stream, tuner) = (
            Arc::clone(&self.stream),
            Tuner::new("product", candidates()),
        );
        let mut winner = candidates()[0];
        let took = timed(|| {
            winner = tuner.run(&stream, SIDE, |tile| self.launch(tile))?;
            Ok(stream.synchronize()?)
        })?;
        emit("", took);
        let trials = tuner.trials(&stream, SIDE);
        let is_judged_right =
            |it: &cuda_inline::Trial<Tile>| it.dropped.is_some() == (it.candidate.stride > 1);
        ensure!(
            trials.iter().all(is_judged_right) && winner.stride == 1,
            "{trials:#?}"
        );
        Ok((winner, trials.len()))
    }
}

/// Tunes from empty caches, and then holds the winner against an exhaustive run.
pub fn first(machine: &Machine) -> Result<()> {
    let mut problem = Problem::new(machine)?;
    let (winner, trials) = problem.tune()?;
    ensure!(trials == candidates().len(), "it did not tune");
    let right = Vec::from_iter(candidates().into_iter().filter(|it| it.stride == 1));
    let mut samples = vec![Vec::new(); right.len()];
    for _ in 0..MANY {
        for (tile, samples) in right.iter().zip(&mut samples) {
            // This keeps the GPU busy while the next is queued.
            problem.launch(tile)?;
            samples.push(problem.sample(tile)?);
        }
    }
    let medians = Vec::from_iter(
        samples
            .iter_mut()
            .map(|it| *it.select_nth_unstable(MANY / 2).1),
    );
    let position = right
        .iter()
        .position(|it| *it == winner)
        .expect("it is right");
    emit("winner", medians[position]);
    emit("best", *medians.iter().min().expect("there are candidates"));
    Ok(())
}

/// In the folders that [`first`] has used.
pub fn second(machine: &Machine) -> Result<()> {
    let (_, trials) = Problem::new(machine)?.tune()?;
    ensure!(trials == 0, "it tuned again");
    Ok(())
}

/// Compiles and times one candidate after another, and checks none.
pub fn by_hand(machine: &Machine) -> Result<()> {
    let mut problem = Problem::new(machine)?;
    let mut try_one = |tile: &Tile| (0..=FEW).try_for_each(|_| problem.sample(tile).map(drop));
    emit(
        "",
        timed(|| candidates().iter().try_for_each(&mut try_one))?,
    );
    Ok(())
}
