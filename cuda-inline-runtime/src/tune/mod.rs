//! Finding the fastest candidate that gives the right answer, once for each key and kind of GPU.
//!
//! The user's closure is called for each candidate with its launches held back, which shows the
//! kernels to compile and the memory to save ([`watch`], [`saved`]). Each then runs once, and its
//! output is compared with the first one's ([`contest`]). Those that agree are timed ([`race`]).
//! [`search`] strings these together, and keeps the winner in a [`file`](mod@file).

mod compare;
mod contest;
mod file;
mod fingerprint;
mod layout;
mod memory;
mod number;
mod progress;
mod race;
mod record;
mod saved;
mod search;
mod slots;
mod watch;

use std::fmt::{self, Debug};
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use compare::Tolerance;
use contest::Closure;
use cudarc::driver::CudaStream;
use search::{Search, Setup};
use slots::Slots;

use crate::base::{Cause, lock};
use crate::observer::{self, Verdict};
use crate::{Error, Result, Timing};

/// Picks the fastest of several ways to do the same work, and remembers it.
///
/// ```no_run
/// # use cuda_inline_runtime::{self as cuda_inline, Tuner};
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let (m, n, k) = (512, 512, 512);
/// # let launch_matmul = |_tile: usize| Ok(());
/// let tuner = Tuner::new("matmul", [8, 16, 32]);
/// let tile = tuner.run(&stream, (m, n, k), |&tile| launch_matmul(tile))?;
/// for trial in tuner.trials(&stream, (m, n, k)) {
///     println!("{trial}");
/// }
/// # Ok::<(), cuda_inline::Error>(())
/// ```
///
/// `C` is the type of a candidate, and `K` that of a key. The tuning file knows both by their
/// `Debug` texts, so those should show all that matters, and no address.
pub struct Tuner<C, K> {
    candidates: Vec<C>,
    setup: Setup,
    slots: Slots<K>,
}

/// How one candidate did, from [`Tuner::trials`].
///
/// It displays as `16: 412 µs (fastest 410 µs, 5 runs)` or `64: dropped: …`.
///
/// ```no_run
/// # use cuda_inline::Tuner;
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let tuner = Tuner::<u32, usize>::new("matmul", [8, 16]);
/// for trial in tuner.trials(&stream, 512) {
///     assert!(trial.dropped.is_none(), "{trial}");
/// }
/// # cuda_inline::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial<C> {
    /// The candidate.
    pub candidate: C,
    /// Its time, unless it was dropped. On the virtual GPU nothing is timed.
    pub timing: Option<Timing>,
    /// Why it was dropped: it did not compile or launch, or its output differs.
    pub dropped: Option<Error>,
}

impl<C: Clone + Debug, K: Hash + Eq + Debug + Clone> Tuner<C, K> {
    /// `name` says what the work is, in the tuning file and in messages. The first candidate that
    /// launches is the reference for the others' outputs, so put one that you trust first.
    pub fn new(name: impl Into<String>, candidates: impl IntoIterator<Item = C>) -> Self {
        let candidates = Vec::from_iter(candidates);
        let setup = Setup {
            name: name.into(),
            labels: candidates.iter().map(|it| format!("{it:?}")).collect(),
            tolerance: None,
            surveyed: Mutex::default(),
            has_warned: Default::default(),
        };
        let slots = Slots::new();
        Tuner {
            candidates,
            setup,
            slots,
        }
    }

    /// Lets a float differ from the reference's by `absolute + relative * |reference|`.
    ///
    /// By default `relative` is 1e-4 for `f32`, 1e-10 for `f64`, 4e-3 for `f16` and 2e-2 for `bf16`,
    /// and `absolute` is that share of the output's usual size. Other values must be equal.
    #[must_use]
    pub fn tolerance(mut self, relative: f64, absolute: f64) -> Self {
        self.setup.tolerance = Some(Tolerance { relative, absolute });
        self.slots = Slots::new();
        self
    }

