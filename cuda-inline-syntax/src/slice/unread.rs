//! What a run-time define, or a toolkit that we guessed wrong, can do that no reading saw.

use crate::Position;
use crate::preprocess::Findings;
use crate::source::Sources;
use crate::symbol::{Symbols, sym};
use crate::token::{Offset, Token};

/// A branch that no reading took.
pub struct Branch<'a> {
    pub start: Offset,
    pub tokens: &'a [Token],
    is_guessed: bool,
}

/// The outermost branches that no reading took, but that a run-time define or a toolkit may.
pub fn branches<'a>(
    sources: &'a Sources,
    is_reachable: &[bool],
    findings: &Findings,
) -> Vec<Branch<'a>> {
    let mut branches = Vec::new();
    let files = sources.files.iter().zip(is_reachable);
    for (file, _) in files.filter(|it| *it.1) {
        let mut skipped_to = 0;
        for branch in file
            .live_directives()
            .filter(|it| it.opens_branch() && !it.was_taken)
            .filter(|it| it.is_guessed || !findings.tunable.is_empty())
        {
            if branch.tokens.start < skipped_to {
                continue;
            }
            let end = file.directives.get(branch.branch_end);
            skipped_to = end.map_or(file.tokens.len(), |end| end.tokens.start);
            branches.push(Branch {
                start: branch.extent.start,
                tokens: &file.tokens[branch.tokens.end..skipped_to],
                is_guessed: branch.is_guessed,
            });
        }
    }
    branches
}

/// The name of each kernel in a branch that the toolkit decides, with its place.
pub fn guessed_kernels(
    branches: &[Branch],
    symbols: &Symbols,
    sources: &Sources,
) -> Vec<(String, Position)> {
    let guessed = branches.iter().filter(|it| it.is_guessed);
    let heads = guessed.flat_map(|it| it.tokens.split(|it| it.symbol == sym::GLOBAL).skip(1));
    let is_name = |pair: &&[Token]| {
        pair[0].is_name()
            && pair[1].symbol == sym::OPEN_PAREN
            && !symbols.text(pair[0].symbol).starts_with("__")
    };
    let names = heads.filter_map(|it| it.windows(2).find(is_name));
    let describe = |name: Token| {
        (
            symbols.text(name.symbol).into(),
            sources.position(name.start),
        )
    };
    names.map(|it| describe(it[0])).collect()
}
