//! Putting tokens back on their lines.
//!
//! C++ cares where a line ends, and whether `(` touches a macro's name, so the tokens' own
//! `to_string` will not do. Usually each token's line and column say all. Through `macro_rules!`
//! some tokens come from elsewhere, and under rust-analyzer none has a position; the end of a
//! directive is then judged by its shape.

use proc_macro2::TokenStream;

use super::Text;
use super::leaf::{Leaf, flatten};

/// A longer gap becomes a line mark rather than empty lines.
const LONGEST_GAP: usize = 1000;

impl Text {
    pub(super) fn push_tokens(&mut self, tokens: TokenStream) {
        let mut leaves = Vec::new();
        flatten(tokens, &mut leaves);
        let has_positions = leaves.iter().any(|leaf| leaf.place != leaves[0].place);
        self.is_guessed |= !has_positions && leaves.len() > 1;
        let is_displaced = displaced(&leaves);

        // The index of the open directive's `#`, and of the token whose line is being written.
        let (mut directive, mut anchor) = (None, 0);
        for (index, leaf) in leaves.iter().enumerate() {
            let previous = leaves[..index].last();
            let is_level = |other: &Leaf| {
                has_positions
                    && other.place.file == leaf.place.file
                    && other.place.end.0 == leaf.place.start.0
            };
            let breaks = match (previous, directive) {
                (None, _) => true,
                (Some(previous), _) if previous.text.starts_with("///") => true,
                (Some(previous), _) if is_level(previous) || is_level(&leaves[anchor]) => false,
                (_, Some(hash)) if !has_positions || is_displaced[index] => {
                    !continues(&leaves[hash..index], leaf)
                }
                _ if has_positions => {
                    !is_displaced[index]
                        || leaf.text == "#"
                        || previous.is_some_and(|it| matches!(&*it.text, ";" | "{" | "}"))
                }
                _ => leaf.text == "#" || leaf.is_comment(),
            };

            if breaks {
                let last = &leaves[anchor].place;
                let gap = leaf
                    .place
                    .start
                    .0
                    .checked_sub(last.end.0)
                    .filter(|gap| (1..LONGEST_GAP).contains(gap));
                match gap.filter(|_| index > 0 && last.file == leaf.place.file) {
                    Some(gap) => self.push_raw(&"\n".repeat(gap)),
                    None => self.start_line(leaf.span),
                }
                self.push_raw(&" ".repeat(leaf.place.start.1.saturating_sub(1)));
                directive = (leaf.text == "#").then_some(index);
            } else if let Some(previous) = previous {
                let gap = leaf
                    .place
                    .start
                    .1
                    .checked_sub(previous.place.end.1)
                    .filter(|_| is_level(previous));
                let is_tight = touches(previous, leaf)
                    || (directive.is_some_and(|hash| is_in_header_name(&leaves[hash..index])));
                self.push_raw(&" ".repeat(gap.unwrap_or(usize::from(!is_tight))));
            }
            if breaks || is_level(&leaves[anchor]) {
                anchor = index;
            }
            self.push_piece(&leaf.text, leaf.span);
        }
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

/// Whether the directive so far would be incomplete without `next`.
fn continues(directive: &[Leaf], next: &Leaf) -> bool {
    let [_, name, rest @ ..] = directive else {
        return true;
    };
    let Some(last) = rest.last() else {
        return !matches!(&*name.text, "else" | "endif");
    };
    let count = |texts: &str| {
        rest.iter()
            .filter(|leaf| texts.contains(&leaf.text))
            .count()
    };
    let is_open = count("( [ {") > count(") ] }")
        || last.is_operator()
        || next.is_operator()
        || next.text == "(";
    let starts_declaration = next.text == "#"
        || next.is_comment()
        || matches!(
            &*next.text,
            "__global__" | "__device__" | "template" | "extern" | "struct"
        );
    match &*name.text {
        "include" => !last.is_literal && last.text != ">",
        "pragma" => {
            is_open
                || (last.text == "unroll"
                    && next
                        .text
                        .starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase()))
        }
        "if" | "elif" => is_open || last.text == "defined",
        "define" => !starts_declaration && (is_open || rest.len() == 1),
        _ => false,
    }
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
