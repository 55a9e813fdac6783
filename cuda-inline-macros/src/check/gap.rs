//! Sparing a file's other kernels when some need what NVRTC lacks.

use std::collections::HashMap;

use cuda_inline_compiler::block::dropped_notes;
use cuda_inline_compiler::{Arch, Cause, Diagnostic, Error, Goal, Request};
use cuda_inline_model::block::{Block, Entry};
use cuda_inline_model::{has_prefix, is_word_char};

use super::Compiler;
use crate::environment;
use crate::report::Report;

impl Compiler<'_> {
    /// Takes off the block's list each kernel that has a gap, with a warning, and says whether there
    /// was one. `errors` are those of compiling them together.
    ///
    /// That is for the plain kernels of included files, which come along unasked. What the user
    /// wrote in the block or named as an instance stays an error, as does a block that has nothing
    /// else.
    pub(super) fn spare_neighbours(
        &self,
        block: &mut Block,
        (arch, goal): (Arch, Goal),
        errors: &[Diagnostic],
        report: &mut Report,
    ) -> bool {
        if self.gap_in(block, errors).is_none() {
            return false;
        }
        let entries = block.plan_whole().entries;
        let unasked = entries
            .iter()
            .filter(|it| self.origins.is_unasked[it.kernel]);
        let gaps = unasked.filter_map(|it| Some((it.kernel, self.gap_of(block, it, arch, goal)?)));
        let gaps = Vec::from_iter(gaps);
        if gaps.is_empty() || gaps.len() == entries.len() && !self.has_templates() {
            return false;
        }
        for (index, gap) in gaps {
            let kernel = &mut block.kernels[index];
            let place = self.source.locate_position(self.origins.kernels[index]);
            let message = format!("`{}` cannot be used: {gap}", kernel.name);
            report.warning(place.span, message);
            kernel.listed.clear();
            // A template may have other instances that work.
            kernel.gap = Some(gap).filter(|_| kernel.template_arity == 0);
        }
        true
    }

    fn has_templates(&self) -> bool {
        self.source
            .unit
            .kernels
            .iter()
            .any(|it| it.template.is_some())
    }

    fn gap_of(&self, block: &Block, entry: &Entry, arch: Arch, goal: Goal) -> Option<String> {
        let mut plan = block.plan_apart(vec![entry.clone()], &[]);
        plan.is_check = true;
        let request = Request {
            goal,
            ..Request::of(block, &plan, arch)
        };
        match environment::cache().fetch(&request, None) {
            Err(Error::Failed { diagnostics, .. }) => self.gap_in(block, &diagnostics),
            _ => None,
        }
    }

    /// The first error in words, if it is one that nvcc would not give.
    fn gap_in(&self, block: &Block, diagnostics: &[Diagnostic]) -> Option<String> {
        let error = diagnostics.iter().find(|it| it.is_error())?;
        let notes = dropped_notes(block, error);
        let has_host_headers = !self.source.unit.skipped_includes.is_empty();
        let is_gap = match error.cause() {
            Cause::NotInStd => true,
            Cause::UnknownName(Some(name)) => self.is_left_out(name),
            Cause::UnknownName(None) => has_host_headers,
            _ => self.is_about_std(error) || self.line_of(error).is_some_and(|it| self.is_gnu(it)),
        };
        let message = [error.message.clone()].into_iter().chain(notes.clone());
        (is_gap || !notes.is_empty()).then(|| Vec::from_iter(message).join("; "))
    }

    /// Whether an unknown name is likelier to be GCC's or a left-out header's than a typo.
    fn is_left_out(&self, name: &str) -> bool {
        let is_librarys = name.ends_with("_t")
            || has_prefix("cublas cudnn cufft cusolver cusparse nccl", name)
            || (name.contains('_') && !name.contains(char::is_lowercase));
        name.starts_with("__builtin_")
            || (is_librarys && !self.source.unit.skipped_includes.is_empty())
    }

    /// Whether it is at or about something of `std`, of which we have only a part.
    fn is_about_std(&self, error: &Diagnostic) -> bool {
        let mut texts = [Some(&*error.message), self.line_of(error)]
            .into_iter()
            .flatten();
        texts.any(|it| it.contains("std::"))
    }

    /// Whether the line has GCC's syntax, or uses a macro that leads to some.
    fn is_gnu(&self, line: &str) -> bool {
        let files = self.source.unit.files.iter();
        let texts =
            Vec::from_iter(files.map(|it| it.text.replace("\\\r\n", "").replace("\\\n", "")));
        let mut macros = HashMap::<_, Vec<_>>::new();
        for (name, text) in texts
            .iter()
            .flat_map(|it| it.lines())
            .filter_map(definition)
        {
            macros.entry(name).or_default().push(text);
        }
        let mut pending = vec![line];
        while let Some(text) = pending.pop() {
            if has_gnu_syntax(text) {
                return true;
            }
            pending.extend(
                text.split(ends_word)
                    .filter_map(|it| macros.remove(it))
                    .flatten(),
            );
        }
        false
    }

    fn line_of(&self, error: &Diagnostic) -> Option<&str> {
        let mut files = self.source.unit.files.iter();
        let file = files.find(|it| Some(&it.name) == error.file.as_ref())?;
        file.text
            .lines()
            .nth((error.line? as usize).checked_sub(1)?)
    }
}

/// The name and the rest of a `#define`.
fn definition(line: &str) -> Option<(&str, &str)> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let rest = directive.strip_prefix("define")?.trim_start();
    Some(rest.split_at(rest.find(ends_word)?))
}

fn ends_word(letter: char) -> bool {
    !is_word_char(letter)
}

/// Whether it has `({`, `?:`, a range of cases, a designator, or an array of no length.
fn has_gnu_syntax(line: &str) -> bool {
    let dense = line.replace([' ', '\t'], "");
    let has = |parts: &[&str]| parts.iter().any(|it| dense.contains(it));
    has(&["=({", "(({", "return({", "?:", "{."])
        || dense.starts_with("({")
        || has(&[")({"])
        || (has(&["[];", "[0];"]) && !has(&["=", "return"]))
        || (has(&["case"]) && has(&["..."]))
}
