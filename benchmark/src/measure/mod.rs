//! What the measuring processes do. Each checks its results, and prints its samples.

mod compiles;
mod graph;
pub mod kernels;
mod launch;
mod replay;
mod slices;
mod start;
mod tuning;

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::figures::emit;
use crate::machine::Machine;
use crate::workload::Workload;

/// Launches between two waits. The driver's queue holds them all, so none blocks.
const BATCH: u32 = 200;

pub fn by_name(name: &str) -> Result<()> {
    if let Some((workload, contestant)) = name.split_once('/')
        && let Some(workload) = Workload::ALL.into_iter().find(|it| it.name() == workload)
    {
        return compiles::measure(&Machine::open()?, workload, contestant);
    }
    let measure = match name {
        "launch" => launch::measure,
        "graph" => graph::measure,
        "replay" => replay::measure,
        "kernels" => kernels::measure,
        "tuning" => tuning::first,
        "tuned" => tuning::second,
        "tuning by hand" => tuning::by_hand,
        "floor-cold" => start::floor_cold,
        "floor-warm" => start::floor_warm,
        "floor-library" => start::floor_library,
        "ours-cold" => start::ours_cold,
        "ours-warm" => start::ours_warm,
        "ours-steps" => start::ours_steps,
        "embedded" => start::embedded,
        "cudarc" => start::cudarc,
        _ => bail!("there is no measurement `{name}`"),
    };
    measure(&Machine::open()?)
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let began = Instant::now();
    work()?;
    Ok(began.elapsed())
}

/// Gives each contestant one turn a round, with another going first each time, and reports the
/// times. A further round at the start warms up, so there are `rounds + 1` turns each.
fn interleave<T>(
    contestants: &[(impl AsRef<str>, T)],
    rounds: usize,
    mut turn: impl FnMut(&T) -> Result<Duration>,
) -> Result<()> {
    let mut samples = vec![Vec::new(); contestants.len()];
    for round in 0..=rounds {
        for place in 0..contestants.len() {
            let index = (round + place) % contestants.len();
            samples[index].push(turn(&contestants[index].1)?);
        }
    }
    for ((name, _), times) in contestants.iter().zip(samples) {
        times[1..]
            .iter()
            .for_each(|&time| emit(name.as_ref(), time));
    }
    Ok(())
}
