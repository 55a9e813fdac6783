//! The candidates' trials: find their kernels, compile those, and check each one's output.

use std::sync::Arc;

use cuda_inline_compiler::on_every_core;
use cudarc::driver::CudaStream;

use super::compare::{Difference, Tolerance, first_difference, within_update};
use super::memory::Region;
use super::progress::Progress;
use super::saved::{Output, Saved};
use super::watch::{self, Kept, Mode};
use crate::base::Cause;
use crate::{Error, Result};

/// Calls the user's closure with the candidate of this index.
pub(super) type Closure<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

pub(super) struct Contest<'a> {
    pub saved: Saved<'a>,
    pub closure: Closure<'a>,
    /// Each candidate's `Debug` text.
    pub labels: &'a [String],
    tolerance: Option<Tolerance>,
    reference: Option<Reference>,
}

struct Reference {
    candidate: usize,
    /// The buffers that it allocated and kept, with their contents.
    fresh: Vec<(Region, Vec<u8>)>,
    evidence: Evidence,
}

/// Whether a candidate that does nothing would be told from the reference.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Enough,
    /// The only output holds the right answer already, so each check starts by clearing it.
    OnceCleared,
    None,
}

/// A candidate's kernels in the order of their first launches, or why it is dropped.
pub(super) type Checked = Result<Vec<Kept>>;

