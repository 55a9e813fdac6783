//! The text of a block, cut down to what one compile needs.

use std::fmt::Write;
use std::iter;

use super::Block;
use crate::wire::wire_struct;

/// What the compiler calls the root text until a [`LineMark`] renames it.
pub const ROOT_NAME: &str = "/cuda-inline/block";

/// One text of a block.
#[derive(Clone, Debug, Default)]
pub struct File {
    /// The name by which other files include it.
    pub name: String,
    /// Its text.
    pub text: String,
    /// Where its lines come from, in order.
    pub marks: Vec<LineMark>,
}

wire_struct!(File { name, text, marks });

/// Says that line `at` of a [`File`] is line `line` of `path`. Both count from 1.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct LineMark {
    pub at: usize,
    pub path: String,
    pub line: usize,
}

wire_struct!(LineMark { at, path, line });

/// Whole declarations that a compile can leave out.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    /// Where they stand.
    pub extents: Vec<Extent>,
    /// The chunks that they refer to.
    pub needs: Vec<usize>,
}

wire_struct!(Chunk { extents, needs });

/// A byte range of one of [`Block::files`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Extent {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

wire_struct!(Extent { file, start, end });

impl Block {
    /// The text of each file, with every chunk blanked that `wanted` does not lead to.
    pub(super) fn slice(&self, wanted: impl Iterator<Item = usize>) -> Vec<String> {
        let mut is_kept = vec![false; self.chunks.len()];
        let mut pending: Vec<_> = wanted.chain(self.always_needed.iter().copied()).collect();
        while let Some(chunk) = pending.pop() {
            if !std::mem::replace(&mut is_kept[chunk], true) {
                pending.extend(&self.chunks[chunk].needs);
            }
        }

        let mut holes = vec![Vec::new(); self.files.len()];
        for (chunk, _) in iter::zip(&self.chunks, is_kept).filter(|(_, is_kept)| !is_kept) {
            for extent in &chunk.extents {
                holes[extent.file].push(*extent);
            }
        }
        iter::zip(&self.files, holes)
            .map(|(file, holes)| mark_lines(&blank(&file.text, holes), &file.marks))
            .collect()
    }
}

/// Empties the holes, leaving all other text on its line and in its column. A hole leaves no
/// trailing spaces, so an edit inside it changes nothing unless it moves a line.
fn blank(text: &str, mut holes: Vec<Extent>) -> String {
    holes.sort_unstable();
    let mut kept = String::with_capacity(text.len());
    let mut position = 0;
    for hole in holes {
        kept.push_str(&text[position..hole.start]);
        let removed = &text[hole.start..hole.end];
        kept.extend(removed.matches('\n'));
        if !text[hole.end..].starts_with('\n') {
            let width = removed.rsplit('\n').next().map_or(0, str::len);
            kept.extend(iter::repeat_n(' ', width));
        }
        position = hole.end;
    }
    kept + &text[position..]
}

fn mark_lines(text: &str, marks: &[LineMark]) -> String {
    let mut marked = String::with_capacity(text.len() + 128);
    let mut marks = marks.iter().peekable();
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        while let Some(mark) = marks.next_if(|mark| mark.at <= number) {
            let path = mark.path.replace('\\', "\\\\").replace('"', "\\\"");
            let _ = writeln!(marked, "#line {} \"{path}\"", mark.line);
        }
        marked.push_str(line);
    }
    // Two line ends, because a last line that ends in a backslash swallows the next.
    marked + "\n\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blanking_keeps_lines_and_columns() {
        let hole = |start, end| Extent {
            file: 0,
            start,
            end,
        };
        let text = "a b\ncc d\neee\nf";
        assert_eq!(blank(text, vec![hole(9, 12), hole(2, 6)]), "a \n   d\n\nf");
    }

    #[test]
    fn a_mark_escapes_its_path() {
        let path = r#"C:\a"b.rs"#.to_owned();
        let marked = mark_lines(
            "x\ny",
            &[LineMark {
                at: 2,
                path,
                line: 7,
            }],
        );
        assert_eq!(marked, "x\n#line 7 \"C:\\\\a\\\"b.rs\"\ny\n\n");
    }
}
