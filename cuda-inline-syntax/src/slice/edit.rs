//! Making a file's text ready for the compiler, without moving what stays.

use std::collections::BTreeMap;
use std::ops::Range;

use super::dialect::respell;
use crate::source::{Directive, Header, SourceFile, Sources, header_name};
use crate::symbol::{BySymbol, Symbols, sym};
use crate::token::Offset;

/// The changes to all the files.
#[derive(Default)]
pub struct Edits {
    /// Text to blank, apart from the directives in it.
    pub blanks: Vec<Range<Offset>>,
    pub insertions: BTreeMap<Offset, String>,
    /// What to include instead, by where the directive starts.
    pub operands: BTreeMap<Offset, String>,
}

/// A file's new text.
pub struct Edited {
    pub text: String,
    base: Offset,
    /// Each place where the length changed, and by how much it has in all from there on.
    shifts: Vec<(Offset, isize)>,
}

impl Edited {
    /// A library may hold megabytes that no compile includes, which would slow each one.
    fn unreachable(source: &SourceFile) -> Edited {
        Edited {
            text: "#error this file was left out, as no `#if` seemed to lead to it; give the macro that does with `-D`\n".into(),
            base: source.base,
            shifts: Vec::new(),
        }
    }

    /// Where a range of the original now is.
    pub fn locate(&self, range: Range<Offset>) -> Range<usize> {
        let locate = |offset: Offset| {
            let earlier = &self.shifts[..self.shifts.partition_point(|shift| shift.0 < offset)];
            ((offset - self.base) as usize)
                .saturating_add_signed(earlier.last().map_or(0, |shift| shift.1))
        };
        locate(range.start)..locate(range.end)
    }
}

/// The name by which a file is included.
pub fn file_name(sources: &Sources, file: usize) -> String {
    let Some(name) = sources.files[file]
        .path
        .as_ref()
        .and_then(|path| path.file_name())
    else {
        return "/cuda-inline/root.cu".into();
    };
    let is_safe = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    format!(
        "/cuda-inline/{file}/{}",
        name.to_string_lossy()
            .replace(|letter| !is_safe(letter), "_")
    )
}

/// The parts of `extent` that go when its declaration does: all but the directives, except those
/// that are a part of the declaration, like `#pragma unroll` or an `#include` of a table's values.
pub fn removable(
    source: &SourceFile,
    symbols: &Symbols,
    extent: &Range<Offset>,
) -> Vec<Range<Offset>> {
    let is_part = |directive: &Directive| match (directive.name, directive.operands(&source.tokens))
    {
        (sym::PRAGMA, [first, ..]) => matches!(
            symbols.text(first.symbol),
            "unroll" | "nounroll" | "omp" | "acc" | "nv_exec_check_disable" | "hd_warning_disable"
        ),
        (name, _) => name == sym::INCLUDE,
    };
    let mut parts = Vec::new();
    let mut start = extent.start;
    for directive in source
        .directives_in(extent)
        .iter()
        .filter(|directive| !is_part(directive))
    {
        parts.push(start..directive.extent.start);
        start = directive.extent.end;
    }
    parts.push(start..extent.end);
    parts.retain(|part| part.start < part.end);
    parts
}

impl Edits {
    pub fn apply(
        &mut self,
        sources: &Sources,
        symbols: &Symbols,
        is_reachable: &[bool],
        device_marks: &BySymbol<bool>,
    ) -> Vec<Edited> {
        self.blanks.sort_by_key(|blank| (blank.start, blank.end));
        self.blanks.dedup();
        let edit = |(source, &is_reachable): (&SourceFile, &bool)| {
            if !is_reachable {
                return Edited::unreachable(source);
            }
            let mut bytes = self.blanked(source, symbols);
            respell(source, device_marks, &mut bytes);
            let mut replacements = renamed_headers(sources, source, &self.operands);
            replacements.retain(|(range, _)| bytes[source.local(range).start] != b' ');
            let insertions = self.insertions.range(source.base..=source.end());
            replacements.extend(insertions.map(|(&at, text)| (at..at, text.clone())));
            replacements.sort_by_key(|(range, _)| range.start);
            replace(source, bytes, replacements)
        };
        sources.files.iter().zip(is_reachable).map(edit).collect()
    }

