//! How long work takes on the GPU.

pub mod clock;
mod event;
pub mod profile;

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clock::Clock;
use cudarc::driver::CudaStream;

use crate::base::{Cause, driver, recording};
use crate::observer::Verdict;
use crate::{Result, capture, is_virtual};

/// Long enough for the GPU to raise its clocks.
pub(crate) const WARM_UP: Duration = Duration::from_millis(20);

const BUDGET: Duration = Duration::from_millis(100);
const FEWEST_RUNS: usize = 5;
const MOST_RUNS: usize = 1001;

/// The GPU's times for several runs of the same work, from [`time`].
///
/// It displays as `41.3 µs (fastest 40.9 µs, 1001 runs)`.
///
/// ```no_run
/// # use cuda_inline::Grid;
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let mut x = stream.alloc_zeros::<f32>(32)?;
/// // SAFETY: there is one thread for each element.
/// let timing = cuda_inline::time(&stream, || unsafe { clear().launch(Grid::new(1, 32), (&mut x,)) })?;
/// println!("{:?}, at best {:?}", timing.median(), timing.min());
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
pub struct Timing {
    /// In ascending order, and never empty.
    samples: Vec<Duration>,
}

impl Timing {
    pub(crate) fn new(first: Duration) -> Timing {
        let samples = vec![first];
        Timing { samples }
    }

    pub(crate) fn add(&mut self, sample: Duration) {
        let position = self.samples.partition_point(|it| *it < sample);
        self.samples.insert(position, sample);
    }

    /// The time of the middle run.
    pub fn median(&self) -> Duration {
        self.samples[(self.samples.len() - 1) / 2]
    }

    /// The time of the fastest run.
    pub fn min(&self) -> Duration {
        self.samples[0]
    }
}

impl fmt::Display for Timing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (median, min) = (Brief(self.median()), Brief(self.min()));
        match self.samples.len() {
            1 => write!(formatter, "{median} (1 run)"),
            runs => write!(formatter, "{median} (fastest {min}, {runs} runs)"),
        }
    }
}

/// A time to three digits.
struct Brief(Duration);

impl fmt::Display for Brief {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs_f64();
        let (number, unit) = match seconds {
            1.0.. => (seconds, "s"),
            1e-3.. => (seconds * 1e3, "ms"),
            _ => (seconds * 1e6, "µs"),
        };
        let decimals = usize::from(number < 100.0) + usize::from(number < 10.0);
        formatter.pad(&format!("{number:.decimals$} {unit}"))
    }
}

/// Measures how long the GPU takes for what `work` queues.
///
/// ```no_run
/// # use cuda_inline_runtime as cuda_inline;
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let forward = || Ok(());
/// let timing = cuda_inline::time(&stream, || forward())?;
/// println!("{timing}");
/// # Ok::<(), cuda_inline::Error>(())
/// ```
///
/// `work` runs many times: first to compile and warm up, then for a tenth of a second, and at least
/// five times. Nothing is restored in between, so it must be sound to repeat. The time covers what it
/// queues on `stream`, and its launches on other streams of that context. The GPU's caches stay warm.
///
/// On the virtual GPU it runs twice, and the time is the emulator's.
pub fn time(stream: &Arc<CudaStream>, mut work: impl FnMut() -> Result<()>) -> Result<Timing> {
    if is_recorded(stream) {
        return Err(Cause::TimeInCapture.into());
    }
    let mut clock = Clock::new(stream, Verdict::PassOn)?;
    work()?;
    if is_virtual() {
        return clock.sample(|| Ok(()), &mut work).map(Timing::new);
    }
    let mut sample = || clock.sample(|| Ok(()), &mut work);
    let began = Instant::now();
    while began.elapsed() < WARM_UP {
        sample()?;
    }
    let (mut timing, began) = (Timing::new(sample()?), Instant::now());
    for runs in 1..MOST_RUNS {
        if runs >= FEWEST_RUNS && began.elapsed() >= BUDGET {
            break;
        }
        timing.add(sample()?);
    }
    Ok(timing)
}

/// Whether a launch on `stream` would go into a graph, rather than run.
pub(crate) fn is_recorded(stream: &CudaStream) -> bool {
    let is_taken = || recording::is_capturing(stream).unwrap_or(false);
    capture::is_active() || !driver::is_legacy(stream) && is_taken()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_shows_the_middle_and_the_fastest_run() {
        let mut timing = Timing::new(Duration::from_micros(1500));
        assert_eq!(timing.to_string(), "1.50 ms (1 run)");
        timing.add(Duration::from_nanos(40_940));
        timing.add(Duration::from_micros(250));
        assert_eq!(timing.to_string(), "250 µs (fastest 40.9 µs, 3 runs)");
    }
}
