//! One call of the user's closure, as the tuner sees it.

use std::ops::Deref;

use super::fingerprint::Fingerprint;
use super::memory;
use super::saved::Saved;
use crate::base::Cause;
use crate::kernel::{Definition, Kernel};
use crate::observer::{self, Observer, Seen, Verdict};
use crate::{Error, Result};

/// A loop that waits for a kernel's result would never end while its launches are held back.
const MOST_HELD_BACK: usize = 10_000;

/// What becomes of the call's launches.
#[derive(Clone, PartialEq)]
pub(super) enum Mode {
    /// None runs. Their buffers are saved all the same, from whatever else the closure does.
    Rehearse,
    /// Each runs, once what it may write is saved.
    Check,
    /// The call is the user's own if its first kernel is this one, and else a rehearsal.
    Expect(Fingerprint),
    /// It is the user's own.
    Real,
}

/// What a call did.
pub(super) struct Call {
    pub outcome: Result<()>,
    /// In the order of their first launches.
    pub kernels: Vec<Kept>,
    pub mode: Mode,
}

/// A kernel that outlives the call.
pub(super) enum Kept {
    OfBlock(&'static Kernel),
    /// Another handle, which finds the same module.
    OfProgram(Box<Kernel>),
}

struct Watch<'a, 's> {
    /// `None` in a capture.
    saved: Option<&'a mut Saved<'s>>,
    call: Call,
    /// It is kept from the closure, which might unwrap or ignore it.
    obstacle: Option<Error>,
    held_back: usize,
}

/// Calls `closure`. An error is one that ends the tuning, and not the closure's own.
pub(super) fn call(
    mode: Mode,
    mut saved: Option<&mut Saved<'_>>,
    closure: impl FnOnce() -> Result<()>,
) -> Result<Call> {
    saved.as_deref_mut().map(Saved::begin_run).transpose()?;
    let (outcome, kernels) = (Ok(()), Vec::new());
    let mut watch = Watch {
        saved,
        call: Call {
            outcome,
            kernels,
            mode,
        },
        obstacle: None,
        held_back: 0,
    };
    watch.call.outcome = observer::during(&mut watch, closure);
    if let (Mode::Rehearse | Mode::Check, Some(saved)) = (&watch.call.mode, watch.saved) {
        saved.end_run()?;
    }
    watch.obstacle.map_or(Ok(watch.call), Err)
}

impl Observer for Watch<'_, '_> {
    fn see(&mut self, launch: &Seen<'_>) -> Result<Verdict> {
        if !self.call.kernels.iter().any(|it| it.is(launch.kernel)) {
            self.call.kernels.push(Kept::of(launch.kernel));
        }
        if let Mode::Expect(expected) = &self.call.mode {
            let is_expected = Fingerprint::of(launch.kernel, launch.stream.context()) == *expected;
            self.call.mode = if is_expected {
                Mode::Real
            } else {
                Mode::Rehearse
            };
        }
        if self.next_verdict() == Verdict::Run {
            // A kernel that does not compile is the candidate's failure, and no obstacle.
            launch.kernel.function(launch.stream.context())?;
        }
        if self.call.mode != Mode::Real && self.obstacle.is_none() {
            self.obstacle = self
                .save(launch)
                .map_err(|it| launch.kernel.name_in(it))
                .err();
        }
        self.held_back += usize::from(self.next_verdict() == Verdict::Skip);
        if self.held_back > MOST_HELD_BACK {
            return Err(Cause::EndlessRehearsal(MOST_HELD_BACK).into());
        }
        Ok(self.next_verdict())
    }

    fn next_verdict(&self) -> Verdict {
        match self.call.mode {
            Mode::Check if self.obstacle.is_none() => Verdict::Run,
            Mode::Check | Mode::Rehearse => Verdict::Skip,
            Mode::Expect(_) | Mode::Real => Verdict::PassOn,
        }
    }
}

impl Watch<'_, '_> {
    fn save(&mut self, launch: &Seen<'_>) -> Result<()> {
        let saved = self.saved.as_mut().ok_or(Cause::TuneInCapture)?;
        if launch.stream.context() != saved.stream.context() {
            return Err(Cause::TimedElsewhere.into());
        }
        let mut regions = memory::buffers(launch)?;
        if self.call.mode == Mode::Check {
            regions.extend(memory::variables(launch)?);
        }
        regions
            .into_iter()
            .try_for_each(|it| saved.add(it, launch.stream))
    }
}

impl Kept {
    fn of(kernel: &Kernel) -> Kept {
        match &kernel.definition {
            // SAFETY: a block's kernels are in lists that only grow, which begin in a `static`.
            Definition::Block(..) => Kept::OfBlock(unsafe { &*std::ptr::from_ref(kernel) }),
            Definition::Program(program, name) => {
                let definition = Definition::Program(program.clone(), name.clone());
                Kept::OfProgram(Box::new(Kernel::new(definition)))
            }
        }
    }

    pub fn is(&self, kernel: &Kernel) -> bool {
        match self {
            Kept::OfBlock(own) => std::ptr::eq(*own, kernel),
            Kept::OfProgram(own) => {
                own.name() == kernel.name() && own.source_hash() == kernel.source_hash()
            }
        }
    }
}

impl Deref for Kept {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        match self {
            Kept::OfBlock(kernel) => kernel,
            Kept::OfProgram(kernel) => kernel,
        }
    }
}
