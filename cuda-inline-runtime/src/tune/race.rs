//! Timing the candidates that gave the right answer.
//!
//! They take turns, so that a GPU whose clocks drift treats them alike. The more rounds there have
//! been, the less a candidate may lag and stay in.

use std::time::{Duration, Instant};

use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE;
use cudarc::driver::{CudaSlice, result};

use super::contest::Contest;
use super::progress::Progress;
use crate::observer::Verdict;
use crate::timing::clock::Clock;
use crate::timing::{Timing, WARM_UP};
use crate::{Ptr, Result};

/// After so many rounds, one whose fastest run takes this many times the leader's median is out.
const CUTS: [(usize, f64); 4] = [(2, 1.5), (4, 1.15), (8, 1.05), (16, 1.02)];

const FEWEST_ROUNDS: usize = 5;
const MOST_ROUNDS: usize = 63;
const BUDGET: Duration = Duration::from_millis(250);

/// Work on less than this many times the L2 cache's size would find much of it there from its last
/// run, as it seldom does in a program.
const CACHED_SHARE: usize = 4;

/// Each candidate's times, or why it was dropped; `None` for those not among `entrants`.
pub(super) type Times = Vec<Option<Result<Timing>>>;

pub(super) fn run(
    contest: &mut Contest,
    entrants: Vec<usize>,
    progress: &Progress,
) -> Result<Times> {
    let mut race = Race {
        clock: Clock::new(contest.saved.stream, Verdict::Run)?,
        eviction: eviction_buffer(contest)?,
        contest,
    };
    let began = Instant::now();
    while began.elapsed() < WARM_UP && race.sample(entrants[0])?.is_ok() {}

    let mut times: Times = vec![None; race.contest.labels.len()];
    let (mut running, began) = (entrants, Instant::now());
    for round in 1..=MOST_ROUNDS {
        progress.say(format_args!(
            "timing {} candidates, round {round}",
            running.len()
        ));
        for &candidate in &running {
            times[candidate] = Some(add(times[candidate].take(), race.sample(candidate)?));
        }
        cut(&mut running, &times, round);
        if running.is_empty()
            || round >= FEWEST_ROUNDS && (running.len() == 1 || began.elapsed() > BUDGET)
        {
            break;
        }
        running.rotate_left(1);
    }
    Ok(times)
}

fn add(earlier: Option<Result<Timing>>, sample: Result<Duration>) -> Result<Timing> {
    let Some(mut timing) = earlier.transpose()? else {
        return sample.map(Timing::new);
    };
    timing.add(sample?);
    Ok(timing)
}

fn cut(running: &mut Vec<usize>, times: &Times, rounds: usize) {
    let timing = |&candidate: &usize| times[candidate].as_ref()?.as_ref().ok();
    let leader = running.iter().filter_map(timing).map(Timing::median).min();
    let factor = CUTS.iter().rfind(|it| it.0 <= rounds).map(|it| it.1);
    let limit = leader
        .zip(factor)
        .map_or(Duration::MAX, |(time, factor)| time.mul_f64(factor));
    running.retain(|it| timing(it).is_some_and(|it| it.min() <= limit));
}

struct Race<'a, 'c> {
    contest: &'a mut Contest<'c>,
    clock: Clock<'c>,
    eviction: Option<CudaSlice<u8>>,
}

impl Race<'_, '_> {
    /// The inner error is the candidate's own.
    fn sample(&mut self, candidate: usize) -> Result<Result<Duration>> {
        // A kernel that appends or sorts in place is neither sound nor as slow a second time.
        self.contest.saved.restore()?;
        let stream = self.contest.saved.stream.cu_stream();
        let eviction = self
            .eviction
            .as_ref()
            .map(|it| (Ptr::of(it).address(), it.len()));
        let evict = || match eviction {
            Some((address, len)) => {
                // SAFETY: the buffer is ours, and outlives the sample.
                Ok(unsafe { result::memset_d8_async(address, 0, len, stream) }?)
            }
            None => Ok(()),
        };
        Ok(self
            .clock
            .sample(evict, || (self.contest.closure)(candidate)))
    }
}

/// Filling it pushes all else out of the L2 cache. `None` if that is needless, or there is no room.
fn eviction_buffer(contest: &Contest) -> Result<Option<CudaSlice<u8>>> {
    let saved = &contest.saved;
    let cache = saved
        .stream
        .context()
        .attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize;
    let written: usize = saved.outputs.iter().map(|it| it.region.bytes).sum();
    let is_needed = saved.constant_bytes + written < CACHED_SHARE * cache;
    // SAFETY: it is never read.
    Ok(is_needed
        .then(|| unsafe { saved.stream.alloc(2 * cache) }.ok())
        .flatten())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_close_rival_stays_in_longer_than_a_clear_loser() {
        let timing = |micros| Some(Ok(Timing::new(Duration::from_micros(micros))));
        let times = Vec::from([110, 100, 300, 101].map(timing));
        for (rounds, expected) in [(1, &[0, 1, 2, 3][..]), (2, &[0, 1, 3]), (20, &[1, 3])] {
            let mut running = vec![0, 1, 2, 3];
            cut(&mut running, &times, rounds);
            assert_eq!(running, expected);
        }
    }
}
