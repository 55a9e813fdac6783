//! Searching C++ text without being misled by what its comments and literals say.

/// C++ text in which every byte of a comment, or between a literal's quotes, is a space.
///
/// Everything else is at its original offset.
pub struct Code(String);

impl Code {
    /// The code of `text`.
    pub fn of(text: &str) -> Code {
        let mut code = String::with_capacity(text.len());
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let (piece, after) = rest.split_at(piece_length(rest, first));
            if piece.starts_with("//") || piece.starts_with("/*") {
                code.extend(std::iter::repeat_n(' ', piece.len()));
            } else if piece.len() > 1 && piece.ends_with(['"', '\'']) {
                code.push('"');
                code.extend(std::iter::repeat_n(' ', piece.len() - 2));
                code.push('"');
            } else {
                code.push_str(piece);
            }
            rest = after;
        }
        Code(code)
    }

    pub(crate) fn text(&self) -> &str {
        &self.0
    }

    /// Whether it launches a kernel: `<<<`, or `<< <` as some formatters write it.
    pub fn launches_kernel(&self) -> bool {
        self.0.match_indices("<<").any(|(at, _)| {
            // `operator<<<T>` names an instance of a template.
            let word_before = self.0[..at].trim_end().rsplit(|c| !is_word(c)).next();
            self.0[at + 2..].trim_start().starts_with('<') && word_before != Some("operator")
        })
    }

    /// Whether it names a header in angle brackets that is in `folder`.
    pub(crate) fn names_header_in(&self, folder: &str) -> bool {
        self.0.contains(&format!("<{folder}/"))
    }

    /// The offsets at which it has this whole word.
    pub fn find_word(&self, word: &str) -> impl Iterator<Item = usize> {
        let starts = self.0.match_indices(word).map(|(start, _)| start);
        starts.filter(|&start| {
            !self.0[..start].ends_with(is_word)
                && !self.0[start + word.len()..].starts_with(is_word)
        })
    }

    /// Its identifiers and keywords.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let pieces = self.0.split(|it| !is_word(it));
        pieces.filter(|it| it.starts_with(|first: char| !first.is_ascii_digit()))
    }

    /// Whether the byte at `offset` is a `#`, and in no comment or literal.
    pub(crate) fn has_hash_at(&self, offset: usize) -> bool {
        self.0.as_bytes().get(offset) == Some(&b'#')
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The length of the comment, literal, number, word or other character that `text` starts with.
pub(crate) fn piece_length(text: &str, first: char) -> usize {
    match first {
        '/' if text.starts_with("//") => line_length(text),
        '/' if text.starts_with("/*") => text[2..].find("*/").map_or(text.len(), |at| at + 4),
        '"' | '\'' => quoted_length(text.as_bytes()).unwrap_or(1),
        '0'..='9' => number_length(text.as_bytes()),
        _ if is_word(first) => {
            let word = text.find(|c| !is_word(c)).unwrap_or(text.len());
            let is_prefix = matches!(&text[..word], "R" | "LR" | "uR" | "UR" | "u8R");
            let raw = is_prefix.then(|| raw_string_length(&text[word..]));
            word + raw.flatten().unwrap_or(0)
        }
        _ => first.len_utf8(),
    }
}

/// Up to the first line end that has no backslash before it.
fn line_length(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    let is_last = |&at: &usize| !text[..at].trim_end_matches('\r').ends_with('\\');
    ends.find(is_last).unwrap_or(text.len())
}

/// `None` for a quote without a partner on its line, as in `#error don't`.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += match text.get(at..)? {
            [] | [b'\n', ..] => return None,
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            [byte, ..] if *byte == text[0] => return Some(at + 1),
            _ => 1,
        };
    }
}

/// The quote in `1'000` opens no literal.
fn number_length(text: &[u8]) -> usize {
    let is_part = |at: &usize| match text[*at..] {
        [b'\'', next, ..] | [next, ..] => next.is_ascii_alphanumeric() || next == b'.',
        [] => false,
    };
    (0..text.len()).take_while(is_part).count()
}

/// The length of `"tag(…)tag"`.
fn raw_string_length(text: &str) -> Option<usize> {
    const LONGEST_TAG: usize = 16;
    let inside = text.strip_prefix('"')?;
    let open = (inside.bytes().take(LONGEST_TAG + 1)).position(|byte| byte == b'(')?;
    let closer = format!("){}\"", &inside[..open]);
    Some(1 + inside.find(&closer)? + closer.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_launches_a_kernel() {
        for text in [
            "k<<<1, 1>>>();",
            "k << < 1, 1 >> > ();",
            "/* é */ k<<<1, 1>>>(); /* */",
            "f(\"//\", '\"'); k<<<1, 1>>>(\"\");",
            "f(1'000); k<<<1, 1>>>(2'000);",
            "f(R\"x(\"/*)x\"); k<<<1, 1>>>();",
            "#error don't\nk<<<1, 1>>>('a');",
            "f(\"\\\\\"); my_operator<<<1, 1>>>(\"\");",
        ] {
            assert!(Code::of(text).launches_kernel(), "{text}");
        }
        for text in [
            "// k<<<1, 1>>>();",
            "// one \\\r\n k<<<1, 1>>>();",
            "/*/ k<<<1, 1>>>(); */",
            "/* k<<<1, 1>>>();",
            "printf(\"\\\"<<<\");",
            "printf(R\"x()\"\n<<<)x\");",
            "a << '<' < b",
            "friend S operator<<<T>(S, int);",
        ] {
            assert!(!Code::of(text).launches_kernel(), "{text}");
        }
    }

    #[test]
    fn any_cut_of_a_text_keeps_its_offsets() {
        let text = "é /*é*/ 1'0 u8R\"é(é)é\" '\\é' \"\\\r\né\" // é\\\n#";
        for (end, _) in text.char_indices() {
            assert_eq!(Code::of(&text[..end]).0.len(), end);
        }
    }
}