impl<'a> Contest<'a> {
    pub fn new(
        stream: &'a Arc<CudaStream>,
        labels: &'a [String],
        tolerance: Option<Tolerance>,
        closure: Closure<'a>,
    ) -> Result<Contest<'a>> {
        Ok(Contest {
            saved: Saved::new(stream)?,
            closure,
            labels,
            tolerance,
            reference: None,
        })
    }

    /// The kernels of all the candidates. None of them runs.
    pub fn survey(&mut self) -> Result<Vec<Kept>> {
        let mut kernels: Vec<Kept> = Vec::new();
        for candidate in 0..self.labels.len() {
            for kernel in self.call(Mode::Rehearse, candidate)?.kernels {
                if !kernels.iter().any(|it| it.is(&kernel)) {
                    kernels.push(kernel);
                }
            }
        }
        self.saved.look_at_inputs()?;
        Ok(kernels)
    }

    /// Compiles `kernels` side by side, and then runs each candidate once.
    pub fn check_all(&mut self, kernels: &[Kept], progress: &Progress) -> Result<Vec<Checked>> {
        progress.say(format_args!("compiling {} kernels", kernels.len()));
        let kernels = Vec::from_iter(kernels.iter().map(|it| &**it));
        // Each alone, so that a later process finds the winner in the cache. A failure is met again
        // below, by each candidate that it belongs to.
        let context = self.saved.stream.context();
        on_every_core(&kernels, |kernel| kernel.preload(context).ok());
        let count = self.labels.len();
        loop {
            self.reference = None;
            let check = |candidate| {
                let number = candidate + 1;
                progress.say(format_args!("checking candidate {number} of {count}"));
                self.check(candidate)
            };
            let checked = (0..count).map(check).collect::<Result<_>>()?;
            // A candidate that copied over an input has spoilt the checks after its own.
            if !self.saved.look_at_inputs()? {
                self.saved.forget_inputs();
                return Ok(checked);
            }
        }
    }

    /// Whether the checks would have caught a candidate that does nothing.
    pub fn is_conclusive(&self) -> bool {
        (self.reference.as_ref()).is_some_and(|it| it.evidence != Evidence::None)
    }

    fn call(&mut self, mode: Mode, candidate: usize) -> Result<watch::Call> {
        let call = watch::call(mode, Some(&mut self.saved), || (self.closure)(candidate));
        call.map_err(|error| error.about(format_args!("candidate {}", self.labels[candidate])))
    }

    fn run(&mut self, candidate: usize, evidence: Evidence) -> Result<watch::Call> {
        self.saved.restore()?;
        if evidence == Evidence::OnceCleared {
            self.saved.clear(&self.saved.outputs[0].region)?;
        }
        self.call(Mode::Check, candidate)
    }

    fn check(&mut self, candidate: usize) -> Result<Checked> {
        let evidence = self.reference.as_ref().map(|it| it.evidence);
        let call = self.run(candidate, evidence.unwrap_or(Evidence::Enough))?;
        if let Err(error) = call.outcome {
            return Ok(Err(error));
        }
        let Some(reference) = &self.reference else {
            self.reference = Some(self.take_as_reference(candidate)?);
            return Ok(Ok(call.kernels));
        };
        Ok(self.compare(reference)?.map_or(Ok(call.kernels), Err))
    }

    /// For the candidate that has just run.
    fn take_as_reference(&mut self, candidate: usize) -> Result<Reference> {
        self.saved.look_at_inputs()?;
        let with_content = |it: &Region| Ok((it.clone(), self.saved.download(it)?));
        let fresh: Result<Vec<_>> = self.saved.fresh.iter().map(with_content).collect();
        let mut reference = Reference {
            candidate,
            fresh: fresh?,
            evidence: Evidence::Enough,
        };
        let (mut has_changed_any, mut slight_updates) = (!reference.fresh.is_empty(), Vec::new());
        for index in 0..self.saved.outputs.len() {
            let output = &self.saved.outputs[index];
            let (before, after) = (
                self.saved.original(output)?,
                self.saved.download(&output.region)?,
            );
            let layout = &output.region.layout;
            let has_changed = first_difference(&before, &after, layout, self.tolerance).is_some();
            let is_slight = !has_changed && self.tolerance.is_none() && before != after;
            slight_updates.push(
                is_slight
                    .then(|| within_update(&before, &after, layout))
                    .flatten(),
            );
            has_changed_any |= has_changed;
            let output = &mut self.saved.outputs[index];
            (output.expected, output.within_update) = ((before != after).then_some(after), None);
        }
        if !has_changed_any {
            reference.evidence = self.seek_evidence(&reference)?;
        }
        // An output that is filled anew differed from the original only by rounding.
        if reference.evidence != Evidence::OnceCleared && slight_updates.iter().any(Option::is_some)
        {
            reference.evidence = Evidence::Enough;
            let outputs = self.saved.outputs.iter_mut().zip(slight_updates);
            outputs.for_each(|(output, tolerance)| output.within_update = tolerance);
        }
        Ok(reference)
    }

    /// For a reference that changed next to nothing. Of several outputs, any may be one that it only
    /// reads, and that it would fault on once cleared.
    fn seek_evidence(&mut self, reference: &Reference) -> Result<Evidence> {
        let [output] = &self.saved.outputs[..] else {
            return Ok(Evidence::None);
        };
        let is_filled_anew = self.saved.original(output)?.iter().any(|&byte| byte != 0)
            && self
                .run(reference.candidate, Evidence::OnceCleared)?
                .outcome
                .is_ok()
            && self.compare(reference)?.is_none();
        Ok(if is_filled_anew {
            Evidence::OnceCleared
        } else {
            Evidence::None
        })
    }

    /// How the run that has just ended differs from the reference's, if it does.
    fn compare(&self, reference: &Reference) -> Result<Option<Error>> {
        let label = &self.labels[reference.candidate];
        let differ =
            |region: &Region, expected: &[u8], tighter: Option<_>| -> Result<Option<Error>> {
                let found = self.saved.download(region)?;
                let with =
                    |tolerance| first_difference(&found, expected, &region.layout, tolerance);
                let difference = with(self.tolerance).or_else(|| with(Some(tighter?)));
                Ok(difference.map(|it| describe(it, region, label)))
            };
        for output @ Output {
            region, expected, ..
        } in &self.saved.outputs
        {
            let difference = match expected {
                Some(expected) => differ(region, expected, output.within_update)?,
                None => differ(region, &self.saved.original(output)?, None)?,
            };
            if difference.is_some() {
                return Ok(difference);
            }
        }
        let sizes = self.saved.fresh.iter().map(|it| it.bytes);
        if !sizes.eq(reference.fresh.iter().map(|it| it.0.bytes)) {
            return Ok(Some(Cause::OtherKeptBuffers(label).into()));
        }
        let mut pairs = self.saved.fresh.iter().zip(&reference.fresh);
        pairs
            .find_map(|(region, (_, expected))| differ(region, expected, None).transpose())
            .transpose()
    }
}

fn describe(difference: Difference, region: &Region, reference: &str) -> Error {
    let element = (region.bytes > region.layout.size).then_some(difference.element);
    let (found, expected) = (&difference.found, &difference.expected);
    Cause::OtherOutput(
        &region.name,
        element,
        found,
        expected,
        reference,
        difference.is_float,
    )
    .into()
}
