//! Putting tokens back on their lines.
//!
//! C++ cares where a line ends, and whether `(` touches a macro's name, so the tokens' own
//! `to_string` will not do. Usually each token's line and column say all. Through `macro_rules!`
//! some tokens come from elsewhere, and under rust-analyzer none has a position.

use proc_macro2::TokenStream;

use super::directive::{self, Extent, UP_TO_NAME};
use super::leaf::{Leaf, flatten};
use super::saved::Saved;
use super::written::WrittenTexts;
use super::{Text, shape};
use crate::editor;

/// A longer gap becomes a line mark rather than empty lines.
const LONGEST_GAP: usize = 1000;

impl Text {
    pub(super) fn push_tokens(&mut self, tokens: TokenStream) {
        let mut leaves = Vec::new();
        flatten(tokens, &mut leaves);
        let has_positions = leaves.iter().any(|leaf| leaf.place != leaves[0].place);
        self.is_guessed |= !has_positions && leaves.len() > 1;
        let mut writer = Writer {
            text: self,
            leaves: &leaves,
            has_positions,
            is_displaced: displaced(&leaves),
            written: WrittenTexts::default(),
            saved: Saved::default(),
            anchor: 0,
        };
        writer.write_all();
    }
}

struct Writer<'a> {
    text: &'a mut Text,
    leaves: &'a [Leaf],
    has_positions: bool,
    is_displaced: Vec<bool>,
    written: WrittenTexts,
    saved: Saved,
    /// The index of the leaf whose line is being written.
    anchor: usize,
}

impl Writer<'_> {
    fn write_all(&mut self) {
        let mut index = 0;
        let mut has_line_ended = true;
        while let Some(leaf) = self.leaves.get(index) {
            if leaf.text == "#" {
                index += self.write_directive(index);
                has_line_ended = true;
                continue;
            }
            if has_line_ended || self.starts_line(index) {
                self.write_on_new_line(index);
            } else {
                self.write_after(self.gap_before(index), index);
            }
            has_line_ended = leaf.text.starts_with("///");
            index += 1;
        }
    }

    /// Writes the directive that starts at `hash` as one line, and gives its number of leaves.
    fn write_directive(&mut self, hash: usize) -> usize {
        let extent = self.extent(hash);
        let directive = &self.leaves[hash..hash + extent.length];
        self.write_on_new_line(hash);
        for (position, leaf) in directive.iter().enumerate().skip(1) {
            if extent.hides_value && position == UP_TO_NAME {
                self.text.push_raw(" __cuda_inline_unknown");
                break;
            }
            // It would hide the rest of the line.
            if leaf.text.starts_with("///") && position + 1 < directive.len() {
                continue;
            }
            let usual = self.gap_before(hash + position);
            let gap = match extent.has_space_after_name {
                _ if is_in_header_name(&directive[..position])
                    && !self.is_level(hash + position) =>
                {
                    0
                }
                Some(true) if position == UP_TO_NAME => usual.max(1),
                Some(false) if position == UP_TO_NAME && leaf.text == "(" => 0,
                _ => usual,
            };
            self.write_after(gap, hash + position);
        }
        extent.length
    }

    fn extent(&mut self, hash: usize) -> Extent {
        let leaves = &self.leaves[hash..];
        let of_length = Extent::of_length;
        if !self.has_positions && editor::is_rust_analyzer() {
            return self
                .saved
                .extent(leaves)
                .unwrap_or_else(|| shape::cautious_extent(leaves));
        } else if !self.has_positions {
            return of_length(shape::guess_length(leaves));
        }
        let extent = match self.written.holding(&leaves[0]) {
            Some(written) => directive::extent(leaves, written),
            None => shape::length(leaves, &self.is_displaced[hash..]).map(of_length),
        };
        extent.unwrap_or_else(|| {
            self.text.unclear_directives.push(leaves[0].span);
            of_length(shape::guess_length(leaves))
        })
    }

    /// Whether a leaf is on the line of the one before it.
    fn is_level(&self, index: usize) -> bool {
        self.has_positions && self.leaves[index].is_level_with(&self.leaves[index - 1])
    }

    fn is_level_with_anchor(&self, index: usize) -> bool {
        self.has_positions && self.leaves[index].is_level_with(&self.leaves[self.anchor])
    }

    fn starts_line(&self, index: usize) -> bool {
        if !self.has_positions {
            return self.leaves[index].is_comment();
        }
        let follows_statement = matches!(&*self.leaves[index - 1].text, ";" | "{" | "}");
        let is_level = self.is_level(index) || self.is_level_with_anchor(index);
        !is_level && (!self.is_displaced[index] || follows_statement)
    }

    fn gap_before(&self, index: usize) -> usize {
        let previous = &self.leaves[index - 1];
        let leaf = &self.leaves[index];
        let written = leaf.place.start.1.checked_sub(previous.place.end.1);
        (written.filter(|_| self.is_level(index))).unwrap_or(usize::from(!touches(previous, leaf)))
    }

    fn write_on_new_line(&mut self, index: usize) {
        let leaf = &self.leaves[index];
        let last = &self.leaves[self.anchor].place;
        let lines = leaf.place.start.0.checked_sub(last.end.0);
        let lines = lines.filter(|lines| (1..LONGEST_GAP).contains(lines));
        match lines.filter(|_| index > 0 && last.file == leaf.place.file) {
            Some(lines) => self.text.push_raw(&"\n".repeat(lines)),
            None => self.text.start_line(leaf.span),
        }
        self.anchor = index;
        self.write_after(leaf.place.start.1.saturating_sub(1), index);
    }

    fn write_after(&mut self, spaces: usize, index: usize) {
        if self.is_level_with_anchor(index) {
            self.anchor = index;
        }
        let leaf = &self.leaves[index];
        self.text.push_raw(&" ".repeat(spaces));
        self.text.push_piece(&leaf.text, leaf.span);
    }
}

/// Which tokens stand later than one that follows them, or in another file than the first: those
/// that a `macro_rules!` put in.
fn displaced(leaves: &[Leaf]) -> Vec<bool> {
    let mut earliest = (usize::MAX, 0);
    let backwards = leaves.iter().rev().map(|Leaf { place, .. }| {
        if place.file != leaves[0].place.file {
            return true;
        }
        earliest = earliest.min(place.start);
        place.start.0 > earliest.0
    });
    let mut displaced: Vec<_> = backwards.collect();
    displaced.reverse();
    displaced
}

/// Whether two tokens without positions are one to C++. Rust splits `1.f` in three.
fn touches(previous: &Leaf, next: &Leaf) -> bool {
    previous.is_joint || previous.text == "." || (previous.is_literal && next.text == ".")
}

fn is_in_header_name(directive: &[Leaf]) -> bool {
    matches!(directive, [_, include, open, ..] if include.text == "include" && open.text == "<")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Outside rustc tokens have no positions, as under rust-analyzer.
    #[test]
    fn directives_end_by_their_shape_where_there_are_no_positions() {
        let tokens = "#include <cub/cub.cuh> #define N (4 + 4) #ifdef A /** Doc. */ __global__ void k() { \
                      #pragma unroll 2 for (;;) x = 1.f; } #endif";
        let mut text = Text::default();
        text.push_tokens(tokens.parse().unwrap());
        assert!(text.is_guessed);
        assert_eq!(
            text.text,
            "# include <cub/cub.cuh>\n# define N ( 4 + 4 )\n# ifdef A\n/// Doc. \n__global__ void k ( ) {\n\
             # pragma unroll 2\nfor ( ;; ) x = 1.f ; }\n# endif"
        );
    }
}
