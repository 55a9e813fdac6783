//! The candidates' trials: find their kernels, compile those, and check each one's output.

use std::sync::Arc;

use cuda_inline_compiler::on_every_core;
use cudarc::driver::CudaStream;

use super::compare::{Difference, Tolerance, first_difference};
use super::memory::Region;
use super::progress::Progress;
use super::saved::Saved;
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
        let check = |candidate| {
            progress.say(format_args!(
                "checking candidate {} of {count}",
                candidate + 1
            ));
            self.check(candidate)
        };
        (0..count).map(check).collect()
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
        let call = self.call(Mode::Check, candidate)?;
        self.saved.look_at_inputs()?;
        Ok(call)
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
        self.saved.forget_inputs();
        let with_content = |it: &Region| Ok((it.clone(), self.saved.download(it)?));
        let fresh: Result<Vec<_>> = self.saved.fresh.iter().map(with_content).collect();
        let mut reference = Reference {
            candidate,
            fresh: fresh?,
            evidence: Evidence::Enough,
        };
        for index in 0..self.saved.outputs.len() {
            let output = &self.saved.outputs[index];
            let found = self.saved.download(&output.region)?;
            let has_changed = found != self.saved.original(output)?;
            self.saved.outputs[index].expected = has_changed.then_some(found);
        }
        let has_changed_any = self.saved.outputs.iter().any(|it| it.expected.is_some());
        if !has_changed_any && reference.fresh.is_empty() {
            reference.evidence = self.seek_evidence(&reference)?;
        }
        Ok(reference)
    }

    /// For a reference that changed nothing. Of several outputs, any may be one that it only reads.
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
        let differ = |region: &Region, expected: &[u8]| -> Result<Option<Error>> {
            let found = self.saved.download(region)?;
            let difference = first_difference(&found, expected, &region.layout, self.tolerance);
            Ok(difference.map(
                |Difference {
                     element,
                     found,
                     expected,
                     is_float,
                 }| {
                    let element = (region.bytes > region.layout.size).then_some(element);
                    Cause::OtherOutput(&region.name, element, &found, &expected, label, is_float)
                        .into()
                },
            ))
        };
        for output in &self.saved.outputs {
            let difference = match &output.expected {
                Some(expected) => differ(&output.region, expected)?,
                None => differ(&output.region, &self.saved.original(output)?)?,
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
            .find_map(|(region, (_, expected))| differ(region, expected).transpose())
            .transpose()
    }
}
