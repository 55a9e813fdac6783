//! What a run-time define can do that no reading saw.

use crate::preprocess::Findings;
use crate::source::Sources;
use crate::token::{Offset, Token};

/// A branch that no reading took.
pub struct Branch<'a> {
    pub start: Offset,
    pub tokens: &'a [Token],
}

/// The outermost branches that no reading took, but that a run-time define may.
pub fn branches<'a>(
    sources: &'a Sources,
    is_reachable: &[bool],
    findings: &Findings,
) -> Vec<Branch<'a>> {
    let mut branches = Vec::new();
    let files = sources.files.iter().zip(is_reachable);
    for (file, _) in files.filter(|it| *it.1 && !findings.tunable.is_empty()) {
        let mut skipped_to = 0;
        for branch in file
            .live_directives()
            .filter(|it| it.opens_branch() && !it.was_taken)
        {
            if branch.tokens.start < skipped_to {
                continue;
            }
            let end = file.directives.get(branch.branch_end);
            skipped_to = end.map_or(file.tokens.len(), |end| end.tokens.start);
            branches.push(Branch {
                start: branch.extent.start,
                tokens: &file.tokens[branch.tokens.end..skipped_to],
            });
        }
    }
    branches
}
