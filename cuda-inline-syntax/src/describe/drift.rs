//! What could give an exported constant another value than the one that Rust has.
//!
//! The search starts from the text that was read to work the value out. It follows each macro there
//! to all its definitions, and each place to the conditions around it and to the `#include` that
//! led to its file. What it misses, the assertion in each compile still refuses.

use std::collections::HashSet;
use std::ops::Range;

use crate::preprocess::Findings;
use crate::source::{Directive, SourceFile, Sources};
use crate::symbol::{BySymbol, Symbol, Symbols, sym};
use crate::target::TargetMacro;
use crate::token::Offset;

const BY_TARGET: &str = "it depends on the GPU or the toolkit, and Rust has one value for all; \
    make it the same everywhere, or narrow the block with `#![arch]`";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lead {
    /// A word of an expression or a type.
    Used(Symbol),
    /// A word of a condition. The directive knows whether a target's macro matters there.
    Tested(Symbol),
    Place(Offset),
}

pub struct Drift<'a> {
    sources: &'a Sources,
    symbols: &'a Symbols,
    findings: &'a Findings,
    /// Each `#define` and `#undef` of a name, with its file.
    settings: BySymbol<Vec<(usize, usize)>>,
}

impl<'a> Drift<'a> {
    pub fn new(sources: &'a Sources, symbols: &'a Symbols, findings: &'a Findings) -> Self {
        let mut settings = BySymbol::<Vec<_>>::default();
        for (index, file) in sources.files.iter().enumerate() {
            for (at, directive) in file.directives.iter().enumerate() {
                if let (sym::DEFINE | sym::UNDEF, [name, ..]) =
                    (directive.name, directive.operands(&file.tokens))
                {
                    settings.entry(name.symbol).push((index, at));
                }
            }
        }
        Drift {
            sources,
            symbols,
            findings,
            settings,
        }
    }

    /// Refuses a value that was worked out from `words` and from the text in `extents`, if it could change.
    pub fn refuse(
        &self,
        words: impl Iterator<Item = Symbol>,
        extents: impl Iterator<Item = Range<Offset>>,
    ) -> Result<(), String> {
        let mut pending = Vec::from_iter(words.map(Lead::Used));
        for extent in HashSet::<_>::from_iter(extents) {
            let file = &self.sources.files[self.sources.file_at(extent.start)];
            let written = file.tokens_in(&extent).iter();
            pending.extend(written.map(|it| Lead::Used(it.symbol)));
            let branches = file
                .directives_in(&extent)
                .iter()
                .filter(|it| it.opens_branch());
            let places = branches.map(|it| it.extent.end).chain([extent.start]);
            pending.extend(places.map(Lead::Place));
        }
        let (mut seen, mut reasons) = (HashSet::new(), Vec::new());
        while let Some(lead) = pending.pop() {
            if seen.insert(lead) {
                reasons.extend(self.follow(lead, &mut pending).err());
            }
        }
        // The order of the search is not fixed, and the message must be.
        reasons.into_iter().min().map_or(Ok(()), Err)
    }

    /// Refuses a macro that has had one value for a part of the text, and another for the rest.
    pub fn refuse_redefined(&self, name: Symbol) -> Result<(), String> {
        let bodies = self.settings.all(name).iter().filter_map(|&(file, at)| {
            let file = &self.sources.files[file];
            let directive = &file.directives[at];
            let body = directive.operands(&file.tokens).iter().map(|it| it.symbol);
            (directive.is_obeyed_first && directive.name == sym::DEFINE)
                .then(|| Vec::from_iter(body))
        });
        match HashSet::<_>::from_iter(bodies).len() > 1 {
            true => Err("it is defined more than once, so kernels may see different values; give each its own name".into()),
            false => Ok(()),
        }
    }

    fn follow(&self, lead: Lead, pending: &mut Vec<Lead>) -> Result<(), String> {
        let (name, kind): (_, fn(_) -> _) = match lead {
            Lead::Place(at) => return self.follow_place(at, pending),
            Lead::Used(name) => (name, Lead::Used),
            Lead::Tested(name) => (name, Lead::Tested),
        };
        let text = self.symbols.text(name);
        if self.findings.tunable.contains(&name) && !self.findings.fixed.contains_key(&name) {
            return Err(format!(
                "`define` can change `{text}`, and Rust's copy would not follow; give `{text}` a plain \
                 `#define`, or keep the value in Rust and pass it to `define`"
            ));
        }
        if lead == Lead::Used(name) && TargetMacro::named(text).is_some() {
            return Err(BY_TARGET.into());
        }
        for &(file, directive) in self.settings.all(name) {
            let file = &self.sources.files[file];
            let directive = &file.directives[directive];
            let body = directive.operands(&file.tokens).iter();
            pending.extend(body.map(|it| kind(it.symbol)));
            pending.push(Lead::Place(directive.extent.start));
        }
        Ok(())
    }

    fn follow_place(&self, at: Offset, pending: &mut Vec<Lead>) -> Result<(), String> {
        let file = &self.sources.files[self.sources.file_at(at)];
        pending.extend(file.included_at.map(Lead::Place));
        for branch in deciding(file, at) {
            let directive = &file.directives[branch];
            if directive.splits_targets || directive.is_guessed {
                return Err(BY_TARGET.into());
            }
            if !defines_what_it_tests(file, branch) {
                let tested = directive.operands(&file.tokens).iter();
                pending.extend(tested.map(|it| Lead::Tested(it.symbol)));
            }
        }
        Ok(())
    }
}

/// The branches that hold `at`, and the earlier ones of their conditionals.
fn deciding(file: &SourceFile, at: Offset) -> Vec<usize> {
    let mut open: Vec<Vec<usize>> = Vec::new();
    let earlier = file.directives.iter().take_while(|it| it.extent.start < at);
    for (index, directive) in earlier.enumerate() {
        match directive.name {
            sym::IF | sym::IFDEF | sym::IFNDEF => open.push(vec![index]),
            sym::ENDIF => drop(open.pop()),
            _ if directive.opens_branch() => {
                open.last_mut().into_iter().for_each(|it| it.push(index))
            }
            _ => {}
        }
    }
    open.concat()
}

/// Whether it is an include guard or a default's test. The first counts for nothing, and the second
/// is found through its macro.
fn defines_what_it_tests(file: &SourceFile, branch: usize) -> bool {
    let first = |it: &Directive| Some((it.name, it.operands(&file.tokens).first()?.symbol));
    let [test, next] = [branch, branch + 1].map(|it| first(file.directives.get(it)?));
    matches!((test, next), (Some((sym::IFNDEF, tested)), Some((sym::DEFINE, defined))) if tested == defined)
}
