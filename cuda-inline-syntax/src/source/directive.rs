//! The directives of a file, and how its conditionals nest.

use std::ops::Range;

use super::include::Header;
use crate::symbol::{Symbol, sym};
use crate::token::{Offset, Span, Token};

#[derive(Debug)]
pub struct Directive {
    /// The word after `#`.
    pub name: Symbol,
    /// Its tokens, from the `#` on.
    pub tokens: Span,
    /// From the `#` to the end of the line.
    pub extent: Range<Offset>,
    /// For one that opens a branch, the directive that ends the branch, or one past the last.
    pub branch_end: usize,
    /// For one that opens a branch, whether the conditional holds more than code and conditionals.
    pub has_effects: bool,
    /// For one that opens a branch, whether some reading took it.
    pub was_taken: bool,
    /// For one that opens a branch, whether no target and no `define` can take it.
    pub is_ruled_out: bool,
    /// Whether it, or a branch before it, asks for a header or a macro that one toolkit has and
    /// another lacks. We take the header to be there, and the macro not.
    pub is_guessed: bool,
    /// Whether the reading for the block's first target obeyed it.
    pub is_obeyed_first: bool,
    /// Whether its condition holds on some of the block's targets and not on others.
    pub splits_targets: bool,
    /// For an `#include`, what it names, once that is known.
    pub header: Option<Header>,
}

impl Directive {
    fn new(name: Symbol, tokens: Span, extent: Range<Offset>, branch_end: usize) -> Directive {
        Directive {
            name,
            tokens,
            extent,
            branch_end,
            has_effects: true,
            was_taken: false,
            is_ruled_out: false,
            is_guessed: false,
            is_obeyed_first: false,
            splits_targets: false,
            header: None,
        }
    }

    /// The tokens after its name.
    pub fn operands<'a>(&self, tokens: &'a [Token]) -> &'a [Token] {
        &tokens[self.tokens.end.min(self.tokens.start + 2)..self.tokens.end]
    }

    /// Whether it opens a branch that is never compiled.
    pub fn is_dead(&self) -> bool {
        self.is_ruled_out && !self.was_taken
    }

    pub fn opens_branch(&self) -> bool {
        matches!(self.name, sym::IF | sym::ELSE | sym::IFDEF..=sym::ELIFNDEF)
    }
}

const AFTER_ELSE: &str = "only `#endif` can follow `#else`; reorder the branches";
const UNOPENED: &str = "this directive has no `#if`; add one or remove it";
const ENDLESS: &str = "this conditional never ends; close it with `#endif`";

/// Links each branch to its end. A directive that is out of place is reported and then ignored.
pub fn link(
    tokens: &[Token],
    lines: &[(Span, Offset)],
    faults: &mut Vec<(Offset, String)>,
) -> Vec<Directive> {
    let mut directives: Vec<Directive> = Vec::with_capacity(lines.len());
    // For each open conditional: its branches, and how many effects came before it.
    let mut open: Vec<(Vec<usize>, usize)> = Vec::new();
    let mut effects = 0;
    for (index, &(span, end)) in lines.iter().enumerate() {
        // What follows `__COUNTER__` depends on whether it was passed.
        let code = directives.last().map_or(0, |it| it.tokens.end)..span.start;
        let counts = !open.is_empty() && tokens[code].iter().any(|it| it.symbol == sym::COUNTER);
        effects += usize::from(counts);
        let start = tokens[span.start].start;
        let word = tokens[span.start..span.end].get(1);
        let mut name = word.map_or(sym::END, |token| token.symbol);
        match name {
            sym::IF | sym::IFDEF | sym::IFNDEF => open.push((vec![index], effects)),
            sym::ELIF | sym::ELIFDEF | sym::ELIFNDEF | sym::ELSE | sym::ENDIF => 'branch: {
                let Some((branches, before)) = open.last_mut() else {
                    faults.push((start, UNOPENED.into()));
                    name = sym::END;
                    break 'branch;
                };
                let previous = &mut directives[branches[branches.len() - 1]];
                previous.branch_end = index;
                if name == sym::ENDIF {
                    for &branch in &*branches {
                        directives[branch].has_effects = effects > *before;
                    }
                    open.pop();
                } else {
                    faults.extend((previous.name == sym::ELSE).then(|| (start, AFTER_ELSE.into())));
                    branches.push(index);
                }
            }
            sym::DEFINE | sym::UNDEF | sym::INCLUDE | sym::ERROR => effects += 1,
            _ => {}
        }
        directives.push(Directive::new(name, span, start..end, lines.len()));
    }
    if let Some((branches, _)) = open.last() {
        faults.push((directives[branches[0]].extent.start, ENDLESS.into()));
    }
    directives
}
