//! The grammar of the logs.
//!
//! The front end starts a diagnostic at the left margin, and indents all that belongs to it. It
//! echoes the source line behind two spaces, with a caret line below:
//!
//! ```text
//! src/main.rs(11): error: expression must have class type
//!   t.x();
//!   ^
//!           detected during instantiation of "void f(T) [with T=int]" at line 12
//! ```
//!
//! The assembler and the linker write one line each, with the severity padded to eight columns:
//!
//! ```text
//! ptxas application ptx input, line 23; error   : Not a name of any known instruction: 'foo'
//! error   : Undefined reference to '_Z1gi' in 'source'
//! ```

use super::meaning::NAME_MAP;
use super::{Diagnostic, Severity, demangle, ptx_position};
use crate::resources;

/// NVRTC echoes a source line behind this, and then a line with a caret.
pub(crate) const ECHO_INDENT: &str = "  ";

/// The errors and warnings in `log`. Those of the assembler are placed with the help of `ptx`.
pub(crate) fn parse(log: &str, ptx: &str) -> Vec<Diagnostic> {
    let mut found: Vec<Diagnostic> = Vec::new();
    // Whether indented lines belong to the last diagnostic, and whether a caret does.
    let (mut open, mut wants_caret) = (false, false);
    let mut lines = log
        .lines()
        .filter(|line| !resources::is_report(line))
        .peekable();
    while let Some(line) = lines.next() {
        let caret = lines.peek().and_then(|next| caret_column(next));
        let last = found.last_mut().filter(|_| open);
        if let (Some(column), true) = (caret, line.starts_with(' ')) {
            lines.next();
            if let (Some(last), true) = (last, wants_caret) {
                last.column = last.line.and(Some(in_bytes(line, column)));
            }
        } else if line.starts_with(' ') || line.ends_with("): here") {
            if let (Some(last), false) = (last, line.trim().is_empty()) {
                last.add_note(line.trim());
            }
        } else if let Some(diagnostic) = back_end_line(line, ptx) {
            if !is_epilogue(&diagnostic) || found.is_empty() {
                found.push(diagnostic);
            }
            open = false;
        } else if let Some(diagnostic) = front_end_line(line) {
            found.push(diagnostic);
            (open, wants_caret) = (true, true);
        } else if let (Some(last), true) = (last, line.contains("): note")) {
            last.add_note(line);
            wants_caret = false;
        } else {
            open = false;
        }
    }
    found
}

fn caret_column(line: &str) -> Option<u32> {
    let column = line.len().checked_sub(ECHO_INDENT.len() + 1)?;
    (line.trim_start() == "^").then_some(column.try_into().ok()?)
}

/// On Windows, the caret counts a letter in a comment as one byte.
fn in_bytes(echo: &str, column: u32) -> u32 {
    let line = echo.get(ECHO_INDENT.len()..).filter(|_| cfg!(windows));
    let (line, mut column, mut at) = (line.unwrap_or_default(), column as usize, 0);
    while let Some(first) = line[at..].chars().next().filter(|_| at < column) {
        let piece = &line[at..][..crate::code::piece_length(&line[at..], first)];
        if piece.starts_with("/*") {
            column += piece.len() - piece.chars().count();
        }
        at += piece.len();
    }
    column as u32
}

/// `[place: ] severity [#number]: message`, where a place is `file(line)` or some words.
fn front_end_line(line: &str) -> Option<Diagnostic> {
    let mut start = 0;
    let (place, severity, message) = line.match_indices(": ").find_map(|(end, _)| {
        let (place, word) = (&line[..start], &line[start..end]);
        start = end + 2;
        Some((place, front_end_severity(word)?, &line[start..]))
    })?;
    let mut diagnostic = Diagnostic::unplaced(severity?, message.trim());
    if let Some((file, number)) = place.strip_suffix("): ").and_then(|p| p.rsplit_once('(')) {
        // NVRTC puts the name expressions in a file of its own, which no user can look at.
        if file != NAME_MAP {
            diagnostic.line = number.parse().ok();
            diagnostic.file = diagnostic.line.map(|_| file.to_owned());
        }
    }
    Some(diagnostic)
}

/// `Some(None)` is a note or a remark, whose text must not be searched for a severity.
fn front_end_severity(word: &str) -> Option<Option<Severity>> {
    match word.split(" #").next()?.to_ascii_lowercase().as_str() {
        "error" | "catastrophic error" | "internal error" | "fatal error" => {
            Some(Some(Severity::Error))
        }
        "command-line error" => Some(Some(Severity::Error)),
        "warning" | "command-line warning" => Some(Some(Severity::Warning)),
        "note" | "remark" => Some(None),
        _ => None,
    }
}

/// A line from the assembler or the linker.
pub(super) fn back_end_line(line: &str, ptx: &str) -> Option<Diagnostic> {
    let (severity, (place, message)) = [
        (Severity::Error, "error   : "),
        (Severity::Error, "fatal   : "),
        (Severity::Warning, "warning : "),
    ]
    .into_iter()
    .find_map(|(severity, word)| Some((severity, line.split_once(word)?)))?;
    if !(place.is_empty() || place.starts_with("ptxas ") || place.starts_with("nvlink ")) {
        return None;
    }
    let mut diagnostic = Diagnostic::unplaced(severity, &demangle::quoted_symbols(message.trim()));
    let ptx_line = place.rsplit_once(", line ").map(|(_, rest)| rest);
    if let Some(number) = ptx_line.and_then(|rest| rest.trim_end_matches([';', ' ']).parse().ok()) {
        ptx_position::place(&mut diagnostic, ptx, number);
    }
    Some(diagnostic)
}

/// Whether this only says that there were errors.
fn is_epilogue(diagnostic: &Diagnostic) -> bool {
    diagnostic.message.contains("aborted due to errors")
}
