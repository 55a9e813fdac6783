//! A request's own texts, with their includes and their macros found.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use cuda_inline_model::{MacroFlag, headers};

use super::names::{Library, PASTED};
use crate::Request;
use crate::diagnostic::PRELUDE;
use crate::dialect::{Adapted, Text, is_word};
use crate::flags::Flags;

pub(super) struct Unit<'a> {
    /// The source, and then the request's headers.
    pub files: Vec<Text<'a>>,
    /// The first token of the source after our own prelude.
    pub user_start: usize,
    pub flags: &'a [MacroFlag],
    /// The name expressions.
    pub names: &'a [String],
    adapted: &'a Adapted,
    /// The tokens of all the definitions of each macro.
    bodies: HashMap<&'a str, Vec<&'a str>>,
}

/// What an `#include` leads to.
#[derive(Clone, Copy)]
pub(super) enum Included<'a> {
    /// One of [`Unit::files`].
    File(usize),
    /// A header of ours.
    StandIn,
    Toolkit(&'a str),
    Library(Library, &'a str),
    /// A text that we cannot see.
    Unknown,
}

impl<'a> Unit<'a> {
    /// `None` if it plainly includes no large library.
    pub fn new(request: &'a Request, adapted: &'a Adapted, flags: &'a Flags) -> Option<Unit<'a>> {
        let headers = adapted.headers[..request.headers.len()].iter();
        let texts = [&adapted.source]
            .into_iter()
            .chain(headers.map(|it| &it.text));
        if !texts.clone().any(|it| may_include_library(it)) {
            return None;
        }
        let files: Vec<_> = texts.map(|it| Text::new(it)).collect();
        let flags = &flags.dialect.macro_flags[..];
        Some(Unit {
            user_start: user_start(&files[0]),
            bodies: bodies(&files, flags),
            files,
            flags,
            names: &request.names,
            adapted,
        })
    }

    /// What `directive` includes, if it is an `#include`.
    pub fn included(&self, file: &Text<'a>, directive: &Range<usize>) -> Option<Included<'a>> {
        if !file.directive_name(directive.start).starts_with("include") {
            return None;
        }
        let Some(name) = header_name(file, directive) else {
            return Some(Included::Unknown);
        };
        let library = Library::of_header(name);
        let in_memory = self.adapted.headers.iter().position(|it| it.name == name);
        Some(match (in_memory, library) {
            (Some(at), _) if at + 1 < self.files.len() => Included::File(at + 1),
            (_, Some(library)) if headers::is_device_header(name) => {
                Included::Library(library, name)
            }
            // These hold a macro's earlier definition.
            (Some(_), _) if name.starts_with('/') => Included::Unknown,
            (Some(_), _) => Included::StandIn,
            _ if headers::is_device_header(name) => Included::Toolkit(name),
            _ => Included::Unknown,
        })
    }

    pub fn is_in_memory(&self, header: &str) -> bool {
        self.adapted.headers.iter().any(|it| it.name == header)
    }

    /// Whether the request has a header of its own in one of the toolkit's folders.
    pub fn replaces_part_of(&self, folder: &str) -> bool {
        let own = &self.adapted.headers[..self.files.len() - 1];
        own.iter().any(|it| it.name.starts_with(folder))
    }

    /// The tokens of each `namespace cg = cooperative_groups;` whose new name nothing else has.
    pub fn idle_aliases(&self, file: &Text<'a>) -> Vec<Range<usize>> {
        let is_alias = |&(at, word): &(usize, &str)| {
            word == "namespace"
                && file.directive(at).is_none()
                && (file.after(at, 2), file.after(at, 4)) == ("=", ";")
        };
        let is_idle = |at: &usize| {
            let name = file.at(at + 1);
            let mentions = self
                .files
                .iter()
                .flat_map(Text::words)
                .filter(|it| it.1 == name);
            mentions.count() == 1
                && !self.bodies.values().flatten().any(|it| *it == name)
                && !self.names.iter().any(|it| it.contains(name))
        };
        let starts = file.words().filter(is_alias).map(|it| it.0).filter(is_idle);
        starts.map(|at| at..at + 5).collect()
    }

    pub fn defines(&self, name: &str) -> bool {
        self.bodies.contains_key(name)
    }

    /// These words, and all that they may expand to.
    pub fn expand(&self, words: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let mut pending = Vec::from_iter(words);
        let mut found = HashSet::new();
        while let Some(word) = pending.pop() {
            if !found.insert(word) {
                continue;
            }
            // Pasting can spell any macro's name.
            match word {
                PASTED => pending.extend(self.bodies.keys()),
                _ => pending.extend(self.bodies.get(word).into_iter().flatten()),
            }
        }
        found.retain(|it| is_word(it) || *it == PASTED);
        found
    }
}

fn may_include_library(text: &str) -> bool {
    let mut operands = text.match_indices("include").map(|(at, _)| &text[at + 7..]);
    operands.any(|operand| {
        let name = operand.trim_start().trim_start_matches(['<', '"']);
        let name = name.split(['>', '"', '\n']).next();
        name.and_then(Library::of_header).is_some()
    })
}

fn header_name<'a>(file: &Text<'a>, directive: &Range<usize>) -> Option<&'a str> {
    let operand = file.tokens.get(directive.start + 2..directive.end)?;
    let spelled = &file.source[operand.first()?.bytes.start..operand.last()?.bytes.end];
    let between = |open, close| spelled.strip_prefix(open)?.strip_suffix(close);
    between('<', '>').or(between('"', '"'))
}

/// A block's and a program's source begin with a prelude of ours, which a `#line` ends.
fn user_start(source: &Text) -> usize {
    let is_prelude = |at: usize| source.at(at + 3).trim_matches('"') == PRELUDE;
    if !is_prelude(0) && source.at(2) != "__CUDA_INLINE_PROBES" {
        return 0;
    }
    let mut starts = source.directives().map(|it| it.start);
    let end = starts.find(|&at| source.directive_name(at) == "line" && !is_prelude(at));
    end.unwrap_or(0)
}

fn bodies<'a>(files: &[Text<'a>], flags: &'a [MacroFlag]) -> HashMap<&'a str, Vec<&'a str>> {
    let mut bodies: HashMap<_, Vec<_>> = HashMap::new();
    for file in files {
        for directive in file.directives() {
            if file.directive_name(directive.start) == "define" {
                let body = (directive.start + 3..directive.end).map(|at| file.at(at));
                bodies
                    .entry(file.at(directive.start + 2))
                    .or_default()
                    .extend(body);
            }
        }
    }
    for flag in flags {
        if let MacroFlag::Define(definition) = flag {
            let text = Text::new(definition);
            let body = (1..text.tokens.len()).map(|at| text.at(at));
            bodies.entry(flag.name()).or_default().extend(body);
        }
    }
    bodies
}

/// The words that a directive looks up among the macros in order to decide something.
pub(super) fn tested<'a>(file: &Text<'a>, directive: &Range<usize>) -> Vec<&'a str> {
    match file.directive_name(directive.start) {
        name if name.starts_with("if") || name.starts_with("elif") => {
            Vec::from_iter((directive.start + 2..directive.end).map(|at| file.at(at)))
        }
        _ => Vec::new(),
    }
}