    /// Calls `launch` with the winner for this key and GPU, and returns the winner. If there is none
    /// yet, here or in the tuning file, it tunes first.
    ///
    /// Tuning calls `launch` many times for each candidate, on this thread, and then undoes all that
    /// its launches wrote to buffers and variables. It cannot undo changes on the host, or to a buffer
    /// that no launch uses. Every buffer that is written counts as an output, unless `launch` both
    /// allocates and drops it.
    ///
    /// # Errors
    ///
    /// The winner's own. While tuning, also if every candidate is dropped, if there is no room to save
    /// an output, if a kernel may write through a [`Ptr`](crate::Ptr) that is not in a
    /// [`Holding`](crate::Holding), or if the stream is being captured.
    #[inline]
    pub fn run(
        &self,
        stream: &Arc<CudaStream>,
        key: K,
        mut launch: impl FnMut(&C) -> Result<()>,
    ) -> Result<C> {
        let ordinal = stream.context().ordinal();
        let known = self.slots.get(ordinal, &key).and_then(|it| it.winner.get());
        if let Some(&winner) = known.filter(|_| !observer::may_be_present()) {
            let winner = &self.candidates[winner];
            return launch(winner).map(|()| winner.clone());
        }
        let winner = self.search(stream, key, &mut |index| launch(&self.candidates[index]))?;
        Ok(self.candidates[winner].clone())
    }

    #[cold]
    fn search(&self, stream: &Arc<CudaStream>, key: K, closure: Closure) -> Result<usize> {
        let (setup, text) = (&self.setup, format!("{key:?}"));
        let name = |error: Error| error.about(format_args!("tuner `{}`, key {text}", setup.name));
        setup.check().map_err(|cause| name(cause.into()))?;
        // Another tuner's survey is to learn of every kernel that this one may pick.
        if observer::next_verdict() == Verdict::Skip {
            (0..self.candidates.len()).for_each(|candidate| _ = closure(candidate));
            return Ok(0);
        }
        let slot = self.slots.get_or_make(stream.context().ordinal(), key);
        if let Some(&winner) = slot.winner.get() {
            return closure(winner).map(|()| winner);
        }
        let key = text.clone();
        slot.fill(Search {
            setup,
            stream,
            key,
            closure,
        })
        .map_err(name)
    }

    /// How each candidate did when this tuner tuned for this key and GPU. It is empty if it has not,
    /// as when it used a stored result.
    pub fn trials(&self, stream: &Arc<CudaStream>, key: K) -> Vec<Trial<C>> {
        let slot = self.slots.get(stream.context().ordinal(), &key);
        let outcomes = slot.map_or(Vec::new(), |it| lock(&it.outcomes).clone());
        let trial = |(candidate, outcome): (&C, Result<_>)| Trial {
            candidate: candidate.clone(),
            timing: outcome.clone().unwrap_or_default(),
            dropped: outcome.err(),
        };
        self.candidates.iter().zip(outcomes).map(trial).collect()
    }
}

impl Setup {
    fn check(&self) -> Result<(), Cause<'static>> {
        match self.tolerance {
            _ if self.labels.is_empty() => Err(Cause::NoCandidates),
            Some(Tolerance { relative, absolute }) if !(relative >= 0.0 && absolute >= 0.0) => {
                Err(Cause::Tolerance(relative, absolute))
            }
            _ => Ok(()),
        }
    }
}

impl<C: Debug, K> Debug for Tuner<C, K> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Tuner")
            .field("name", &self.setup.name)
            .field("candidates", &self.candidates)
            .finish_non_exhaustive()
    }
}

impl<C: Debug> fmt::Display for Trial<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = self.dropped.clone().map_or(Ok(self.timing.clone()), Err);
        write!(
            formatter,
            "{:?}: {}",
            self.candidate,
            search::describe(&outcome)
        )
    }
}
