//! The first run with a key: using a stored result, or finding one.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, LazyLock, Mutex};

use cuda_inline_compiler::report;
use cudarc::driver::CudaStream;

use super::compare::Tolerance;
use super::contest::{Checked, Closure, Contest};
use super::fingerprint::{self, Fingerprint, NONE, short_hash};
use super::progress::Progress;
use super::record::{Question, Record, field};
use super::saved::Saved;
use super::watch::{self, Mode};
use super::{file, race};
use crate::base::{Cause, lock};
use crate::timing::{Timing, is_recorded};
use crate::{Error, Result, is_virtual, observer};

/// What `CUDA_INLINE_TUNE` asks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Policy {
    Auto,
    Again,
    Off,
}

impl Policy {
    pub fn from_env() -> Result<Policy> {
        static POLICY: LazyLock<Result<Policy>> = LazyLock::new(|| {
            match &*std::env::var_os("CUDA_INLINE_TUNE")
                .unwrap_or_default()
                .to_string_lossy()
            {
                "" | "auto" => Ok(Policy::Auto),
                "again" => Ok(Policy::Again),
                "off" => Ok(Policy::Off),
                other => Err(Cause::TunePolicy(other).into()),
            }
        });
        POLICY.clone()
    }
}

/// A tuner without its types.
pub(super) struct Setup {
    pub name: String,
    /// Each candidate's `Debug` text.
    pub labels: Vec<String>,
    pub tolerance: Option<Tolerance>,
    /// The hashes of all the candidates' kernels that a survey has confirmed.
    pub surveyed: Mutex<Vec<String>>,
    pub has_warned: AtomicBool,
}

pub(super) struct Search<'a> {
    pub setup: &'a Setup,
    pub stream: &'a Arc<CudaStream>,
    /// The key's `Debug` text.
    pub key: String,
    pub closure: Closure<'a>,
}

/// A stored winner that has just run.
pub(super) struct Recalled {
    pub winner: usize,
    pub standing: Standing,
}

/// What its launches showed of the stored result.
pub(super) enum Standing {
    Confirmed,
    /// It launched nothing this time.
    Unconfirmed,
    /// It went on to launch a kernel that it was not tuned with.
    Stale,
}

/// Each candidate's time if it was timed, or why it was dropped.
pub(super) type Outcomes = Vec<Result<Option<Timing>>>;

pub(super) struct Tuned {
    pub outcomes: Outcomes,
    /// `None` if the checks proved nothing, or all are dropped.
    pub winner: Option<usize>,
}

