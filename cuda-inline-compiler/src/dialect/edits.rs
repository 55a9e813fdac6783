//! Changing a text without moving any of it to another line, and undoing that in a log.

use std::collections::HashMap;
use std::ops::Range;

use super::text::Text;
use crate::diagnostic::ECHO_INDENT;

pub(super) struct Edits<'t, 'a> {
    pub text: &'t Text<'a>,
    /// Byte ranges, and what takes their place.
    changes: Vec<(Range<usize>, String)>,
}

impl<'t, 'a> Edits<'t, 'a> {
    pub fn new(text: &'t Text<'a>) -> Edits<'t, 'a> {
        Edits {
            text,
            changes: Vec::new(),
        }
    }

    /// Replaces some tokens. This wins over any change within them.
    pub fn replace(&mut self, tokens: Range<usize>, new: impl Into<String>) {
        let all = &self.text.tokens;
        let bytes = all[tokens.start].bytes.start..all[tokens.end - 1].bytes.end;
        self.changes.push((bytes, new.into()));
    }

    pub fn insert_before(&mut self, token: usize, new: impl Into<String>) {
        let at = self.text.tokens[token].bytes.start;
        self.changes.push((at..at, new.into()));
    }

    pub fn insert_after(&mut self, token: usize, new: impl Into<String>) {
        let at = self.text.tokens[token].bytes.end;
        self.changes.push((at..at, new.into()));
    }

    /// The new text. Each line that changed is added to `lines`.
    pub fn apply(mut self, lines: &mut EditedLines) -> String {
        let source = self.text.source;
        if self.changes.is_empty() {
            return source.to_owned();
        }
        self.changes
            .sort_by_key(|(it, _)| (it.start, !it.is_empty(), usize::MAX - it.end));
        let mut edited = String::with_capacity(source.len() + 256);
        let mut copied = 0;
        for (bytes, new) in &self.changes {
            if bytes.start >= copied {
                edited += &source[copied..bytes.start];
                overwrite(&source[bytes.clone()], new, &mut edited);
                copied = bytes.end;
            }
        }
        edited += &source[copied..];
        let changed = edited
            .lines()
            .zip(source.lines())
            .filter(|(new, old)| new != old);
        lines
            .0
            .extend(changed.map(|(new, old)| (new.trim_end().to_owned(), old.to_owned())));
        edited
    }
}

/// Writes `new`, and then as much space as `old` took, with its line ends.
fn overwrite(old: &str, new: &str, out: &mut String) {
    *out += new;
    let mut written = new.len();
    for line in old.split_inclusive('\n') {
        let content = line.strip_suffix('\n');
        match content {
            Some(content) if content.trim_end_matches('\r').ends_with('\\') => *out += " \\\n",
            Some(_) => out.push('\n'),
            None => out.extend(std::iter::repeat_n(' ', line.len().saturating_sub(written))),
        }
        written = 0;
    }
}

/// For each line that was changed, what its author wrote.
#[derive(Default)]
pub(super) struct EditedLines(HashMap<String, String>);

impl EditedLines {
    /// `log` with each echo of a changed line, and its caret, as for the line that was written.
    pub fn restore(&self, log: &str) -> String {
        let mut restored = String::with_capacity(log.len());
        let mut lines = log.lines().peekable();
        while let Some(line) = lines.next() {
            let echo = line
                .strip_prefix(ECHO_INDENT)
                .unwrap_or_default()
                .trim_end();
            let Some(original) = self.0.get(echo).filter(|_| !echo.is_empty()) else {
                restored.extend([line, "\n"]);
                continue;
            };
            restored.extend([ECHO_INDENT, original, "\n"]);
            if let Some(caret) = lines.next_if(|next| next.trim_start() == "^") {
                let column = caret.len().saturating_sub(ECHO_INDENT.len() + 1);
                let indent = " ".repeat(original_column(echo, original, column));
                restored.extend([ECHO_INDENT, &indent, "^\n"]);
            }
        }
        restored
    }
}

/// The token at a column is found again by counting its like from whichever end of the line is
/// the same in both. One that we wrote stands for the first change.
fn original_column(edited: &str, original: &str, column: usize) -> usize {
    let original = original.trim_end();
    let same_start = edited
        .bytes()
        .zip(original.bytes())
        .take_while(|(a, b)| a == b)
        .count();
    if column <= same_start || edited.len() == original.len() {
        return column;
    }
    let starts = |line: &str, token: &str| -> Vec<usize> {
        let text = Text::new(line);
        let alike = (0..text.tokens.len()).filter(|&at| text.at(at) == token);
        alike.map(|at| text.tokens[at].bytes.start).collect()
    };
    let text = Text::new(edited);
    let token = text.tokens.iter().position(|it| it.bytes.start == column);
    let token = token.map_or("", |at| text.at(at));
    let later = starts(edited, token)
        .into_iter()
        .filter(|&at| at > column)
        .count();
    let found = starts(original, token);
    found
        .iter()
        .rev()
        .nth(later)
        .or(found.first())
        .copied()
        .unwrap_or(same_start)
}
