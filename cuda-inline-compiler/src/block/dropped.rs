//! Telling that an error comes from a declaration which the front end dropped.

use cuda_inline_model::block::{Block, Dropped};
use cuda_inline_model::is_word_char;

use crate::Diagnostic;

/// More namesakes than this would bury the error.
const MOST_NOTES: usize = 3;

/// The parameter type of a stand-in that takes any number, which can make a call ambiguous.
const ANY_NUMBER: &str = "__N0";

/// A note for each of the block's dropped declarations that `diagnostic` may be about.
pub fn dropped_notes(block: &Block, diagnostic: &Diagnostic) -> Vec<String> {
    let said = diagnostic.to_string();
    let has_symptom = diagnostic.lacks_definition() || said.contains(ANY_NUMBER);
    let is_meant = |it: &&Dropped| {
        said.contains(&format!("{}U", it.number)) || has_symptom && is_named_in(&it.name, &said)
    };
    let note = |it: &Dropped| {
        let place = block.place(it.position);
        format!(
            "`{}` at {place} was dropped, because {}",
            it.name, it.reason
        )
    };
    let meant = block.slicing.dropped.iter().filter(is_meant);
    meant.take(MOST_NOTES).map(note).collect()
}

/// Whether the name is in a quoted part of the text, plain or mangled.
fn is_named_in(name: &str, said: &str) -> bool {
    let mangled = format!("{}{name}", name.len());
    let is_name = |word: &str| match word.strip_prefix("_Z") {
        Some(rest) if name == "operator" => mangles_operator(rest),
        Some(rest) => rest.contains(&mangled),
        None => word == name,
    };
    let quoted = said.split(['"', '\'']).skip(1).step_by(2);
    let mut words = quoted.flat_map(|it| it.split(|c| !is_word_char(c)));
    words.any(is_name)
}

/// Whether a mangled name, after its `_Z`, has an operator's two small letters where an identifier
/// could stand.
fn mangles_operator(mut rest: &str) -> bool {
    rest = rest.trim_start_matches(['N', 'K', 'V', 'R', 'O', 'L']);
    while let Some((_, after)) = super::holdings::split_identifier(rest) {
        rest = after;
    }
    rest.len() > 2
        && rest.bytes().take(2).any(|it| it.is_ascii_lowercase())
        && !rest.starts_with('E')
}
