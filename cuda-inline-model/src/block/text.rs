//! The text of a block, cut down to what one compile needs.

use std::fmt::Write;
use std::iter;
use std::ops::Range;

use super::{Block, Plan};
use crate::wire_structs;

/// What the compiler calls the root text until a [`LineMark`] renames it.
pub const ROOT_NAME: &str = "/cuda-inline/block";

wire_structs! {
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

    /// Says that line `at` of a [`File`] is line `line` of `path`. Both count from 1.
    #[derive(Clone, Debug)]
    #[allow(missing_docs)]
    pub struct LineMark {
        pub at: usize,
        pub path: String,
        pub line: usize,
    }

    /// A place in a file as its author wrote it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Position {
        /// An index into [`Block::files`].
        pub file: usize,
        /// The line, from 1.
        pub line: u32,
        /// The byte in the line, from 0.
        pub column: u32,
    }

    /// What the reader made of the text, so that a compile can take a part of it.
    #[derive(Clone, Debug, Default)]
    pub struct Slicing {
        /// The parts of the files that a compile may leave out.
        pub chunks: Vec<Chunk>,
        /// The chunks that the text outside every chunk depends on.
        pub always_needed: Vec<usize>,
        /// Standard headers whose names device code uses without including them, as nvcc allows.
        pub implied_headers: Vec<String>,
        /// C++ of our own that must come before the root text.
        pub preamble: String,
        /// The declarations that kept code can find, but of which only a stand-in is left.
        pub dropped: Vec<Dropped>,
        /// The identifiers that a mutable variable may have, whatever `define` does.
        pub variable_names: Vec<String>,
    }

    /// Whole declarations that a compile can blank when no wanted kernel needs them.
    #[derive(Clone, Debug, Default)]
    pub struct Chunk {
        /// Where they stand. These overlap no other chunk's, and cover no directive but a loop's
        /// `#pragma` or an `#include` inside a declaration. A chunk may have none.
        pub extents: Vec<Extent>,
        /// The chunks that this one refers to directly.
        pub needs: Vec<usize>,
    }

    /// A byte range of a [`File::text`].
    #[derive(Clone, Debug)]
    #[allow(missing_docs)]
    pub struct Extent {
        pub file: usize,
        pub range: Range<usize>,
    }

    /// A declaration that has a stand-in, any use of which is an error.
    #[derive(Clone, Debug)]
    pub struct Dropped {
        /// Its identifier, or `operator`.
        pub name: String,
        /// The `N` of the type `__cuda_inline::__dropped<N>` that the stand-in may have.
        pub number: u32,
        /// Where it starts.
        pub position: Position,
        /// Why it was dropped and what to do, as a clause.
        pub reason: String,
    }

    /// The macros of a text, by whether `define` can set them.
    #[derive(Clone, Debug, Default)]
    pub struct Macros {
        /// Those with a default that can be replaced: set by a flag, or under `#ifndef`.
        pub tunable: Vec<String>,
        /// Those that the text defines or undefines regardless, each where it does.
        pub fixed: Vec<Mention>,
        /// Those whose default a macro call had to be expanded with, each at that call.
        pub frozen: Vec<Mention>,
    }

    /// A name at a place.
    #[derive(Clone, Debug)]
    #[allow(missing_docs)]
    pub struct Mention {
        pub name: String,
        pub position: Position,
    }
}

impl File {
    /// The path and the number that the compiler gives line `at`.
    pub fn origin(&self, at: usize) -> (&str, usize) {
        match self.marks[..self.marks.partition_point(|mark| mark.at <= at)].last() {
            Some(mark) => (&mark.path, mark.line + (at - mark.at)),
            None => (&self.name, at),
        }
    }
}

impl Block {
    /// `path` as rustc would show it: from the workspace, if it is in that.
    pub fn shorten<'p>(&self, path: &'p str) -> &'p str {
        let mut marks = self.files.iter().flat_map(|file| &file.marks);
        let workspace = marks.find_map(|mark| mark.path.strip_suffix(&self.label));
        workspace
            .and_then(|it| path.strip_prefix(it))
            .unwrap_or(path)
    }

    /// `file:line`, for a message.
    pub fn place(&self, position: Position) -> String {
        let (path, line) = self.files[position.file].origin(position.line as usize);
        format!("{}:{line}", self.shorten(path))
    }

    /// The text of each file, with every chunk blanked that `plan` does not lead to.
    pub fn texts(&self, plan: &Plan) -> Vec<String> {
        let mut holes = vec![Vec::new(); self.files.len()];
        let chunks = iter::zip(&self.slicing.chunks, self.kept_chunks(plan));
        for Extent { file, range } in chunks.filter(|it| !it.1).flat_map(|it| &it.0.extents) {
            holes[*file].push(range.clone());
        }
        let text = |(file, holes): (&File, _)| {
            let marks = if plan.is_check { &[] } else { &file.marks[..] };
            mark_lines(&blank(&file.text, holes), marks)
        };
        iter::zip(&self.files, holes).map(text).collect()
    }

    fn kept_chunks(&self, plan: &Plan) -> Vec<bool> {
        let chunks = &self.slicing.chunks;
        let kernels = self.kernels_of(plan).map(|kernel| &kernel.needs);
        let variables = plan.variables.iter().map(|&it| &self.variables[it].needs);
        let is_wanted = |it: &Extent| {
            it.file == 0 && plan.keeps_root_from.is_some_and(|at| it.range.start >= at)
        };
        let mut pending = self.slicing.always_needed.clone();
        pending.extend(kernels.chain(variables).flat_map(|needs| &needs.chunks));
        pending.extend((0..chunks.len()).filter(|&it| chunks[it].extents.iter().any(is_wanted)));
        let mut is_kept = vec![false; chunks.len()];
        while let Some(chunk) = pending.pop() {
            if !std::mem::replace(&mut is_kept[chunk], true) {
                pending.extend(&chunks[chunk].needs);
            }
        }
        is_kept
    }
}

/// Empties the holes, leaving all other text on its line and in its column. A hole leaves no
/// trailing spaces, so an edit inside it changes nothing unless it moves a line.
fn blank(text: &str, mut holes: Vec<Range<usize>>) -> String {
    holes.sort_unstable_by_key(|hole| (hole.start, hole.end));
    let mut kept = String::with_capacity(text.len());
    let mut position = 0;
    for hole in holes {
        kept.push_str(&text[position..hole.start]);
        let removed = &text[hole.clone()];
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
        let text = "a b\ncc d\neee\nf";
        assert_eq!(blank(text, vec![9..12, 2..6]), "a \n   d\n\nf");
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
