//! Doc comments, read from the gaps between tokens when they are asked for.

use super::Sources;
use crate::symbol::sym;
use crate::token::Offset;

impl Sources {
    /// The doc comment of the declaration at `start..end`: above it, or else `///<` after it.
    pub fn doc(&self, start: Offset, end: Offset) -> String {
        let file = &self.files[self.file_at(start)];
        let tokens = &file.tokens;
        let gap_before = |index: usize| {
            let from = index
                .checked_sub(1)
                .map_or(file.base, |previous| tokens[previous].end);
            file.text_at(from..tokens.get(index).map_or(file.end(), |token| token.start))
        };
        let above = doc_in(
            gap_before(tokens.partition_point(|token| token.start < start)),
            false,
        );
        if !above.is_empty() {
            return above;
        }
        let next = tokens.partition_point(|token| token.start < end);
        let is_separator = tokens
            .get(next)
            .is_some_and(|token| matches!(token.symbol, sym::COMMA | sym::SEMICOLON));
        doc_in(gap_before(next + usize::from(is_separator)), true)
    }
}

/// The text of the doc comments in `gap` that point backwards, or of those that do not.
fn doc_in(mut gap: &str, points_back: bool) -> String {
    let mut lines: Vec<&str> = Vec::new();
    while let Some(start) = gap.find('/') {
        let is_block = gap[start..].starts_with("/*");
        let rest = gap.get(start + 2..).unwrap_or_default();
        let (comment, rest) = rest
            .split_once(if is_block { "*/" } else { "\n" })
            .unwrap_or((rest, ""));
        gap = rest;
        let mark = if is_block { '*' } else { '/' };
        // A row of marks is a banner, not a doc comment.
        let Some(text) = comment
            .strip_prefix([mark, '!'])
            .filter(|text| !text.starts_with(mark))
        else {
            continue;
        };
        if text.starts_with('<') != points_back {
            continue;
        }
        for line in text[usize::from(points_back)..].split('\n') {
            let line = line
                .trim_start()
                .strip_prefix('*')
                .filter(|_| is_block)
                .unwrap_or(line);
            lines.push(line.strip_prefix(' ').unwrap_or(line).trim_end());
        }
    }
    lines.join("\n").trim().into()
}