    fn blanked(&self, source: &SourceFile, symbols: &Symbols) -> Vec<u8> {
        let mut bytes = source.text.replace('\0', " ").into_bytes();
        let first = self.blanks.partition_point(|it| it.start < source.base);
        let blanks = self.blanks[first..].iter();
        for extent in blanks.take_while(|blank| blank.end <= source.end()) {
            for part in removable(source, symbols, extent) {
                blank(&mut bytes[source.local(&part)]);
            }
        }
        for pragma in source
            .directives
            .iter()
            .filter(|it| is_about_host_warnings(it, source, symbols))
        {
            blank(&mut bytes[source.local(&pragma.extent)]);
        }
        bytes
    }
}

/// nvcc hands such a pragma to the host compiler, where NVRTC would warn that it knows none.
fn is_about_host_warnings(directive: &Directive, source: &SourceFile, symbols: &Symbols) -> bool {
    let (sym::PRAGMA, [compiler, word, ..]) = (directive.name, directive.operands(&source.tokens))
    else {
        return false;
    };
    matches!(symbols.text(compiler.symbol), "GCC" | "clang")
        && matches!(symbols.text(word.symbol), "diagnostic" | "system_header")
}

/// A range to blank, and the text to write at its start: in place, if there is room.
type Overwrite = (Range<Offset>, String);

/// How the compiler is to name a header, unless that is left out.
pub fn operand(sources: &Sources, header: &Header) -> Option<String> {
    match header {
        Header::Local(file) => Some(format!("\"{}\"", file_name(sources, *file))),
        Header::Device(name) => Some(format!("<{name}>")),
        Header::Host(_) | Header::Unusable(_) => None,
    }
}

/// What becomes of each `#include` and `__has_include`.
fn renamed_headers(
    sources: &Sources,
    source: &SourceFile,
    chosen: &BTreeMap<Offset, String>,
) -> Vec<Overwrite> {
    let answer = |(call, exists): &(Range<_>, bool)| (call.clone(), u8::from(*exists).to_string());
    let includes = source
        .directives
        .iter()
        .filter(|it| it.name == sym::INCLUDE);
    let includes = includes.filter_map(|directive| {
        let start = directive.operands(&source.tokens).first()?.start;
        let written = header_name(source.text_at(start..directive.extent.end));
        let old = start..written.map_or(directive.extent.end, |it| start + it.len() as Offset);
        let new = chosen.get(&directive.extent.start).cloned();
        Some(
            match new.or_else(|| operand(sources, directive.header.as_ref()?)) {
                Some(new) => (old, new),
                None => (directive.extent.clone(), String::new()),
            },
        )
    });
    source.answers.iter().map(answer).chain(includes).collect()
}

fn replace(source: &SourceFile, mut bytes: Vec<u8>, replacements: Vec<Overwrite>) -> Edited {
    let mut text = Vec::with_capacity(bytes.len() + 2);
    let mut shifts = Vec::new();
    let mut copied = 0;
    for (range, new) in replacements {
        let within = source.local(&range);
        if within.start < copied {
            continue;
        }
        text.extend_from_slice(&bytes[copied..within.start]);
        copied = within.end;
        overwrite(&mut bytes[within], &new, &mut text);
        shifts.push((range.start, text.len() as isize - copied as isize));
    }
    text.extend_from_slice(&bytes[copied..]);
    // A last line that ends in a backslash would swallow what is compiled after it.
    while !text.ends_with(b"\n")
        || text[..text.len() - 1].trim_ascii_end().ends_with(b"\\") && !text.ends_with(b"\n\n")
    {
        text.push(b'\n');
    }
    Edited {
        text: String::from_utf8_lossy(&text).into_owned(),
        base: source.base,
        shifts,
    }
}

fn overwrite(old: &mut [u8], new: &str, text: &mut Vec<u8>) {
    blank(old);
    let mut lines = old.split(|&byte| byte == b'\n');
    let first = lines.next().unwrap_or_default();
    text.extend_from_slice(new.as_bytes());
    text.extend_from_slice(first.get(new.len()..).unwrap_or_default());
    // A directive that took several lines must still reach what follows it.
    lines.for_each(|line| text.extend([b"\\\n", line].concat()));
}

fn blank(bytes: &mut [u8]) {
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at] != b'\n' {
            bytes[at] = b' ';
        }
        at += 1;
    }
}
