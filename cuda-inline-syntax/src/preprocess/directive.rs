//! Obeying directives.

use std::rc::Rc;

use super::definition::Macro;
use super::expand::MacroState;
use super::{Preprocessor, Refusal};
use crate::limits::MAX_INCLUDE_DEPTH;
use crate::source::{Directive, Header, header_name};
use crate::symbol::{Symbol, sym};
use crate::token::{Kind, Token, print_as_written};
use crate::value::Outcome;

const MALFORMED_INCLUDE: &str = "`#include` takes \"a file\" or <a header>";
const SHIFTING_INCLUDE: &str =
    "this `#include` names different files at different times; write one for each, under `#if`";

impl Preprocessor<'_> {
    /// Obeys the directive that the innermost file has come to.
    pub(super) fn directive(&mut self) {
        // A directive takes about as long as this many tokens.
        const COST: usize = 32;
        let top = self.cursors.len() - 1;
        let cursor = &mut self.cursors[top];
        let file = cursor.file;
        let index = cursor.directive;
        let tokens = cursor.tokens.clone();
        let directive = &mut self.sources.files[file].directives[index];
        directive.is_obeyed_first |= self.findings.readings == 1;
        let name = directive.name;
        let operands = directive.operands(&tokens);
        let opens_branch = directive.opens_branch();
        (cursor.at, cursor.directive) = (directive.tokens.end, index + 1);
        self.site = directive.extent.start;
        self.spend(operands.len() + COST);
        match name {
            _ if opens_branch => self.branch(top, index, operands),
            sym::ENDIF => drop(self.cursors[top].conditionals.pop()),
            sym::DEFINE if self.refuse_imported(operands.iter().take(1)) => {}
            sym::DEFINE => match self.define(operands) {
                Ok(name) => self.note_definition(name, operands.len() > 1),
                Err(why) => self.sources.report(self.site, why),
            },
            sym::UNDEF => {
                if let Some(name) = operands.first() {
                    self.set(name.symbol, None);
                    self.findings.fixed.entry(name.symbol).or_insert(self.site);
                }
            }
            sym::INCLUDE => self.include(file, index, operands),
            sym::ERROR if self.refusal.is_none() => {
                let text = print_as_written(operands, &self.sources.symbols);
                self.refusal = Some(Refusal {
                    at: self.site,
                    message: format!("#error {text}"),
                    forks: self.forks.len(),
                });
            }
            sym::PRAGMA => self.pragma(file, operands),
            _ => {}
        }
    }

    /// Enters the branch that directive number `index` opens, or goes to its end.
    fn branch(&mut self, top: usize, index: usize, operands: &[Token]) {
        let cursor = &mut self.cursors[top];
        let Directive {
            name,
            has_effects,
            branch_end,
            ..
        } = self.sources.files[cursor.file].directives[index];
        if matches!(name, sym::IF | sym::IFDEF | sym::IFNDEF) {
            cursor.conditionals.push((index, false));
        }
        let last = cursor.conditionals.len() - 1;
        let forks = self.forks.len();
        let is_open = !cursor.conditionals[last].1;
        let is_taken =
            is_open && self.with_library_macros(|this| this.holds(name, operands, has_effects));
        let is_settled = is_open && name != sym::ELSE && self.is_settled(operands, forks);
        let is_guessed = is_open && operands.iter().any(|&it| self.may_be_runtime_macro(it));
        let splits_targets = self.forks[forks..].iter().any(|it| it.splits(self.served));
        let cursor = &mut self.cursors[top];
        let directives = &mut self.sources.files[cursor.file].directives;
        directives[index].splits_targets |= splits_targets;
        directives[index].is_guessed |= is_guessed;
        if directives[index].is_guessed && is_open {
            guess_the_rest(directives, index);
        }
        cursor.conditionals[last].1 |= is_taken;
        directives[index].was_taken |= is_taken;
        if is_settled && !directives[index].is_guessed {
            rule_out(directives, index, is_taken);
        }
        if !is_taken {
            let next = directives.get(branch_end);
            cursor.at = next.map_or(cursor.tokens.len(), |next| next.tokens.start);
            cursor.directive = branch_end;
        }
    }

    /// Defines the macro that `tokens` describe, and gives its name.
    pub(super) fn define(&mut self, tokens: &[Token]) -> Outcome<Symbol> {
        match tokens {
            [name, rest @ ..] if name.kind == Kind::Word && name.symbol != sym::DEFINED => {
                // Such a macro marks device code under nvcc, and may be empty under NVRTC, which
                // needs no mark. The parser still needs to see the mark.
                let lost_mark = self.findings.device_marks.has(name.symbol)
                    && rest.iter().all(|token| {
                        matches!(token.symbol, sym::INLINE | sym::STATIC | sym::CONSTEXPR)
                    });
                let mark = [Token::new(Kind::Word, sym::DEVICE)];
                let definition = if lost_mark {
                    Macro::parse(&[&mark, rest].concat())
                } else {
                    Macro::parse(rest)
                };
                self.set(name.symbol, Some(Rc::new(definition?)));
                Ok(name.symbol)
            }
            _ => Err("a macro's definition must start with its name".into()),
        }
    }

    pub(super) fn set(&mut self, name: Symbol, definition: Option<Rc<Macro>>) {
        self.library_macros.retain(|it| it.0 != name);
        *self.states.entry(name) = if definition.is_some() {
            MacroState::Defined
        } else {
            MacroState::Undefined
        };
        *self.macros.entry(name) = definition;
    }

    /// Records whether a `-D` flag would win over the definition just made.
    fn note_definition(&mut self, name: Symbol, has_value: bool) {
        let Some(cursor) = self.cursors.last() else {
            return;
        };
        let directives = &self.sources.files[cursor.file].directives;
        let mut open = cursor.conditionals.iter().rev().take(8).map(|open| open.0);
        let test = open.find(|&index| {
            let operands = directives[index].operands(&cursor.tokens);
            let has = |symbol| operands.iter().any(|token| token.symbol == symbol);
            (directives[index].name != sym::IF || has(sym::DEFINED)) && has(name)
        });
        let Some(test) = test else {
            self.findings.fixed.entry(name).or_insert(self.site);
            return;
        };
        let end = directives[test].branch_end;
        let guards_file = directives[test].tokens.start == 0
            && directives.get(end).is_some_and(|end| {
                end.tokens.end == cursor.tokens.len() && end.tokens.start > cursor.at
            });
        if has_value && !guards_file {
            self.note_tunable(name);
        }
    }

    pub(super) fn note_tunable(&mut self, name: Symbol) {
        self.findings.tunable.insert(name);
        if let Some(Some(definition)) = self.macros.get(name)
            && let [default] = definition.body[..]
        {
            self.findings.tunable_words.insert((name, default.symbol));
            *self.is_tunable_default.entry(default.symbol) = true;
        }
    }

    fn include(&mut self, file: usize, index: usize, operands: &[Token]) {
        let header = match operands.first().is_none_or(|it| it.kind == Kind::Word) {
            true => match self.compute_include(file, index, operands) {
                Ok(header) => Some(header),
                Err(why) => return self.sources.report(self.site, why.into()),
            },
            false => self.sources.files[file].directives[index].header.clone(),
        };
        match header {
            Some(Header::Local(file)) if self.included_once.contains(&file) => {}
            Some(Header::Local(_)) if self.cursors.len() > MAX_INCLUDE_DEPTH => self.stop(format!(
                "includes nest more than {MAX_INCLUDE_DEPTH} deep; \
                 if files include each other, give them `#pragma once`"
            )),
            Some(Header::Local(file)) => {
                (self.sources.files[file].included_at).get_or_insert(self.site);
                self.enter(file);
            }
            Some(Header::Device(name)) => {
                self.supply_from(&name);
                self.device_headers.insert(name);
            }
            Some(Header::Host(written)) => self.leave_out(written),
            Some(Header::Unusable(why)) => self.sources.report(self.site, why),
            None => self.sources.report(self.site, MALFORMED_INCLUDE.into()),
        }
    }

    /// Finds the header of an `#include` whose operand is a macro.
    fn compute_include(
        &mut self,
        file: usize,
        index: usize,
        operands: &[Token],
    ) -> Result<Header, &'static str> {
        let text = print_as_written(&self.expand_alone(operands), &self.sources.symbols);
        let loaded = self.sources.files.len();
        let header = self
            .sources
            .find(self.site, header_name(&text).ok_or(MALFORMED_INCLUDE)?);
        self.sources.load_includes();
        self.findings.note_settings(&self.sources.files[loaded..]);
        let earlier = self.computed_includes.iter().find(|it| it.0 == self.site);
        match earlier.map(|it| it.1 == header) {
            Some(true) => {}
            Some(false) => return Err(SHIFTING_INCLUDE),
            None => self.computed_includes.push((self.site, header.clone())),
        }
        let known = &mut self.sources.files[file].directives[index].header;
        known.get_or_insert(header.clone());
        Ok(header)
    }

    fn leave_out(&mut self, written: String) {
        let name = written.trim_matches(['<', '>', '"']);
        self.supply_from(name);
        self.host_headers.push(name.to_owned());
        if !self.findings.skipped_includes.contains(&written) {
            self.findings.skipped_includes.push(written);
        }
    }

    /// The macro that `push_macro("name")` is about, unless nothing else mentions it.
    fn pragma_operand(&self, operands: &[Token]) -> Option<Symbol> {
        let symbols = &self.sources.symbols;
        symbols.find(symbols.text(operands.get(2)?.symbol).trim_matches('"'))
    }

    fn pragma(&mut self, file: usize, operands: &[Token]) {
        let word = operands.first().map_or(sym::END, |word| word.symbol);
        match (
            self.sources.symbols.text(word),
            self.pragma_operand(operands),
        ) {
            ("once", _) => drop(self.included_once.insert(file)),
            ("push_macro", Some(name)) => self.push_macro(name),
            ("pop_macro", Some(name)) => self.pop_macro(name),
            ("pack", _) => {
                let text = print_as_written(&self.expand_alone(operands), &self.sources.symbols);
                self.pack_pragmas.push((self.emitted, text));
            }
            _ => {}
        }
    }
}

/// Marks the branches after the one at `index`, which a wrong guess would lead to.
fn guess_the_rest(directives: &mut [Directive], index: usize) {
    let mut later = directives[index].branch_end;
    while let Some(branch) = directives
        .get_mut(later)
        .filter(|it| it.opens_branch() && !it.is_guessed)
    {
        branch.is_guessed = true;
        later = branch.branch_end;
    }
}

/// Marks what no compile can enter, given that the condition at `index` always `holds`, or never.
fn rule_out(directives: &mut [Directive], index: usize, holds: bool) {
    directives[index].is_ruled_out |= !holds;
    let mut later = directives[index].branch_end;
    while let Some(branch) = directives
        .get_mut(later)
        .filter(|it| holds && it.opens_branch())
    {
        branch.is_ruled_out = true;
        later = branch.branch_end;
    }
}
