//! The process's workers: how many may work at once, which gets a call, and when one ends.

use std::mem;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::os;
use super::threads::cores;
use super::worker::Worker;
use crate::PerProcess;

/// The memory to allow for a worker, and for one that keeps the headers of CUB parsed.
const BYTES_PLAIN: u64 = 300 << 20;
const BYTES_WITH_HEADERS: u64 = 900 << 20;

/// How long a worker waits for another call. Parsed headers are worth more than the worker itself,
/// so the last one that has them waits longer.
const LINGER: Duration = Duration::from_secs(5);
const LINGER_WITH_HEADERS: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(super) struct Pool {
    state: Mutex<State>,
    turn_ended: Condvar,
}

#[derive(Default)]
struct State {
    /// Each with the time of its last answer, the latest last.
    idle: Vec<(Worker, Instant)>,
    turns: usize,
    ends_at_exit: bool,
}

/// The right to use a core. Its worker goes back to the pool with it.
pub(super) struct Turn {
    pool: &'static Pool,
    pub worker: Option<Worker>,
}

impl Pool {
    pub fn get() -> &'static Pool {
        static POOL: PerProcess<Pool> = PerProcess::new();
        POOL.get()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for a core and for memory. The turn has the idle worker that suits best, if any.
    pub fn take_turn(&'static self, shared_start: &[u8]) -> Turn {
        let bytes = match shared_start {
            [] => BYTES_PLAIN,
            _ => BYTES_WITH_HEADERS,
        };
        let is_full = |state: &mut State| {
            state.turns > 0 && state.turns >= most_turns(cores(), os::free_memory(), bytes)
        };
        let waited = self.turn_ended.wait_while(self.state(), is_full);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.turns += 1;
        let rank = |&at: &usize| {
            let parsed = &state.idle[at].0.parsed;
            (
                parsed.iter().any(|it| it == shared_start),
                parsed.is_empty(),
            )
        };
        let best = (0..state.idle.len()).max_by_key(rank);
        Turn {
            pool: self,
            worker: best.map(|at| state.idle.remove(at).0),
        }
    }

    /// Adds a worker if there is none.
    pub fn stock(&self, start: impl FnOnce() -> Option<Worker>) {
        let mut state = self.state();
        if state.turns == 0 && state.idle.is_empty() {
            state.put(start());
        }
    }

    /// Ends the workers that have waited long enough.
    pub fn tidy() {
        let mut state = Pool::get().state();
        let mut kept: Vec<(Worker, Instant)> = Vec::new();
        for (worker, since) in mem::take(&mut state.idle).into_iter().rev() {
            let is_spare = |digest| kept.iter().any(|it| it.0.parsed.contains(digest));
            let linger = match worker.parsed.iter().all(is_spare) {
                true => LINGER,
                false => LINGER_WITH_HEADERS,
            };
            if since.elapsed() < linger {
                kept.insert(0, (worker, since));
            }
        }
        state.idle = kept;
    }
}

impl State {
    fn put(&mut self, worker: Option<Worker>) {
        self.idle.extend(worker.map(|it| (it, Instant::now())));
        if !mem::replace(&mut self.ends_at_exit, true) {
            os::at_exit(end_idle_workers);
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.pool.state();
        state.turns -= 1;
        state.put(self.worker.take());
        self.pool.turn_ended.notify_all();
    }
}

/// The system would end them too, but in a container nobody may collect them then. This also runs
/// when a shared library that holds us is closed, which our threads must not outlast.
extern "C" fn end_idle_workers() {
    let idle = mem::take(&mut Pool::get().state().idle);
    let keepers = Vec::from_iter(idle.into_iter().map(|(worker, _)| worker.dismiss()));
    keepers.into_iter().for_each(|keeper| drop(keeper.join()));
}

/// Those at work may not have taken their memory yet, so it must suffice for them all again.
fn most_turns(cores: usize, free_memory: Option<u64>, bytes_each: u64) -> usize {
    free_memory.map_or(cores, |free| (cores as u64).min(free / bytes_each) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_are_bounded_by_cores_and_by_memory() {
        assert_eq!(most_turns(16, Some(128 << 30), BYTES_WITH_HEADERS), 16);
        assert_eq!(most_turns(16, Some(2 << 30), BYTES_WITH_HEADERS), 2);
        assert_eq!(most_turns(16, Some(2 << 30), BYTES_PLAIN), 6);
        assert_eq!(most_turns(4, None, BYTES_PLAIN), 4);
    }
}
