//! Which tokens belong to a directive.
//!
//! It ends with the line that its `#` was written on. Positions cannot show where that is, since a
//! token from `macro_rules!` has the position of the argument and not of the `$x` that it replaces.
//! So the written line is matched against the tokens: a `$x` takes one token tree, a `$(…)*` takes
//! all up to the next written token, and anything else takes the token that has its position.

use cuda_inline_model::is_word_char;

use super::leaf::Leaf;
use super::written::Written;

/// How far a directive reaches.
#[derive(PartialEq)]
pub struct Extent {
    /// The number of its leaves, the `#` included.
    pub length: usize,
    /// Whether its first operand was written with a space after it, where that is known. This
    /// decides whether a macro has parameters.
    pub has_space_after_name: Option<bool>,
    /// Whether it is a `#define` whose value must not be guessed.
    pub hides_value: bool,
}

impl Extent {
    pub fn of_length(length: usize) -> Extent {
        Extent {
            length,
            has_space_after_name: None,
            hides_value: false,
        }
    }
}

/// The `#`, the directive's name and its first operand.
pub const UP_TO_NAME: usize = 3;

/// The extent of the directive that `leaves` start with; `None` if there is no telling.
pub fn extent(leaves: &[Leaf], written: &Written) -> Option<Extent> {
    let hash = written.start(&leaves[0])?;
    let mut line = Line {
        leaves,
        written,
        hash,
        at: hash + 1,
        taken: 1,
    };
    let mut has_space_after_name = None;
    while line.advance()? {
        if line.taken == UP_TO_NAME {
            has_space_after_name = Some(written.skip_blanks(line.at) > line.at);
        }
    }
    Some(Extent {
        has_space_after_name,
        ..Extent::of_length(line.taken)
    })
}

struct Line<'a> {
    leaves: &'a [Leaf],
    written: &'a Written,
    /// The offset of the `#`.
    hash: usize,
    /// The offset up to which the text is matched.
    at: usize,
    /// How many leaves are matched.
    taken: usize,
}

/// What the text holds at some offset.
enum Piece {
    LineEnd,
    /// A `$x`, which ends at this offset.
    Variable(usize),
    /// A `$(…)*`, which ends at this offset.
    Repetition(usize),
    Other,
}

impl Line<'_> {
    /// Matches one more piece of the line, and says whether the directive goes on.
    fn advance(&mut self) -> Option<bool> {
        self.take_up_to(self.written.skip_blanks(self.at));
        let Some(next) = self.leaves.get(self.taken) else {
            return Some(false);
        };
        let is_here = self.written.start(next) == Some(self.at);
        let rest = &self.written.text[self.at..];
        match self.piece(self.at) {
            Piece::LineEnd => return Some(false),
            Piece::Variable(end) if next.text != "$" => {
                self.taken += next.tree_length;
                self.at = end;
            }
            Piece::Repetition(end) if next.text != "$" => return self.take_repetition(end),
            _ if is_here => self.take_up_to(self.written.end(next).filter(|&it| it > self.at)?),
            // The macro's argument or the repetition that holds the directive ends here.
            _ if rest.starts_with([')', ']', '}', ',', ';']) => return Some(false),
            // Another procedural macro has replaced this word.
            _ => {
                return self
                    .take_repetition(self.at + Some(word_length(rest)).filter(|&it| it > 0)?);
            }
        }
        Some(true)
    }

    /// Takes the leaves that were written from here to `end`.
    fn take_up_to(&mut self, end: usize) {
        let is_within = |leaf: &&Leaf| {
            (self.written.start(leaf)).is_some_and(|start| (self.at..end).contains(&start))
        };
        self.taken += self.leaves[self.taken..]
            .iter()
            .take_while(is_within)
            .count();
        self.at = end;
    }

    /// Takes the leaves up to the next written token, less those of any `$x` on later lines.
    fn take_repetition(&mut self, mut at: usize) -> Option<bool> {
        let mut has_line_ended = false;
        let mut later_variables = 0;
        loop {
            at = self.written.skip_blanks(at);
            at = match self.piece(at) {
                Piece::LineEnd if at < self.written.text.len() => {
                    has_line_ended = true;
                    at + 1
                }
                Piece::Variable(end) => {
                    later_variables += usize::from(has_line_ended);
                    end
                }
                Piece::Repetition(end) if !has_line_ended => end,
                Piece::Repetition(_) | Piece::LineEnd => return None,
                Piece::Other => break,
            };
        }
        let trees = self.tree_starts(self.leaf_at(at)?);
        self.taken = *trees.iter().nth_back(later_variables)?;
        self.at = at;
        Some(!has_line_ended)
    }

    /// The index of the leaf that follows a repetition, given the offset of the text that does.
    fn leaf_at(&self, at: usize) -> Option<usize> {
        let text = &self.written.text;
        let rest = &self.leaves[self.taken..];
        let find = |offset| (rest.iter()).position(|it| self.written.start(it) == Some(offset));
        let is_in_one_line = || rest.iter().all(|it| it.is_level_with(&rest[0]));
        let is_repeated = text[..self.hash].trim_end().ends_with("$(");
        let found = match find(at) {
            Some(found) => found,
            // The directive is all of a repetition: next comes its own `#`, or what follows that.
            None if is_repeated && text[at..].starts_with(")*") => {
                let after = text[at + 2..].trim_start();
                find(self.hash).or_else(|| find(text.len() - after.len()))?
            }
            None if text[at..].starts_with('}') && is_in_one_line() => rest.len(),
            None => return None,
        };
        Some(self.taken + found)
    }

    /// The index of each token tree from the next leaf on, and then `end`.
    fn tree_starts(&self, end: usize) -> Vec<usize> {
        let next = |&at: &usize| (at < end).then(|| end.min(at + self.leaves[at].tree_length));
        std::iter::successors(Some(self.taken), next).collect()
    }

    fn piece(&self, at: usize) -> Piece {
        let text = &self.written.text;
        match text.as_bytes()[at..] {
            [] | [b'\n', ..] => Piece::LineEnd,
            [b'$', b'(', ..] => self
                .repetition_end(at + 1)
                .map_or(Piece::Other, Piece::Repetition),
            [b'$', ..] => Piece::Variable(at + 1 + word_length(&text[at + 1..])),
            _ => Piece::Other,
        }
    }

    /// The offset that follows `(…)`, its separator and its `*`, `+` or `?`.
    fn repetition_end(&self, open: usize) -> Option<usize> {
        let text = &self.written.text[open..];
        let mut depth = 0;
        let close = text.find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0
        })?;
        Some(open + close + text[close..].find(['*', '+', '?'])? + 1)
    }
}

fn word_length(text: &str) -> usize {
    (text.find(|c| !is_word_char(c))).unwrap_or(text.len())
}
