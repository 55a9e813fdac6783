//! What a tuner knows of each key on each GPU. Looking a winner up takes no lock.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, TryLockError};
use std::time::{Duration, Instant};

use super::search::{Outcomes, Policy, Search, Standing, fastest};
use crate::Result;
use crate::base::{Cause, List, lock};
use crate::observer::{self, Verdict};
use crate::timing::is_recorded;

const LIST_BITS: u32 = 7;

pub(super) struct Slots<K>(Box<[List<(usize, K), Slot>; 1 << LIST_BITS]>);

#[derive(Default)]
pub(super) struct Slot {
    pub winner: OnceLock<usize>,
    pub outcomes: Mutex<Outcomes>,
    is_stored_result_stale: AtomicBool,
    /// The runs that have found no winner to keep.
    inconclusive_runs: AtomicU64,
}

impl<K: Hash + Eq> Slots<K> {
    pub fn new() -> Self {
        Slots(Box::new([const { List::new() }; _]))
    }

    #[inline]
    fn list(&self, key: &K) -> &List<(usize, K), Slot> {
        let mut hasher = Quick(0);
        key.hash(&mut hasher);
        &self.0[(hasher.0 >> (64 - LIST_BITS)) as usize]
    }

    #[inline]
    pub fn get(&self, ordinal: usize, key: &K) -> Option<&Slot> {
        self.list(key).find(|it| it.0 == ordinal && it.1 == *key)
    }

    pub fn get_or_make(&self, ordinal: usize, key: K) -> &Slot {
        self.list(&key).get_or_make((ordinal, key), Slot::default)
    }
}

impl Slot {
    /// Finds a winner, and runs it once.
    pub fn fill(&self, mut search: Search<'_>) -> Result<usize> {
        let (policy, is_recorded) = (Policy::from_env()?, is_recorded(search.stream));
        let is_stale = self.is_stored_result_stale.load(Ordering::Relaxed);
        let may_recall = is_recorded || policy != Policy::Again && !is_stale;
        if may_recall && let Some(recalled) = search.recall()? {
            match recalled.standing {
                Standing::Confirmed => _ = self.winner.set(recalled.winner),
                Standing::Unconfirmed => {}
                Standing::Stale => self.is_stored_result_stale.store(true, Ordering::Relaxed),
            }
            return Ok(recalled.winner);
        }
        if policy == Policy::Off {
            return search
                .run_first()
                .inspect(|&first| _ = self.winner.set(first));
        }
        if is_recorded {
            return Err(Cause::TuneInCapture.into());
        }
        // Data that proves nothing, such as a warm-up's zeros, is tried again ever more seldom.
        let runs = self.inconclusive_runs.load(Ordering::Relaxed);
        let winner = match runs == 0 || runs.is_power_of_two() {
            true => self.tune(&mut search)?,
            false => None,
        };
        let Some(winner) = winner else {
            self.inconclusive_runs.fetch_add(1, Ordering::Relaxed);
            return search.run_first();
        };
        (search.closure)(winner).map(|()| winner)
    }

    fn tune(&self, search: &mut Search<'_>) -> Result<Option<usize>> {
        /// By ordinal, since two tunings on one GPU would spoil each other's times.
        static TURNS: List<usize, Mutex<()>> = List::new();
        let turn = TURNS.get_or_make(search.stream.context().ordinal(), Mutex::default);
        // A tuner inside another's trial has the turn already.
        let _turn = (observer::next_verdict() != Verdict::Run).then(|| wait_for(turn));
        if let Some(&winner) = self.winner.get() {
            return Ok(Some(winner));
        }
        let tuned = search.tune()?;
        lock(&self.outcomes).clone_from(&tuned.outcomes);
        if fastest(&tuned.outcomes).is_none() {
            return Err(search.all_dropped(&tuned.outcomes));
        }
        Ok(tuned
            .winner
            .map(|winner| *self.winner.get_or_init(|| winner)))
    }
}

/// Gives up in the end, since the holder's closure may be waiting for this thread.
fn wait_for(turn: &Mutex<()>) -> Option<MutexGuard<'_, ()>> {
    const PATIENCE: Duration = Duration::from_secs(60);
    let began = Instant::now();
    while began.elapsed() < PATIENCE {
        match turn.try_lock() {
            Ok(guard) => return Some(guard),
            Err(TryLockError::Poisoned(error)) => return Some(error.into_inner()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
        }
    }
    None
}

/// The standard hasher would take a good part of what a run may add to its launch.
struct Quick(u64);

impl Hasher for Quick {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for word in bytes.chunks(8) {
            let mut padded = [0; 8];
            padded[..word.len()].copy_from_slice(word);
            self.0 = (self.0.rotate_left(26) ^ u64::from_le_bytes(padded))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