impl Search<'_> {
    fn question(&self) -> Result<Question> {
        let Setup {
            name,
            labels,
            tolerance,
            ..
        } = self.setup;
        let tolerance = tolerance.map(|it| format!("{:e} {:e}", it.relative, it.absolute));
        let parts = Vec::from_iter(labels.iter().chain(&tolerance).map(String::as_bytes));
        Ok(Question {
            tuner: field(name),
            key: field(&self.key),
            gpu: field(&self.stream.context().name()?),
            candidates: short_hash(&parts),
        })
    }

    /// A candidate as the file names it, which tells those of one `Debug` text apart.
    fn stored_label(&self, candidate: usize) -> String {
        let (earlier, label) = (
            &self.setup.labels[..candidate],
            &self.setup.labels[candidate],
        );
        match earlier.iter().filter(|it| *it == label).count() {
            0 => field(label),
            count => format!("{} %#{}", field(label), count + 1),
        }
    }

    /// Runs the stored winner, if there is one for today's kernels.
    pub fn recall(&mut self) -> Result<Option<Recalled>> {
        for record in file::find(&self.question()?) {
            let mut candidates = 0..self.setup.labels.len();
            if let Some(winner) = candidates.find(|&it| self.stored_label(it) == record.winner)
                && self.has_sources(&record.sources)
                && let Some(recalled) = self.run_if_unchanged(winner, &record)?
            {
                report::event(format_args!("using the stored result {record}"));
                return Ok(Some(recalled));
            }
        }
        Ok(None)
    }

    /// Only a survey shows an edit to a loser's source. Where there can be none, the winner's must do.
    fn has_sources(&mut self, sources: &str) -> bool {
        let Setup {
            labels, surveyed, ..
        } = self.setup;
        if sources == NONE
            || is_recorded(self.stream)
            || lock(surveyed).iter().any(|it| it == sources)
        {
            return true;
        }
        let contest = Contest::new(self.stream, labels, None, self.closure);
        let Ok(kernels) = contest.and_then(|mut it| it.survey()) else {
            return true;
        };
        let found = fingerprint::of_all(&kernels);
        lock(surveyed).push(found.clone());
        found == sources
    }

    fn run_if_unchanged(&mut self, winner: usize, record: &Record) -> Result<Option<Recalled>> {
        let mut saved = (!is_recorded(self.stream))
            .then(|| Saved::new(self.stream))
            .transpose()?;
        let mode = Mode::Expect(record.first.clone());
        let call = watch::call(mode, saved.as_mut(), || (self.closure)(winner))?;
        if call.mode == Mode::Rehearse {
            return Ok(None);
        }
        let standing = match call.kernels.len() {
            0 if record.first != Fingerprint::of_nothing() => Standing::Unconfirmed,
            2.. if record.sources == NONE => Standing::Stale,
            _ => Standing::Confirmed,
        };
        call.outcome.map(|()| Some(Recalled { winner, standing }))
    }

    /// Runs the first candidate that launches.
    pub fn run_first(&mut self) -> Result<usize> {
        let mut outcomes = Vec::new();
        for candidate in 0..self.setup.labels.len() {
            match observer::queues(|| (self.closure)(candidate)) {
                (Ok(()), _) => return Ok(candidate),
                // Another would work on what this one has half done.
                (Err(error), true) => return Err(error),
                (Err(error), false) => outcomes.push(Err(error)),
            }
        }
        Err(self.all_dropped(&outcomes))
    }

    /// Tries every candidate, stores the winner, and leaves all memory as it was.
    pub fn tune(&mut self) -> Result<Tuned> {
        let (
            question,
            Setup {
                name,
                labels,
                tolerance,
                ..
            },
        ) = (self.question()?, self.setup);
        let progress = Progress::new(name);
        let mut contest = Contest::new(self.stream, labels, *tolerance, self.closure)?;
        let kernels = contest.survey()?;
        let checked = contest.check_all(&kernels, &progress)?;
        let is_conclusive = contest.is_conclusive();
        let outcomes = match is_conclusive && !is_virtual() {
            true => time(&mut contest, &checked, &progress)?,
            false => Vec::from_iter(
                checked
                    .iter()
                    .map(|it| it.as_ref().map(|_| None).map_err(Error::clone)),
            ),
        };
        contest.saved.restore()?;
        drop((contest, progress));

        let winner = fastest(&outcomes).filter(|_| is_conclusive);
        self.report(&outcomes, !is_conclusive && !kernels.is_empty());
        if let Some(winner) = winner {
            // Otherwise the winner's one kernel shows every change.
            let needs_survey = fingerprint::have_several_sources(&kernels)
                || checked[winner].as_ref().is_ok_and(|it| it.len() > 1);
            let sources = match needs_survey {
                true => fingerprint::of_all(&kernels),
                false => NONE.to_owned(),
            };
            let record = self.record(question, winner, &checked, sources);
            report::event(format_args!("tuned {record}"));
            if !is_virtual() {
                file::store(record);
            }
        }
        Ok(Tuned { outcomes, winner })
    }

    fn record(
        &self,
        question: Question,
        winner: usize,
        checked: &[Checked],
        sources: String,
    ) -> Record {
        let reference = checked.iter().flatten().flatten().next();
        let first = checked[winner].iter().flatten().next();
        Record {
            question,
            reference: reference.map_or(NONE.to_owned(), |it| field(&it.name())),
            first: first.map_or_else(Fingerprint::of_nothing, |it| {
                Fingerprint::of(it, self.stream.context())
            }),
            sources,
            winner: self.stored_label(winner),
        }
    }

    fn report(&self, outcomes: &Outcomes, is_inconclusive: bool) {
        let (
            Setup {
                name,
                labels,
                has_warned,
                ..
            },
            key,
        ) = (self.setup, &self.key);
        for (label, outcome) in labels.iter().zip(outcomes) {
            report::event(format_args!(
                "tuner `{name}`, key {key}: {label}: {}",
                describe(outcome)
            ));
        }
        let passed = outcomes.iter().flatten().count();
        let warning = match outcomes.iter().find_map(|it| it.as_ref().err()) {
            _ if is_inconclusive && passed > 0 => Error::from(Cause::NothingToCheck),
            Some(first) if passed == 1 => Cause::OnlyReferenceLeft(&first.to_string()).into(),
            _ => return,
        };
        report::warn_once(
            has_warned,
            format_args!("tuner `{name}`, key {key}: {warning}"),
        );
    }

    pub fn all_dropped(&self, outcomes: &Outcomes) -> Error {
        let line = |(label, outcome)| {
            format!("\n  {label}: {}", describe(outcome).replace('\n', "\n    "))
        };
        let reasons = String::from_iter(self.setup.labels.iter().zip(outcomes).map(line));
        Cause::AllDropped(&reasons).into()
    }
}

fn time(contest: &mut Contest, checked: &[Checked], progress: &Progress) -> Result<Outcomes> {
    let entrants = Vec::from_iter((0..checked.len()).filter(|&it| checked[it].is_ok()));
    let times = race::run(contest, entrants, progress)?;
    let join = |(checked, time): (&Checked, Option<_>)| {
        checked.as_ref().map_err(Error::clone).and(time.transpose())
    };
    Ok(checked.iter().zip(times).map(join).collect())
}

/// The first of the fastest, or with no times, the first that is left.
pub(super) fn fastest(outcomes: &Outcomes) -> Option<usize> {
    let left = (0..)
        .zip(outcomes)
        .filter_map(|(index, it)| Some((index, it.as_ref().ok()?)));
    Some(
        left.min_by_key(|(_, timing)| timing.as_ref().map(Timing::median))?
            .0,
    )
}

pub(super) fn describe(outcome: &Result<Option<Timing>>) -> String {
    match outcome {
        Ok(Some(timing)) => timing.to_string(),
        Ok(None) => "passed, and was not timed".to_owned(),
        Err(error) => format!("dropped: {error}"),
    }
}
