//! A request's text as NVRTC gets it, made independent of the current directory.
//!
//! NVRTC looks for a quoted include beside the file that includes it, and records absolute paths in
//! line information. For a file with a relative name, both mean the current directory. So it is
//! given absolute names only, and those are turned back in the log and the PTX.

use crate::bare_names::{BareNames, corrected_neighbour};
use crate::native::Sources;
use crate::{Code, Error, Header, Version};
use std::cell::LazyCell;
use std::ffi::CString;

/// The name of a request's source, until its first `#line`. Its folder does not exist.
pub const SOURCE_NAME: &str = "/cuda-inline/source.cu";

/// Holds the headers that have relative names. It does not exist either.
const HEADER_ROOT: &str = "/cuda-inline-headers/";

/// Leads each relative `#line` path. If it existed, files' dates and sizes would reach the cubin.
const LINE_ROOT: &str = "/cuda-inline-source/";

impl Sources {
    pub fn new(
        source: &str,
        given: &[Header],
        names: &[String],
        nvrtc: Version,
    ) -> Result<Sources, Error> {
        let bare = BareNames::among(given, nvrtc);
        let (mut header_names, mut header_texts) = (Vec::new(), Vec::new());
        let mut add = |name: &str, text: &str| {
            let what = format!("the header `{}`", restore_names(name).escape_debug());
            header_names.push(c_string(name, &what)?);
            header_texts.push(c_string(&prepare(text, &bare), &what)?);
            Ok::<_, Error>(())
        };
        let mut seen = std::collections::BTreeSet::new();
        // The first header of a name wins, so a request can replace a standard one.
        for Header { name, text } in given {
            if name.is_empty() || name.contains(['"', '\n', '\r']) {
                let message =
                    format!("{name:?} cannot be a header's name: no `#include` spells it");
                return Err(Error::Invalid(message));
            } else if !seen.insert(name) {
                continue;
            } else if is_absolute(name) {
                add(name, text)?;
            } else {
                // Headers match by literal spelling, so the short name stays, and only forwards.
                let absolute = format!("{HEADER_ROOT}{}", name.replace("..", "_.._"));
                if !bare.has(name) {
                    add(name, &format!("#include \"{absolute}\""))?;
                } else if let Some(copy) = corrected_neighbour(name, given) {
                    add(name, &format!("#include <{copy}>"))?;
                }
                add(&absolute, text)?;
            }
        }
        let names = names.iter().map(|name| name_expression(name));
        Ok(Sources {
            source: c_string(&prepare(source, &bare), "the source")?,
            source_name: c_string(SOURCE_NAME, "the source's name")?,
            header_names,
            header_texts,
            names: names.collect::<Result<_, _>>()?,
        })
    }
}

/// Gives the files in a log or in PTX the names that the request had for them.
pub fn restore_names(text: &str) -> String {
    #[cfg(windows)]
    let text = crate::windows_names::restore(text);
    text.replace(LINE_ROOT, "")
        .replace(HEADER_ROOT, "")
        .replace("_.._/", "../")
}

/// The log with the request's own file names, and without the timings that would make two builds of
/// one source differ.
pub(crate) fn tidy_log(log: &str) -> String {
    let log = restore_names(log.trim());
    let lines = log
        .lines()
        .filter(|line| !line.contains(": Compile time = "));
    lines.flat_map(|line| [line, "\n"]).collect()
}

pub(crate) fn c_string(text: &str, what: &str) -> Result<CString, Error> {
    CString::new(text).map_err(|error| {
        let line = text[..error.nul_position()].matches('\n').count() + 1;
        Error::Invalid(format!(
            "{what} has a NUL character on line {line}, where NVRTC would stop reading: remove it"
        ))
    })
}

pub(crate) fn c_flags(flags: &[String]) -> Result<Vec<CString>, Error> {
    flags.iter().map(|flag| c_string(flag, "a flag")).collect()
}

fn name_expression(name: &str) -> Result<CString, Error> {
    // NVRTC pastes each into a `#pragma`, which a line break would end.
    let line = name.replace(['\n', '\r'], " ");
    c_string(&line, &format!("the name `{}`", name.escape_debug()))
}

/// Drops a byte-order mark, which NVRTC refuses, and makes the `#line` paths and `bare` absolute.
fn prepare(text: &str, bare: &BareNames) -> String {
    let mut out = String::with_capacity(text.len() + 64);
    let text = text.trim_start_matches('\u{feff}');
    let code = LazyCell::new(|| Code::of(text));
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        end += line.len();
        // A raw string may hold a line that only looks like a directive.
        let is_directive = || code.has_hash_at(end - line.trim_start().len());
        let edited = match relative_line_path(line) {
            Some(path) => [&line[..line.len() - path.len()], LINE_ROOT, path]
                .concat()
                .into(),
            None => bare.redirect(line, HEADER_ROOT),
        };
        out += if edited == line || is_directive() {
            &edited
        } else {
            line
        };
    }
    // A last line that ends in a backslash would swallow the line that NVRTC appends.
    out + "\n\n"
}

/// For `#line 7 "a.rs"` or `# 7 "a.rs"`, the rest of the line from the start of the path.
fn relative_line_path(line: &str) -> Option<&str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let (number, path) = directive
        .strip_prefix("line")
        .unwrap_or(directive)
        .split_once('"')?;
    (number.trim().parse::<u32>().is_ok() && !is_absolute(path)).then_some(path)
}

fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || std::path::Path::new(path).is_absolute()
}
