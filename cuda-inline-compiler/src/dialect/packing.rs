//! `#pragma pack` before an `#include`.
//!
//! NVRTC obeys that pragma only when it comes to the next declaration. If that is in one of the
//! toolkit's headers, the pragma can be lost, and the structs after it are packed wrongly.

use super::edits::Edits;

/// Gives each such pragma a declaration of its own, on its line.
pub(super) fn settle(edits: &mut Edits) {
    let text = edits.text;
    let directives = Vec::from_iter(text.directives());
    for (index, tokens) in directives.iter().enumerate() {
        if text.directive_name(tokens.start) != "pragma" || text.after(tokens.start, 2) != "pack" {
            continue;
        }
        let next = directives[index..].chunk_by(|a, b| a.end == b.start).next();
        let run = next.unwrap_or_default();
        let ends_file = run.last().is_some_and(|it| it.end == text.tokens.len());
        if ends_file
            || run
                .iter()
                .any(|it| text.directive_name(it.start) == "include")
        {
            let pragma = text.flatten(tokens.start + 2..tokens.end);
            edits.replace(
                tokens.clone(),
                format!("_Pragma(\"{pragma}\") static_assert(true, \"\");"),
            );
        }
    }
}
