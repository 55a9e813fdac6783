//! What only a failed compile can tell, and so what the next attempt does differently.

use std::collections::BTreeSet;

use cuda_inline_model::Dialect;

use crate::diagnostic::ASSERTIONS;
use crate::{Diagnostic, Error, Severity};

pub(crate) const LOWERS_ALIGNMENT: &str = "error: alignment cannot be set to less than the default";
const NARROWS: &str = "error: invalid narrowing conversion";

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Choices {
    /// Version 0.1.0 had `long long` for `int64_t`. Code that leans on that, by passing an
    /// `int64_t*` as a `long long*`, is code that nvcc refuses, so it can keep its meaning.
    int64_is_long_long: bool,
    /// The `alignas` of ours that would lower an alignment.
    pub(super) lowering_alignments: BTreeSet<String>,
    /// nvcc only warns where braces narrow a constructor's argument. NVRTC can be told the same, but
    /// then lets a trait narrow an aggregate's field too, so it is told only where it must be.
    lets_braces_narrow: bool,
}

impl Choices {
    pub(super) fn apply(&self, dialect: &Dialect) -> Dialect {
        let mut dialect = dialect.clone();
        dialect.abi.int64_is_long &= !self.int64_is_long_long;
        dialect
    }

    /// What must come before the text.
    pub(super) fn pragmas(&self) -> &'static str {
        match self.lets_braces_narrow {
            true => "#pragma nv_diag_warning 2361\n",
            false => "",
        }
    }

    /// The choices that mend what NVRTC's own `log` refuses and nvcc would not, if there is any.
    /// An alignment that a template's argument makes too low may be needed for another, so it stays.
    pub fn mending(&self, log: &str) -> Option<Choices> {
        let mut next = self.clone();
        let errors = log
            .split("\n\n")
            .filter(|it| !it.contains("detected during"));
        next.lowering_alignments
            .extend(errors.filter_map(lowering_alignment));
        next.lets_braces_narrow |= log.contains(NARROWS);
        (next != *self).then_some(next)
    }

    /// The choices with `long long`, if `error` may come of `int64_t` being `long`.
    pub fn with_long_long(
        &self,
        dialect: &Dialect,
        names_int64: bool,
        error: &Error,
    ) -> Option<Choices> {
        let is_long = self.apply(dialect).abi.int64_is_long;
        let is_ill_formed =
            errors(error).any(is_refused_by_nvcc) && !errors(error).any(is_about_lack);
        let may_help = is_long && names_int64 && is_ill_formed;
        may_help.then(|| Choices {
            int64_is_long_long: true,
            ..self.clone()
        })
    }

    /// Of two attempts that failed, the one with fewer errors is nearer to what was meant.
    pub fn more_telling(first: Error, second: Error) -> Error {
        let count = |error| errors(error).count();
        if (1..count(&first)).contains(&count(&second)) {
            second
        } else {
            first
        }
    }
}

fn lowering_alignment(error: &str) -> Option<String> {
    let mut lines = error
        .lines()
        .skip_while(|line| !line.contains(LOWERS_ALIGNMENT))
        .skip(1);
    let (echo, caret) = (lines.next()?, lines.next()?);
    let rest = echo
        .get(caret.find('^')?..)
        .filter(|it| it.starts_with("alignas("))?;
    Some(rest[..rest.find("*/")? + 2].to_owned())
}

fn errors(error: &Error) -> impl Iterator<Item = &Diagnostic> {
    let all = match error {
        Error::Failed { diagnostics, .. } => &diagnostics[..],
        _ => &[],
    };
    all.iter().filter(|it| it.severity == Severity::Error)
}

/// nvcc has what we dropped and what NVRTC lacks. With `long long` the code might get round it, and
/// mean something else.
fn is_about_lack(error: &Diagnostic) -> bool {
    let said = error.to_string();
    let symptoms = ["dropped", "is undefined", "has no member"];
    error
        .file
        .as_ref()
        .is_some_and(|it| !it.starts_with(ASSERTIONS))
        && (error.lacks_definition() || symptoms.iter().any(|it| said.contains(it)))
}

/// An error in our assertions says nothing of how nvcc takes the text.
fn is_refused_by_nvcc(error: &Diagnostic) -> bool {
    match &error.file {
        Some(file) => !file.starts_with(ASSERTIONS),
        None => error.message.contains("Undefined reference"),
    }
}
