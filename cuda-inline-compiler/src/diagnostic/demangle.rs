//! Readable names for the symbols in a linker's message.

use crate::probe::demangle;

/// Rewrites each `'_Z1gi'` in a message to `'g(int)' (_Z1gi)`.
pub(super) fn quoted_symbols(message: &str) -> String {
    let mut out = String::new();
    let mut rest = message;
    while let Some((before, symbol, after)) = next_symbol(rest) {
        out += &match demangle(symbol) {
            Some(name) => format!("{before}'{name}' ({symbol})"),
            None => format!("{before}'{symbol}'"),
        };
        rest = after;
    }
    out + rest
}

fn next_symbol(text: &str) -> Option<(&str, &str, &str)> {
    let start = text.find("'_Z")?;
    let (symbol, after) = text[start + 1..].split_once('\'')?;
    Some((&text[..start], symbol, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_can_be_read_is_rewritten() {
        assert_eq!(
            quoted_symbols("no '_Z1gi' or '_Z99short' in 'a'"),
            "no 'g(int)' (_Z1gi) or '_Z99short' in 'a'"
        );
    }
}
