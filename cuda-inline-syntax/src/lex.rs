//! Text to preprocessing tokens.
//!
//! Line splices are skipped where they stand rather than removed first, so that every token keeps
//! its true offset.

use crate::symbol::{Symbol, Symbols, sym};
use crate::token::{Kind, Offset, Span, Token};

#[derive(Debug, Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    /// The tokens of each line that starts with `#`, and the offset at which that line ends.
    pub directives: Vec<(Span, Offset)>,
    /// A comment or a raw string that runs to the end of the text.
    pub fault: Option<(Offset, &'static str)>,
}

/// Lexes `text`, whose first byte is at `base`.
pub fn lex(text: &str, base: Offset, symbols: &mut Symbols) -> Lexed {
    // The padding lets every look-ahead index without a test, and ends every loop.
    let padded = [text.as_bytes(), b"\n\0\0\0\0"].concat();
    let bytes = padded.as_slice();
    let length = text.len();
    let mut lexed = Lexed::default();
    let mut directive = None;
    let (mut at, mut follows_space, mut starts_line) = (0, true, true);
    while at <= length {
        let start = at;
        let kind = match bytes[at] {
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c | 0 => {
                (at, follows_space) = (at + 1, true);
                continue;
            }
            b'\n' => {
                if let Some(first) = directive.take() {
                    lexed
                        .directives
                        .push((Span::new(first, lexed.tokens.len()), base + at as Offset));
                }
                (at, follows_space, starts_line) = (at + 1, true, true);
                continue;
            }
            b'\\' if splice_end(bytes, at) > at => {
                at = splice_end(bytes, at).min(length);
                continue;
            }
            b'/' if bytes[at + 1] == b'/' => {
                while at < length && bytes[at] != b'\n' {
                    at = if bytes[at] == b'\\' {
                        splice_end(bytes, at).clamp(at + 1, length)
                    } else {
                        at + 1
                    };
                }
                continue;
            }
            b'/' if bytes[at + 1] == b'*' => {
                at += 2;
                while at < length && !(bytes[at] == b'*' && bytes[at + 1] == b'/') {
                    at += 1;
                }
                if at >= length {
                    lexed.fault = Some((
                        base + start as Offset,
                        "this comment never ends; close it with `*/`",
                    ));
                }
                (at, follows_space) = (length.min(at + 2), true);
                continue;
            }
            first @ (b'0'..=b'9' | b'.') if first != b'.' || bytes[at + 1].is_ascii_digit() => {
                at = number_end(bytes, at);
                Kind::Number
            }
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. | b'"' | b'\'' => {
                at = word_end(bytes, at);
                match bytes[at] {
                    b'"' | b'\'' => literal(text, bytes, start, &mut at).unwrap_or_else(|| {
                        lexed.fault = Some((
                            base + start as Offset,
                            "this raw string never ends; close it with `)\"`",
                        ));
                        at = length;
                        Kind::String
                    }),
                    _ => Kind::Word,
                }
            }
            _ => {
                at += punctuation_length(bytes, at);
                Kind::Punctuation
            }
        };
        let symbol = match (at - start, bytes[start]) {
            (1, b'(') => sym::OPEN_PAREN,
            (1, b')') => sym::CLOSE_PAREN,
            (1, b',') => sym::COMMA,
            (1, b';') => sym::SEMICOLON,
            (1, b'=') => sym::ASSIGN,
            (1, b'[') => sym::OPEN_BRACKET,
            (1, b']') => sym::CLOSE_BRACKET,
            _ => intern_unspliced(&text[start..at], symbols),
        };
        if starts_line && symbol == sym::HASH {
            directive = Some(lexed.tokens.len());
        }
        let (start, end) = (base + start as Offset, base + at as Offset);
        lexed.tokens.push(Token {
            symbol,
            start,
            end,
            kind,
            follows_space,
            starts_line,
            is_inert: false,
        });
        (follows_space, starts_line) = (false, false);
    }
    lexed
}

fn intern_unspliced(text: &str, symbols: &mut Symbols) -> Symbol {
    let bytes = text.as_bytes();
    let mut at = 0;
    while at < bytes.len() {
        if bytes[at] == b'\n' {
            return symbols.intern(&text.replace("\\\n", ""));
        }
        at += 1;
    }
    symbols.intern(text)
}

/// Where the line splice at the backslash at `at` ends; `at` if there is none.
fn splice_end(bytes: &[u8], at: usize) -> usize {
    let mut end = at + 1;
    while matches!(bytes[end], b' ' | b'\t') {
        end += 1;
    }
    if bytes[end] == b'\n' { end + 1 } else { at }
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes[at] {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80.. => at += 1,
            b'\\'
                if bytes[at + 1] == b'\n'
                    && (bytes[at + 2].is_ascii_alphanumeric() || bytes[at + 2] == b'_') =>
            {
                at += 2
            }
            _ => return at,
        }
    }
}

fn number_end(bytes: &[u8], mut at: usize) -> usize {
    loop {
        at = word_end(bytes, at);
        match bytes[at] {
            b'.' => at += 1,
            b'+' | b'-' if matches!(bytes[at - 1], b'e' | b'E' | b'p' | b'P') => at += 1,
            b'\'' if bytes[at + 1].is_ascii_alphanumeric() => at += 1,
            _ => return at,
        }
    }
}

/// Reads on from the quote at `at`, if the word before it is a literal's prefix. A quote without a
/// partner on its line is a stray byte, as in `#error don't`; `None` is an endless raw string.
fn literal(text: &str, bytes: &[u8], start: usize, at: &mut usize) -> Option<Kind> {
    let quote = bytes[*at];
    match &text[start..*at] {
        "R" | "LR" | "uR" | "UR" | "u8R" if quote == b'"' => {
            let rest = &text[*at + 1..];
            let Some(open) = rest
                .bytes()
                .take(17)
                .take_while(u8::is_ascii_graphic)
                .position(|byte| byte == b'(')
            else {
                return Some(Kind::Word);
            };
            let closer = format!("){}\"", &rest[..open]);
            *at += 1 + open + rest[open..].find(&closer)? + closer.len();
            return Some(Kind::String);
        }
        "" | "L" | "u" | "U" | "u8" => {}
        _ => return Some(Kind::Word),
    }
    let mut end = *at + 1;
    while bytes[end] != quote && bytes[end] != b'\n' && end < text.len() {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    if bytes[end] == quote {
        *at = end + 1;
        return Some(if quote == b'"' {
            Kind::String
        } else {
            Kind::Character
        });
    }
    // Taking the rest of the line keeps a line of escaped quotes from being scanned once for each.
    *at = end.min(text.len());
    Some(Kind::Punctuation)
}

fn punctuation_length(bytes: &[u8], at: usize) -> usize {
    match (bytes[at], bytes[at + 1], bytes[at + 2]) {
        (b'<', b'<', b'<' | b'=')
        | (b'.', b'.', b'.')
        | (b'-', b'>', b'*')
        | (b'<', b'=', b'>') => 3,
        (
            b'<' | b'>' | b'=' | b'!' | b'+' | b'-' | b'*' | b'/' | b'%' | b'&' | b'|' | b'^',
            b'=',
            _,
        )
        | (b':', b':', _)
        | (b'#', b'#', _)
        | (b'<', b'<', _)
        | (b'&', b'&', _)
        | (b'|', b'|', _)
        | (b'+', b'+', _)
        | (b'-', b'-' | b'>', _)
        | (b'.', b'*', _) => 2,
        _ => 1,
    }
}
