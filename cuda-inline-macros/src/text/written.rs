//! The Rust source that tokens were written in, for what the tokens themselves do not tell.

use std::collections::HashMap;
use std::fs;
use std::rc::Rc;

use proc_macro2::Span;

use super::leaf::{Leaf, Place, local_file};

/// The text of a Rust file, or of a part of one.
pub struct Written {
    file: Rc<str>,
    pub text: String,
    line_starts: Vec<usize>,
}

impl Written {
    pub fn new(file: Rc<str>, text: String) -> Written {
        let later_lines = text.match_indices('\n').map(|(at, _)| at + 1);
        Written {
            file,
            line_starts: [0].into_iter().chain(later_lines).collect(),
            text,
        }
    }

    /// The macro's own call, which rustc has even for a doctest, moved to its line and column.
    fn call_site() -> Option<Written> {
        let Place { file, start, .. } = Place::of(Span::call_site());
        let lines = "\n".repeat(start.0.checked_sub(1)?);
        let indent = " ".repeat(start.1.checked_sub(1)?);
        let text = lines + &indent + &Span::call_site().source_text()?;
        Some(Written::new(file, text))
    }

    fn file_of(leaf: &Leaf) -> Option<Written> {
        let text = fs::read_to_string(local_file(leaf.span)?).ok()?;
        let text = text.trim_start_matches('\u{feff}').to_owned();
        Some(Written::new(leaf.place.file.clone(), text))
    }

    /// The offset of the first byte of `leaf`, if it is in this text.
    pub fn start(&self, leaf: &Leaf) -> Option<usize> {
        self.offset(leaf, leaf.place.start)
    }

    /// The offset that follows `leaf`.
    pub fn end(&self, leaf: &Leaf) -> Option<usize> {
        self.offset(leaf, leaf.place.end)
    }

    fn offset(&self, leaf: &Leaf, (line, column): (usize, usize)) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        let offsets = self.text[start..].char_indices().map(|(at, _)| start + at);
        let mut offsets = offsets.chain([self.text.len()]);
        (offsets.nth(column.checked_sub(1)?)).filter(|_| leaf.place.file == self.file)
    }

    /// Whether `leaf` stands here. A file may have changed, or be one that rustdoc rearranged.
    fn holds(&self, leaf: &Leaf) -> bool {
        (self.start(leaf)).is_some_and(|at| self.text[at..].starts_with(&leaf.text))
    }

    /// Where the spaces and comments at `at` end. That is at a line's end, at the latest.
    pub fn skip_blanks(&self, at: usize) -> usize {
        let mut rest = &self.text[at..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() && c != '\n');
            if rest.starts_with("//") {
                rest = rest.trim_start_matches(|c| c != '\n');
            } else if rest.starts_with("/*") {
                rest = after_block_comment(rest);
            } else {
                return self.text.len() - rest.len();
            }
        }
    }
}

/// Rust's block comments nest.
fn after_block_comment(text: &str) -> &str {
    let mut depth = 0;
    let mut at = 0;
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        let step = i32::from(pair == b"/*") - i32::from(pair == b"*/");
        depth += step;
        at += if step == 0 { 1 } else { 2 };
        if depth == 0 {
            return &text[at..];
        }
    }
    ""
}

/// The texts that have been read, each when it was first needed.
#[derive(Default)]
pub struct WrittenTexts {
    call_site: Option<Option<Written>>,
    files: HashMap<Rc<str>, Option<Written>>,
}

impl WrittenTexts {
    /// The text in which `leaf` was written, if that can be read.
    pub fn holding(&mut self, leaf: &Leaf) -> Option<&Written> {
        let holds = |written: &&Written| written.holds(leaf);
        let call_site = self.call_site.get_or_insert_with(Written::call_site);
        call_site.as_ref().filter(holds).or_else(|| {
            let file = self.files.entry(leaf.place.file.clone());
            let file = file.or_insert_with(|| Written::file_of(leaf));
            file.as_ref().filter(holds)
        })
    }
}
