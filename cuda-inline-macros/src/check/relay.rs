//! NVRTC's diagnostics as rustc's.

use std::collections::HashSet;

use cuda_inline_compiler::block::{Subject, dropped_notes, signature_seen};
use cuda_inline_compiler::{Arch, Cause, Diagnostic, Note, NoteKind};
use cuda_inline_model::block::{Block, Define, Plan, Position, ROOT_NAME};
use cuda_inline_model::is_word_char;

use super::Compiler;
use super::hint::hint;
use crate::report::Report;
use crate::text::Location;

/// Later errors are mostly echoes of the first ones.
const MOST_MESSAGES: usize = 20;

/// One compile whose diagnostics are to be passed on.
pub struct Relay<'a> {
    pub compiler: &'a Compiler<'a>,
    pub block: &'a Block,
    pub plan: &'a Plan,
    pub arch: Arch,
    /// Whether the architecture is not obvious, so that each message must name it.
    pub names_arch: bool,
}

impl Relay<'_> {
    /// Reports the errors, or the warnings if there are none, less what was `said` already.
    pub fn report(
        &self,
        diagnostics: &[Diagnostic],
        said: &mut HashSet<String>,
        report: &mut Report,
    ) {
        for diagnostic in self.telling(diagnostics).into_iter().take(MOST_MESSAGES) {
            // Each instance of a template words one mistake in its own way.
            let key = match diagnostic.column {
                Some(column) => format!("{:?}{:?}:{column}", diagnostic.file, diagnostic.line),
                None => diagnostic.message.clone(),
            };
            if said.insert(key) {
                self.report_one(diagnostic, report);
            }
        }
    }

    /// The diagnostics that are of use to the user.
    fn telling<'d>(&self, diagnostics: &'d [Diagnostic]) -> Vec<&'d Diagnostic> {
        let first_error = diagnostics.iter().find(|it| it.is_error());
        let mut shown: Vec<_> = diagnostics.iter().collect();
        shown.retain(|it| it.is_error() || first_error.is_none() && !self.is_not_the_users(it));
        // Our assertions and name expressions fail whenever the text does, and then say nothing new.
        shown.retain(|it| {
            Subject::of(self.plan, it).is_none() && it.cause() != Cause::NameExpression
        });
        if shown.iter().any(|it| it.file.is_some()) {
            // These are about the name expressions too, though they do not say so.
            shown.retain(|it| it.file.is_some());
        }
        drop_misreading(&mut shown);
        shown.extend(first_error.filter(|_| shown.is_empty()));
        shown
    }

    fn report_one(&self, diagnostic: &Diagnostic, report: &mut Report) {
        let mut message = diagnostic.message.clone();
        if self.names_arch {
            message += &format!(" (for {})", self.arch);
        }
        if !self.plan.defines.is_empty() {
            message += &format!(" (in the variant {})", Define::label(&self.plan.defines));
        }
        let location = match Subject::of(self.plan, diagnostic) {
            Some(subject) => Some(self.explain_refusal(subject, &mut message)),
            None => self.locate(diagnostic),
        };
        if diagnostic.is_error() {
            let Location { span, snippet } = location.unwrap_or_else(|| self.guess(diagnostic));
            report.error(
                span,
                format!("{message}{snippet}{}", self.notes(diagnostic)),
            );
        } else if let Some(Location { span, snippet }) = location {
            // A warning about the toolkit's own headers is nothing that the user can mend.
            report.warning(span, format!("{message}{snippet}"));
        }
    }

    fn explain_refusal(&self, subject: Subject, message: &mut String) -> Location {
        let Relay {
            block, plan, arch, ..
        } = *self;
        let position = match subject {
            Subject::Variable(variable) => self.compiler.origins.variables[variable],
            Subject::Entry(entry) => {
                let kernel = &block.kernels[entry.kernel];
                *message = format!(
                    "the compiler does not confirm `{}({})`: {message}",
                    kernel.display(&entry.instance),
                    kernel.signature(&entry.instance)
                );
                if let Some(seen) = signature_seen(block, plan, entry, arch) {
                    *message += &format!("\nit sees the parameters ({seen})");
                }
                self.compiler.origins.kernels[entry.kernel]
            }
        };
        self.compiler.source.locate_position(position)
    }

    /// Whether it is in host code, or in an import, whose own block has warned of it.
    fn is_not_the_users(&self, diagnostic: &Diagnostic) -> bool {
        let file = diagnostic.file.as_ref().and_then(|it| self.file_index(it));
        let mut extents = self.compiler.source.unit.host_extents.iter();
        file.zip(diagnostic.line).is_some_and(|(file, line)| {
            let column = 0;
            self.compiler
                .source
                .is_borrowed(Position { file, line, column })
                || extents.any(|it| {
                    it.start.file == file && (it.start.line..=it.end.line).contains(&line)
                })
        })
    }

    fn file_index(&self, name: &str) -> Option<usize> {
        let files = &self.compiler.source.unit.files;
        if name == ROOT_NAME {
            Some(0)
        } else {
            files.iter().position(|file| file.name == name)
        }
    }

    fn locate(&self, diagnostic: &Diagnostic) -> Option<Location> {
        let file = self.file_index(diagnostic.file.as_ref()?)?;
        Some(self.compiler.source.locate(
            file,
            diagnostic.line? as usize,
            diagnostic.column.map(|it| it as usize),
        ))
    }

    /// The identifier that a diagnostic points at in the user's text.
    fn word_at(&self, diagnostic: &Diagnostic) -> &str {
        let word = || {
            let file =
                &self.compiler.source.unit.files[self.file_index(diagnostic.file.as_ref()?)?];
            let line = file
                .text
                .lines()
                .nth((diagnostic.line? as usize).checked_sub(1)?)?;
            let rest = line.get(diagnostic.column? as usize..)?;
            rest.split(|c| !is_word_char(c)).next()
        };
        word().unwrap_or_default()
    }

    fn position_of(&self, note: &Note) -> Option<Position> {
        let (file, line) = note.place?;
        let file = self.file_index(file)?;
        Some(Position {
            file,
            line,
            column: 0,
        })
    }

    /// For an error outside the user's text: the line that led there, or a name that it mentions.
    fn guess(&self, diagnostic: &Diagnostic) -> Location {
        let Compiler {
            source, settings, ..
        } = self.compiler;
        let led_from = diagnostic
            .parsed_notes()
            .find_map(|it| self.position_of(&it));
        let span = led_from
            .map(|it| source.locate(it.file, it.line as usize, None).span)
            .or_else(|| {
                diagnostic
                    .quoted_names()
                    .find_map(|it| source.text.find(it))
            })
            .unwrap_or_else(|| settings.flag_in(&diagnostic.message));
        let place = diagnostic.real_place();
        let snippet = place.map_or(String::new(), |(file, line)| {
            format!("\n --> {file}:{line}")
        });
        Location { span, snippet }
    }

    fn notes(&self, diagnostic: &Diagnostic) -> String {
        let notes = diagnostic.parsed_notes();
        let notes = notes
            .filter(|it| it.kind != NoteKind::OwnCandidate)
            .take(MOST_MESSAGES);
        let mut notes: Vec<_> = notes.filter_map(|it| self.reword(&it)).collect();
        notes.extend(dropped_notes(self.block, diagnostic));
        let is_attribute = !self.block.support.is_empty();
        notes.extend(hint(diagnostic, self.word_at(diagnostic), is_attribute));
        let skipped = self.compiler.source.unit.skipped_includes.join(", ");
        if matches!(diagnostic.cause(), Cause::UnknownName(_)) && !skipped.is_empty() {
            notes.push(format!(
                "these includes were taken for host headers and left out: {skipped}"
            ));
        }
        notes.iter().flat_map(|note| ["\n", note]).collect()
    }

    fn reword(&self, note: &Note) -> Option<String> {
        Some(match (note.kind, self.position_of(note)) {
            // The signature of a `#[kernel]` in C++ is nothing that its author wrote.
            (NoteKind::OwnSignature(arguments), _) => {
                format!("in the instance with {}", arguments?)
            }
            (_, Some(position)) if self.compiler.source.is_borrowed(position) => {
                format!(
                    "{} in what comes with the import at {}",
                    note.subject,
                    self.block.place(position)
                )
            }
            (_, Some(position)) => format!("{} at {}", note.subject, self.block.place(position)),
            (_, None) => note.text.to_owned(),
        })
    }
}

/// If the type of a kernel's first parameter is unknown, `k(flaot* x)` reads as a variable and its
/// initialiser. Of all that the compiler then says, only the unknown name is of use.
fn drop_misreading(shown: &mut Vec<&Diagnostic>) {
    let is_unknown = |&at: &usize| matches!(shown[at].cause(), Cause::UnknownName(_));
    if let Some(start) = shown
        .iter()
        .position(|it| it.cause() == Cause::KernelReadAsVariable)
        && let Some(cause) = (start.saturating_sub(2)..shown.len()).find(is_unknown)
    {
        shown.truncate(cause + 1);
        shown.drain(start.min(cause)..cause);
    }
}
