//! What is known about the headers that are not the user's, none of which is ever read.

pub mod headers;
pub mod names;
pub mod types;

/// Whether `word` is one of the space-separated words of `list`.
fn listed(list: &str, word: &str) -> bool {
    let is_edge = |at: usize| matches!(list.as_bytes().get(at), None | Some(b' '));
    list.contains(word)
        && list
            .match_indices(word)
            .any(|(at, _)| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}
