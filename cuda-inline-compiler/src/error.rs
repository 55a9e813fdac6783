//! Why a request gave no artifact.

use crate::diagnostic::{self, Diagnostic, Severity};
use crate::native::Failure;
use cuda_inline_model::NotAnArch;
use std::fmt;

/// Why a request gave no artifact. Each message holds the cause and the remedy.
#[derive(Clone)]
pub enum Error {
    /// NVRTC, or a part of the toolkit that the request needs, is missing or does not load.
    NoToolkit(String),
    /// No toolkit suits the architecture and the driver.
    Unsupported(String),
    /// The request is malformed: a bad flag, a NUL, a bad architecture name.
    Invalid(String),
    /// The compiler, the assembler or the linker rejected the code.
    Failed {
        /// The tools' output, cut to a readable length.
        log: String,
        /// The errors and warnings in that output. At least one is an error.
        diagnostics: Vec<Diagnostic>,
    },
}

impl Error {
    /// The error for a tool that failed with `log`; `summary` stands in if the log names no error.
    pub(crate) fn failed(log: &str, ptx: &str, summary: &str) -> Error {
        let mut diagnostics = diagnostic::parse(log, ptx);
        let mut log = diagnostic::readable(log, ptx);
        if !diagnostics.iter().any(Diagnostic::is_error) {
            let mut error = Diagnostic::unplaced(Severity::Error, summary);
            if diagnostics.is_empty() {
                log.lines().for_each(|line| error.add_note(line));
            }
            diagnostics.push(error);
            log = format!("{log}\nerror: {summary}").trim_start().to_owned();
        }
        Error::Failed { log, diagnostics }
    }

    /// The error with just this message, where `place` is if that is given.
    pub(crate) fn single(message: &str, place: Option<&Diagnostic>) -> Error {
        let mut error = Diagnostic::unplaced(Severity::Error, message);
        if let Some(place) = place {
            (error.file, error.line, error.column) = (place.file.clone(), place.line, place.column);
        }
        Error::Failed {
            log: error.to_string(),
            diagnostics: vec![error],
        }
    }

    /// Adds to the log and to its last error, which is the one that ended the compile.
    pub(crate) fn with_note(mut self, note: Option<String>) -> Error {
        if let (Error::Failed { log, diagnostics }, Some(note)) = (&mut self, note) {
            log.extend(["\n", &note]);
            let last = diagnostics.iter_mut().rfind(|it| it.is_error());
            last.into_iter().for_each(|it| it.add_note(&note));
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::NoToolkit(text)
            | Error::Unsupported(text)
            | Error::Invalid(text)
            | Error::Failed { log: text, .. } => f.write_str(text),
        }
    }
}

// `unwrap` and `main` show `Debug`, where a derived one would escape the log into one line.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<NotAnArch> for Error {
    fn from(error: NotAnArch) -> Error {
        Error::Invalid(error.to_string())
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Error {
        match failure {
            Failure::Unusable(text) => Error::NoToolkit(text),
            Failure::Refused(text) => Error::Invalid(text),
            Failure::Unsupported(text) => Error::Unsupported(text),
        }
    }
}
