//! Judging where a directive ends when the source that it was written in cannot be read.

use super::directive::{Extent, UP_TO_NAME};
use super::leaf::Leaf;

/// A guess at the number of leaves in the directive that `leaves` start with, from its shape alone.
pub fn guess_length(leaves: &[Leaf]) -> usize {
    let ends = |&length: &usize| !continues(&leaves[..length], &leaves[length]);
    (1..leaves.len()).find(ends).unwrap_or(leaves.len())
}

/// For an editor, where a wrong value would be a false error. Only arithmetic shows its own end, so
/// what depends on any other macro gets no type.
pub fn cautious_extent(leaves: &[Leaf]) -> Extent {
    let length = guess_length(leaves);
    let is_define = length > UP_TO_NAME && leaves[1].text == "define";
    let value = &leaves[UP_TO_NAME.min(length)..length];
    let mut operands = value.iter().filter(|it| it.text != "(" && it.text != "-");
    Extent {
        hides_value: is_define && !operands.next().is_some_and(|it| it.is_literal),
        ..Extent::of_length(length)
    }
}

/// As [`guess_length`] for leaves with positions, or `None` where a guess could go wrong.
/// `is_displaced` says which of them a `macro_rules!` has put in.
pub fn length(leaves: &[Leaf], is_displaced: &[bool]) -> Option<usize> {
    let hash = &leaves[0].place;
    let mut length = 1;
    while let Some(next) = leaves.get(length) {
        let is_on_next_line =
            next.place.file == hash.file && next.place.start.0 == hash.start.0 + 1;
        let after = length + next.tree_length;
        if next.is_level_with(&leaves[0]) && next.place.start > hash.start {
            length += 1;
        } else if !is_displaced[length] || is_on_next_line || !continues(&leaves[..length], next) {
            break;
        } else if length <= 2 || ends_operand(leaves, is_displaced, length) {
            length = after;
        } else {
            return None;
        }
    }
    Some(length)
}

/// Whether the token tree at `at` can only be a directive's operand, and not a statement or its start.
fn ends_operand(leaves: &[Leaf], is_displaced: &[bool], at: usize) -> bool {
    let after = at + leaves[at].tree_length;
    let can_follow = |next: &Leaf| {
        let starts_anew =
            (next.text).starts_with(|c: char| c.is_alphabetic() || "_#}/".contains(c));
        !is_displaced[after] && (starts_anew || next.is_level_with(&leaves[0]))
    };
    leaves[at].text != "{" && leaves.get(after).is_none_or(can_follow)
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
                        .starts_with(|c: char| c.is_ascii_digit() || c.is_uppercase() || c == '('))
        }
        "if" | "elif" => is_open || last.text == "defined",
        "define" => !starts_declaration && (is_open || rest.len() == 1),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::leaf::flatten;
    use super::*;

    /// The length of the directive in runs of tokens, each with its line. Lines from 100 on are a
    /// macro's arguments.
    fn length_of(runs: &[(usize, &str)]) -> Option<usize> {
        let mut leaves = Vec::new();
        for &(line, text) in runs {
            let first = leaves.len();
            flatten(text.parse().unwrap(), &mut leaves);
            for (column, leaf) in leaves.iter_mut().enumerate().skip(first) {
                leaf.place.start = (line, column);
                leaf.place.end = (line, column + 1);
            }
        }
        let is_displaced: Vec<_> = leaves.iter().map(|it| it.place.start.0 >= 100).collect();
        length(&leaves, &is_displaced)
    }

    #[test]
    fn without_the_source_only_a_clear_end_is_taken() {
        let define = |rest| length_of(&[(1, "#define N"), rest, (3, "f();")]);
        assert_eq!(define((2, "*y = 1;")), Some(3));
        assert_eq!(define((100, "(1 + 2)")), Some(8));
        assert_eq!(define((100, "y[0] = 4;")), None);
        assert_eq!(define((100, "{ y[0] = 4; }")), None);
        assert_eq!(
            length_of(&[(1, "#define N"), (100, "f"), (2, "(y);")]),
            None
        );
        assert_eq!(length_of(&[(100, "#define N 4"), (101, "*y")]), Some(4));
    }
}
