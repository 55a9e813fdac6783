//! The texts of a block, each loaded and lexed once.

mod decode;
mod directive;
mod doc;
mod include;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

pub use directive::Directive;
pub use include::{Header, header_name};

use crate::lex::lex;
use crate::limits::MAX_FILE_BYTES;
use crate::symbol::{Symbols, sym};
use crate::token::{Offset, Token};
use crate::{Error, Input, Position};

#[derive(Debug)]
pub struct SourceFile {
    pub path: Option<PathBuf>,
    pub text: String,
    /// The offset of its first byte.
    pub base: Offset,
    pub tokens: Rc<[Token]>,
    pub directives: Vec<Directive>,
    /// Where `__has_include` is called, and what it gives.
    pub answers: Vec<(Range<Offset>, bool)>,
    /// What is wrong with it, to be reported if some reading enters it.
    pub faults: Vec<(Offset, String)>,
    /// The `#include` through which it was first entered.
    pub included_at: Option<Offset>,
    line_starts: Vec<Offset>,
}

impl SourceFile {
    pub fn end(&self) -> Offset {
        self.base + self.text.len() as Offset
    }

    /// A range as indexes into its text.
    pub fn local(&self, range: &Range<Offset>) -> Range<usize> {
        (range.start - self.base) as usize..(range.end - self.base) as usize
    }

    pub fn text_at(&self, range: Range<Offset>) -> &str {
        self.text.get(self.local(&range)).unwrap_or_default()
    }

    /// The line that holds an offset, from 0.
    pub fn line_of(&self, offset: Offset) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The tokens written in `range`, in any branch.
    pub fn tokens_in(&self, range: &Range<Offset>) -> &[Token] {
        let first = self.tokens.partition_point(|it| it.start < range.start);
        let rest = &self.tokens[first..];
        &rest[..rest.partition_point(|token| token.start < range.end)]
    }

    /// The runs of tokens written in `range`, less the branches that are never compiled.
    pub fn live_tokens_in(&self, range: &Range<Offset>) -> Vec<&[Token]> {
        let mut runs = Vec::new();
        let mut start = range.start;
        for branch in self.directives_in(range).iter().filter(|it| it.is_dead()) {
            if branch.extent.start >= start {
                runs.push(self.tokens_in(&(start..branch.extent.start)));
                start = self.end_of(branch);
            }
        }
        runs.push(self.tokens_in(&(start..range.end)));
        runs
    }

    /// Where the branch that a directive opens ends.
    fn end_of(&self, branch: &Directive) -> Offset {
        let end = self.directives.get(branch.branch_end);
        end.map_or(self.end(), |it| it.extent.start)
    }

    /// The directives outside the branches that are never compiled.
    pub fn live_directives(&self) -> impl Iterator<Item = &Directive> {
        let mut dead_until = 0;
        self.directives.iter().filter(move |directive| {
            if directive.is_dead() {
                dead_until = dead_until.max(self.end_of(directive));
            }
            directive.extent.start >= dead_until
        })
    }

    pub fn directives_in(&self, range: &Range<Offset>) -> &[Directive] {
        let all = &self.directives;
        let rest = &all[all.partition_point(|it| it.extent.start < range.start)..];
        &rest[..rest.partition_point(|directive| directive.extent.start < range.end)]
    }
}

#[derive(Debug, Default)]
pub struct Sources {
    pub files: Vec<SourceFile>,
    pub symbols: Symbols,
    /// Every path at which a header has been looked for.
    pub tried_paths: BTreeSet<PathBuf>,
    /// [`Input::is_linked`]
    pub is_linked: bool,
    errors: Vec<(Offset, String)>,
    root_dirs: Vec<PathBuf>,
    borrowed_dirs: Vec<(Range<usize>, Vec<PathBuf>)>,
    include_dirs: Vec<PathBuf>,
    abi: cuda_inline_model::Abi,
    by_identity: HashMap<PathBuf, usize>,
    /// How many of `files` have had their includes resolved.
    scanned: usize,
}

impl Sources {
    pub fn new(input: &Input) -> Sources {
        let include_dirs = input
            .include_dirs
            .iter()
            .filter(|folder| !include::is_toolkit_folder(folder))
            .cloned()
            .collect();
        let mut sources = Sources {
            root_dirs: input.root_dirs.clone(),
            borrowed_dirs: input.borrowed_dirs.clone(),
            include_dirs,
            abi: input.dialect.abi,
            is_linked: input.is_linked,
            ..Sources::default()
        };
        if input.text.len() > MAX_FILE_BYTES {
            sources.add(None, "");
            let most = MAX_FILE_BYTES >> 20;
            let message = format!("the text is over the limit of {most} MiB; split it");
            sources.report(0, message);
        } else {
            sources.add(None, &input.text);
        }
        sources.load_includes();
        sources
    }

    /// The name and the rest of every `#define`, in whichever branch it stands.
    pub fn definitions(&self) -> impl Iterator<Item = &[Token]> {
        self.files.iter().flat_map(|file| {
            let defines = file.directives.iter().filter(|it| it.name == sym::DEFINE);
            defines.map(|directive| directive.operands(&file.tokens))
        })
    }

    /// For each file, whether some compile can include it. `named` are those that a macro names.
    pub fn reachable(&self, named: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_reached = vec![false; self.files.len()];
        let mut pending = Vec::from_iter(named.chain([0]));
        while let Some(file) = pending.pop() {
            if !std::mem::replace(&mut is_reached[file], true) {
                let headers = self.files[file].live_directives();
                pending.extend(headers.filter_map(|it| it.header.as_ref()?.local()));
            }
        }
        is_reached
    }

    fn add(&mut self, path: Option<PathBuf>, text: &str) {
        let text = decode::normalize(text);
        let base = self.next_base();
        let lexed = lex(&text, base, &mut self.symbols);
        let mut faults = Vec::from_iter(lexed.fault.map(|(at, why)| (at, why.into())));
        if let Some(at) = text.find('\0') {
            let why = "a NUL byte cannot be compiled; remove it, or save the file as UTF-8";
            faults.push((base + at as Offset, why.into()));
        }
        let directives = directive::link(&lexed.tokens, &lexed.directives, &mut faults);
        // The later faults are nearly always the first one's doing.
        faults.truncate(1);
        let ends = text.match_indices('\n').map(|it| base + it.0 as Offset + 1);
        let line_starts = [base].into_iter().chain(ends).collect();
        self.files.push(SourceFile {
            path,
            text,
            base,
            tokens: lexed.tokens.into(),
            directives,
            answers: Vec::new(),
            faults,
            included_at: None,
            line_starts,
        });
    }

    fn next_base(&self) -> Offset {
        self.files.last().map_or(0, |last| last.end() + 1)
    }

    pub fn file_at(&self, offset: Offset) -> usize {
        self.files.partition_point(|file| file.base <= offset) - 1
    }

    pub fn position(&self, offset: Offset) -> Position {
        let file = self.file_at(offset);
        let starts = &self.files[file].line_starts;
        let line = starts.partition_point(|&start| start <= offset);
        Position {
            file,
            line: line as u32,
            column: offset - starts[line - 1],
        }
    }

    pub fn report(&mut self, at: Offset, message: String) {
        self.errors.push((at, message));
    }

    /// What has been reported, in order, and each thing once however many readings met it.
    pub fn errors(&mut self) -> Vec<Error> {
        self.errors.sort();
        self.errors.dedup();
        self.errors
            .iter()
            .map(|(at, message)| Error {
                position: self.position(*at),
                message: message.clone(),
            })
            .collect()
    }
}
