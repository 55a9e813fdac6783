//! Errors and warnings, read out of the tools' logs.

mod demangle;
mod meaning;
mod parse;
mod ptx_position;

pub(crate) use meaning::{ASSERTIONS, PRELUDE};
pub use meaning::{Cause, Note, NoteKind};
pub(crate) use parse::{ECHO_INDENT, parse};
pub use ptx_position::ptx_file;

use crate::resources;
use std::fmt;

/// A runaway template can write half a megabyte of log, of which only the start helps.
const MAX_LOG_BYTES: usize = 16 * 1024;
const MAX_LINE_BYTES: usize = 2000;
const MAX_NOTES: usize = 24;

/// Whether a diagnostic stops the compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// One error or warning from the compiler, the assembler or the linker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The file, as `#line` or the header's name spells it. For a source with no `#line` it is
    /// [`SOURCE_NAME`](crate::SOURCE_NAME).
    pub file: Option<String>,
    /// The line, from 1.
    pub line: Option<u32>,
    /// The byte in that line, from 0. Early CUDA 12 releases give none.
    pub column: Option<u32>,
    /// What is wrong.
    pub message: String,
    /// What the tool added: overload candidates, the chain of instantiations.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// Whether it stops the compile.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The error for what line number `line` of `ptx` does, at the C++ that it came from.
    pub(crate) fn at_instruction(message: &str, ptx: &str, line: usize) -> Diagnostic {
        let mut error = Diagnostic::unplaced(Severity::Error, &demangle::quoted_symbols(message));
        ptx_position::place(&mut error, ptx, line);
        error.notes.retain(|note| !note.contains("the PTX"));
        error
    }

    pub(crate) fn unplaced(severity: Severity, message: &str) -> Diagnostic {
        Diagnostic {
            severity,
            file: None,
            line: None,
            column: None,
            message: clip(message),
            notes: Vec::new(),
        }
    }

    pub(crate) fn add_note(&mut self, note: &str) {
        // The end of a long chain is the user's own code, so the middle goes.
        if self.notes.len() == MAX_NOTES {
            self.notes.remove(MAX_NOTES / 2);
            self.notes[MAX_NOTES / 2] = "...".to_owned();
        }
        self.notes.push(clip(note));
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let (Some(file), Some(line)) = (&self.file, self.line) {
            write!(f, "{file}:{line}:")?;
            match self.column {
                Some(column) => write!(f, "{}: ", column + 1)?,
                None => f.write_str(" ")?,
            }
        }
        match self.severity {
            Severity::Error => write!(f, "error: {}", self.message)?,
            Severity::Warning => write!(f, "warning: {}", self.message)?,
        }
        self.notes
            .iter()
            .try_for_each(|note| write!(f, "\n  {note}"))
    }
}

/// The log without its resource reports, with C++ names and positions, and cut to length.
pub(crate) fn readable(log: &str, ptx: &str) -> String {
    let mut out = String::new();
    let mut lines = log.lines().filter(|line| !resources::is_report(line));
    while let Some(line) = lines.next() {
        if out.len() > MAX_LOG_BYTES {
            out += &format!("... and {} more lines", lines.count() + 1);
            break;
        }
        match parse::back_end_line(line, ptx) {
            Some(diagnostic) => out += &diagnostic.to_string(),
            None => out += &clip(line),
        }
        out.push('\n');
    }
    out.trim_end().to_owned()
}

fn clip(line: &str) -> String {
    match line.char_indices().find(|(at, _)| *at >= MAX_LINE_BYTES) {
        Some((end, _)) => format!("{}...", &line[..end]),
        None => line.to_owned(),
    }
}
