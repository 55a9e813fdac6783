//! A text in tokens, with its directives and brackets found, but nothing expanded.

use std::ops::Range;

use crate::code::piece_length;

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub bytes: Range<usize>,
    /// The `#` of the directive that it is part of.
    pub directive: Option<usize>,
    /// The bracket that it stands within.
    pub parent: Option<usize>,
    /// For a bracket, the other one.
    pub partner: Option<usize>,
}

pub(crate) struct Text<'a> {
    pub source: &'a str,
    pub tokens: Vec<Token>,
}

impl<'a> Text<'a> {
    pub fn new(source: &'a str) -> Text<'a> {
        let mut text = Text {
            source,
            tokens: lex(source),
        };
        text.pair_brackets();
        text
    }

    /// The spelling of a token; empty past either end.
    pub fn at(&self, index: usize) -> &'a str {
        self.tokens
            .get(index)
            .map_or("", |it| &self.source[it.bytes.clone()])
    }

    /// The token that is `count` before another, unless a directive starts or ends between them.
    pub fn before(&self, index: usize, count: usize) -> &'a str {
        self.beside(index, index.wrapping_sub(count))
    }

    /// Likewise, the token that is `count` after.
    pub fn after(&self, index: usize, count: usize) -> &'a str {
        self.beside(index, index + count)
    }

    fn beside(&self, index: usize, other: usize) -> &'a str {
        if self.directive(index) == self.directive(other) {
            self.at(other)
        } else {
            ""
        }
    }

    pub fn partner(&self, index: usize) -> Option<usize> {
        self.tokens.get(index)?.partner
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.tokens.get(index)?.parent
    }

    pub fn directive(&self, index: usize) -> Option<usize> {
        self.tokens.get(index)?.directive
    }

    /// The name of the directive that a token is part of, or else nothing.
    pub fn directive_name(&self, index: usize) -> &'a str {
        self.directive(index).map_or("", |hash| self.after(hash, 1))
    }

    /// Whether a token stands for an argument of the macro that it helps to define.
    pub fn is_macro_parameter(&self, index: usize) -> bool {
        let list = self
            .directive(index)
            .filter(|_| self.directive_name(index) == "define");
        let names = |hash: usize| {
            self.children(hash + 3)
                .any(|it| it < index && self.at(it) == self.at(index))
        };
        self.at(index) == "__VA_ARGS__" || list.is_some_and(names)
    }

    /// The tokens of each directive.
    pub fn directives(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = (0..self.tokens.len()).filter(|&at| self.directive(at) == Some(at));
        starts.map(|hash| {
            let rest = self.tokens[hash..].iter();
            hash..hash + rest.take_while(|it| it.directive == Some(hash)).count()
        })
    }

    /// Each identifier or keyword, with its index.
    pub fn words(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let all = (0..self.tokens.len()).map(|index| (index, self.at(index)));
        all.filter(|(_, token)| is_word(token))
    }

    /// The tokens directly within a pair of brackets, leaving out what inner brackets hold.
    pub fn children(&self, open: usize) -> impl Iterator<Item = usize> {
        let close = self.partner(open).unwrap_or(open);
        let next = |&at: &usize| Some(self.partner(at).unwrap_or(at).max(at) + 1);
        std::iter::successors(Some(open + 1), next).take_while(move |&at| at < close)
    }

    /// Some tokens on one line, without comments.
    pub fn flatten(&self, tokens: Range<usize>) -> String {
        let mut line = String::new();
        for at in tokens.clone() {
            if at > tokens.start && self.tokens[at - 1].bytes.end < self.tokens[at].bytes.start {
                line.push(' ');
            }
            line += self.at(at);
        }
        line
    }

    /// A directive's brackets pair among themselves.
    fn pair_brackets(&mut self) {
        let mut in_code = Vec::new();
        let mut in_directive = Vec::new();
        for index in 0..self.tokens.len() {
            let open = match self.directive(index) {
                None => &mut in_code,
                Some(hash) => {
                    in_directive.retain(|&at| at > hash);
                    &mut in_directive
                }
            };
            self.tokens[index].parent = open.last().copied();
            match (open.last().map_or("", |&at| self.at(at)), self.at(index)) {
                (_, "(" | "[" | "{") => open.push(index),
                ("(", ")") | ("[", "]") | ("{", "}") => {
                    let partner = open.pop();
                    self.tokens[index].partner = partner;
                    self.tokens[partner.unwrap_or(index)].partner = Some(index);
                }
                _ => {}
            }
        }
    }
}

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !token.ends_with('"')
}

fn lex(source: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut at = source.len() - source.trim_start_matches('\u{feff}').len();
    let mut starts_line = true;
    let mut directive = None;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let bytes = at..at + length(rest, first);
        at = bytes.end;
        if first == '\n' {
            (starts_line, directive) = (true, None);
        } else if !is_gap(&source[bytes.clone()]) {
            if std::mem::take(&mut starts_line) && first == '#' {
                directive = Some(tokens.len());
            }
            tokens.push(Token {
                bytes,
                directive,
                parent: None,
                partner: None,
            });
        }
    }
    tokens
}

fn length(rest: &str, first: char) -> usize {
    match rest.as_bytes() {
        [b' ', ..] => rest.len() - rest.trim_start_matches(' ').len(),
        [b'\\', b'\r', b'\n', ..] => 3,
        [b'\\', b'\n', ..] | [b':', b':', ..] | [b'-', b'>', ..] => 2,
        [b'=', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => 2,
        _ => piece_length(rest, first),
    }
}

/// Whether it is space, a comment or the continuation of a line.
fn is_gap(piece: &str) -> bool {
    matches!(
        piece.as_bytes(),
        [b' ' | b'\t'..=b'\r', ..] | [b'\\', _, ..] | [b'/', b'/' | b'*', ..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_hold_no_words() {
        let text = Text::new("a /* b */ \"c\\\"d\" 'e' 1'0f R\"x(g)\")x\" // h \\\n i\nj é");
        assert_eq!(text.words().map(|it| it.1).collect::<Vec<_>>(), ["a", "j"]);
    }

    #[test]
    fn a_directive_keeps_its_brackets_to_itself() {
        let text = Text::new("{\n#define OPEN { \\\n (\n}");
        assert_eq!(text.partner(0), Some(6));
        assert_eq!(text.directives().next(), Some(1..6));
    }

    #[test]
    fn a_text_may_end_anywhere() {
        let source = "#é \"\\é\" /* é */ R\"a(é)a\" '\\'' // é \\\n ) ] {";
        for (end, _) in source.char_indices() {
            let text = Text::new(&source[..end]);
            assert!(text.flatten(0..text.tokens.len()).len() <= end);
        }
    }
}
