//! Words and names, and the lists of them that the tables keep as plain text.

/// Whether `word` is one of the space-separated words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    let is_edge = |at: usize| matches!(list.as_bytes().get(at), None | Some(b' '));
    !word.is_empty()
        && list.contains(word)
        && list
            .match_indices(word)
            .any(|(at, _)| is_edge(at.wrapping_sub(1)) && is_edge(at + word.len()))
}

/// Whether `name` starts with one of the space-separated `prefixes`.
pub fn has_prefix(prefixes: &str, name: &str) -> bool {
    prefixes.split_whitespace().any(|it| name.starts_with(it))
}

/// Whether it can be part of a name or a number.
pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether `text` is one identifier, in ASCII.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && leading_name(text) == text
}

/// The identifier that `text` starts with, which is empty if there is none.
pub fn leading_name(text: &str) -> &str {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return "";
    }
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    &text[..text.len() - rest.len()]
}
