//! The C++ text of a block, and the way back from a place in it to a Rust token.

mod directive;
mod layout;
mod leaf;
mod saved;
mod shape;
mod written;

use std::path::Path;

use cuda_inline_model::block::LineMark;
use cuda_inline_model::is_word_char;
pub use leaf::{Place, local_file};
use proc_macro2::{Span, TokenStream};
use syn::LitStr;

#[derive(Default)]
pub struct Text {
    pub text: String,
    /// Where its lines are in the Rust files.
    pub marks: Vec<LineMark>,
    /// Whether the tokens had no positions, so that the text may not be what the user wrote.
    pub is_guessed: bool,
    /// The `#` of each directive whose end could not be told.
    pub unclear_directives: Vec<Span>,
    /// The text without what rustfmt may change.
    pub canonical: String,
    pieces: Vec<Piece>,
    /// The lines that are complete, and the bytes of the last.
    end: (usize, usize),
}

struct Piece {
    start: (usize, usize),
    span: Span,
    /// Set if the piece is a whole string literal, into which a span cannot point.
    string: Option<Place>,
}

/// A place for a message: a token, and where exactly if the token cannot show that.
pub struct Location {
    pub span: Span,
    pub snippet: String,
}

impl Text {
    /// Adds what stands in `cuda! { … }`: C++ tokens, or one string literal.
    pub fn push_body(&mut self, body: TokenStream) {
        let start = self.text.len();
        if let Ok(literal) = syn::parse2::<LitStr>(body.clone()) {
            self.push_string(&literal);
            self.canonical += &self.text[start..];
            return;
        }
        self.push_tokens(body);
        for line in self.text[start..]
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
        {
            self.canonical.extend([line, "\n"]);
        }
    }

    /// Adds lines of our own. An error in them is shown at `span`.
    pub fn push_generated(&mut self, text: &str, span: Span) {
        self.start_line(span);
        self.push_piece(text, span);
        self.canonical.extend([text, "\n"]);
    }

    fn push_string(&mut self, literal: &LitStr) {
        let mut place = Place::of(literal.span());
        place.start.1 += literal.token().to_string().find('"').unwrap_or(0) + 1;
        self.start_line(literal.span());
        self.pieces.push(Piece {
            start: self.end,
            span: literal.span(),
            string: Some(place),
        });
        self.push_raw(&literal.value());
    }

    /// Begins a line that is to be known as the line of `span`.
    fn start_line(&mut self, span: Span) {
        if !self.text.is_empty() {
            self.push_raw("\n");
        }
        let place = Place::of(span);
        // The full path lets a profiler find the file. A path that the user has had rustc remap is
        // not to appear in the binary.
        let local = local_file(span).filter(|local| local.ends_with(Path::new(&*place.file)));
        let path = local.map_or(place.file.to_string(), |local| {
            crate::remap::remapped(&local)
        });
        self.marks.push(LineMark {
            at: self.end.0 + 1,
            path,
            line: place.start.0.max(1),
        });
    }

    fn push_piece(&mut self, text: &str, span: Span) {
        self.pieces.push(Piece {
            start: self.end,
            span,
            string: None,
        });
        self.push_raw(text);
    }

    fn push_raw(&mut self, text: &str) {
        self.text += text;
        self.end = match text.rfind('\n') {
            Some(last) => (
                self.end.0 + text.matches('\n').count(),
                text.len() - last - 1,
            ),
            None => (self.end.0, self.end.1 + text.len()),
        };
    }

    /// The token at a byte column of a line, or the line's first. Lines count from 1.
    pub fn locate(&self, line: usize, column: Option<usize>) -> Location {
        let at = (line.saturating_sub(1), column.unwrap_or(0));
        let after = self.pieces.partition_point(|piece| piece.start <= at);
        let before = after.checked_sub(1).map(|index| &self.pieces[index]);
        let piece = match (before, self.pieces.get(after)) {
            (Some(before), Some(next)) if before.start.0 < at.0 && next.start.0 == at.0 => next,
            (Some(piece), _) | (None, Some(piece)) => piece,
            (None, None) => {
                return Location {
                    span: Span::call_site(),
                    snippet: String::new(),
                };
            }
        };
        let snippet = piece.string.as_ref().map(|place| {
            let lines_in = at.0.saturating_sub(piece.start.0);
            let indent = if lines_in == 0 {
                place.start.1.saturating_sub(1)
            } else {
                0
            };
            let text = self.text.lines().nth(at.0).unwrap_or_default();
            snippet(&place.file, place.start.0 + lines_in, indent, text, column)
        });
        Location {
            span: piece.span,
            snippet: snippet.unwrap_or_default(),
        }
    }

    /// The first token that is exactly `word`.
    pub fn find(&self, word: &str) -> Option<Span> {
        let lines: Vec<_> = self.text.lines().collect();
        let is_match = |piece: &&Piece| {
            let (line, column) = piece.start;
            let text = lines.get(line).and_then(|line| line.get(column..));
            text.and_then(|text| text.split(|c| !is_word_char(c)).next()) == Some(word)
        };
        self.pieces.iter().find(is_match).map(|piece| piece.span)
    }

    /// The token of the include that leads to `file`, as far as names can tell.
    pub fn include_span(&self, file: &str) -> Span {
        let includes = || {
            let lines = (1..).zip(self.text.lines());
            lines.filter(|(_, line)| line.trim_start().starts_with('#') && line.contains("include"))
        };
        let named = includes().find(|(_, line)| line.contains(file));
        let line = named.or_else(|| includes().find(|(_, line)| line.contains('"')));
        line.map_or(Span::call_site(), |(number, line)| {
            self.locate(number, line.find(['"', '<'])).span
        })
    }
}

/// Shows a byte column of `text`, which starts `indent` characters into line `line` of `file`.
pub fn snippet(
    file: &str,
    line: usize,
    indent: usize,
    text: &str,
    column: Option<usize>,
) -> String {
    /// Generated files can have lines of any length.
    const CONTEXT: usize = 100;
    let column = column.unwrap_or(text.len() - text.trim_start().len());
    let before = text
        .char_indices()
        .take_while(|(at, _)| *at < column)
        .count();
    let skipped = before.saturating_sub(CONTEXT);
    let shown = text.chars().skip(skipped).take(2 * CONTEXT);
    let shown: String = shown
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect();
    let margin = " ".repeat(line.to_string().len());
    let lead = " ".repeat(before - skipped);
    format!(
        "\n{margin}--> {file}:{line}:{}\n{line} | {shown}\n{margin} | {lead}^",
        indent + before + 1
    )
}
