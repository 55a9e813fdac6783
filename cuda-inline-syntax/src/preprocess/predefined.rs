//! The macros that the text does not define: nvcc's, the flags' and the headers'.
//!
//! Those of the standard headers are expanded in conditions only. Elsewhere the name stays, so that
//! it is known which header the code needs, and so that code written for NVRTC can declare it.

use std::rc::Rc;

use cuda_inline_model::macros::{self as model, library};
use cuda_inline_model::toolkits::{VersionMacro, version_header};
use cuda_inline_model::{MacroFlag, headers};

use super::Preprocessor;
use super::definition::Macro;
use super::doubt::UnknownMacro;
use super::expand::MacroState;
use crate::lex::lex;
use crate::symbol::{Symbol, sym};
use crate::target::TargetMacro;
use crate::token::Token;

/// A macro as `#pragma push_macro` found it.
pub(super) enum Saved {
    Own(Option<Rc<Macro>>),
    Library(Rc<Macro>),
}

/// The left-out headers that may define one macro.
#[derive(Debug, Default)]
pub(super) struct Definers {
    headers: Vec<String>,
    /// How many of all those that are left out have been looked at.
    asked: usize,
}

impl Preprocessor<'_> {
    pub(super) fn predefine(&mut self) {
        *self.states.entry(sym::LINE) = MacroState::Defined;
        *self.states.entry(sym::COUNTER) = MacroState::Defined;
        let dialect = self.dialect;
        self.define_from(&format!("__cplusplus {}L", dialect.standard().date()));
        for text in model::BUILT_IN {
            self.define_from(text);
        }
        // The flags come last, but their values may be all that mentions one of the others.
        let flagged = dialect.macro_flags.iter().filter_map(MacroFlag::definition);
        flagged.for_each(|it| drop(lex(&it.text, 0, &mut self.sources.symbols)));
        dialect.predefined().iter().for_each(|it| self.supply(it));
        dialect.macro_flags.iter().for_each(|flag| self.obey(flag));
    }

    fn obey(&mut self, flag: &MacroFlag) {
        if let Some(definition) = flag.definition() {
            if let Some(name) = self.define_from(&definition.text) {
                self.note_tunable(name);
            }
        } else if let Some(name) = self.sources.symbols.find(flag.name()) {
            self.set(name, None);
            self.findings.tunable.remove(&name);
        }
    }

    fn define_from(&mut self, text: &str) -> Option<Symbol> {
        let tokens = lex(text, 0, &mut self.sources.symbols).tokens;
        let malformed = |why| format!("the flag `-D{text}` is malformed: {why}");
        let defined = self.define(&tokens);
        defined
            .map_err(|why| self.sources.report(0, malformed(why)))
            .ok()
    }

    /// Defines one of nvcc's macros, if the text mentions it.
    fn supply(&mut self, definition: &model::Macro) {
        let Some(name) = self.sources.symbols.find(definition.name()) else {
            return;
        };
        if definition.is_reserved() {
            self.define_from(&definition.text);
        } else {
            let tokens = lex(&definition.text, 0, &mut self.sources.symbols).tokens;
            self.set(name, None);
            let parsed = Macro::parse(&tokens[1..]).ok();
            self.library_macros
                .extend(parsed.map(|it| (name, Rc::new(it))));
        }
    }

    /// Defines the standard macros that come with a header that is not the user's.
    pub(super) fn supply_from(&mut self, header: &str) {
        for standard in ["errno.h", "float.h", "inttypes.h", "stdint.h"] {
            if !headers::brings(header, standard) {
                continue;
            }
            for definition in library::of_header(standard, self.dialect.abi) {
                let is_mentioned = self.sources.symbols.find(definition.name()).is_some();
                if is_mentioned && headers::c_stem(header) != headers::c_stem(standard) {
                    self.findings.implied_headers.insert(standard);
                }
                self.supply(&definition);
            }
        }
    }

    /// Does `work` with the standard headers' macros defined.
    pub(super) fn with_library_macros<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let library = std::mem::take(&mut self.library_macros);
        for (name, definition) in &library {
            self.set(*name, Some(definition.clone()));
        }
        let result = work(self);
        library.iter().for_each(|(name, _)| self.set(*name, None));
        self.library_macros = library;
        result
    }

    /// The macro of this name that the target decides, if it is defined by now.
    pub(super) fn target_macro(&self, name: &str) -> Option<TargetMacro> {
        let found = TargetMacro::named(name)?;
        let is_library = matches!(
            found,
            TargetMacro::Version(VersionMacro::Cub(_) | VersionMacro::Cccl(_))
        );
        let mut included = self.device_headers.iter().chain(&self.host_headers);
        (!is_library || included.any(|it| version_header(it, name).is_some())).then_some(found)
    }

    /// The header that gives a library's version, if what the text included for that is left out.
    pub(super) fn lost_version_header(&self, name: &str) -> Option<&'static str> {
        let find = |header: &String| version_header(header, name);
        let is_there = self.device_headers.iter().any(|it| find(it).is_some());
        self.host_headers
            .iter()
            .find_map(find)
            .filter(|_| !is_there)
    }

    /// Notes each of `names` that is not defined here, but may be under nvcc.
    pub(super) fn note_doubts(&mut self, names: impl Iterator<Item = Token>) {
        for name in names.filter(|it| it.is_name()) {
            let text = self.sources.symbols.text(name.symbol);
            let is_known = matches!(self.macros.get(name.symbol), Some(Some(_)))
                || self.findings.fixed.contains_key(&name.symbol)
                || self.dialect.decides(text)
                || self.target_macro(text).is_some();
            if !is_known && let Some(cause) = self.unseen_definition(name.symbol) {
                self.findings.doubts.insert(UnknownMacro {
                    at: self.site,
                    name: self.sources.symbols.text(name.symbol).to_owned(),
                    cause,
                });
            }
        }
    }

    /// What may define a macro without our seeing it, as a clause.
    fn unseen_definition(&mut self, symbol: Symbol) -> Option<String> {
        let name = self.sources.symbols.text(symbol);
        let (all, definers) = (
            &self.findings.skipped_includes,
            self.findings.definers.entry(symbol),
        );
        // Each header is asked once about each name, however many conditions and readings test it.
        for header in &all[definers.asked..] {
            let header = header.trim_matches(['<', '>', '"']);
            definers
                .headers
                .extend(headers::may_define(header, name).then(|| header.to_owned()));
        }
        definers.asked = all.len();
        let mut left_out = self.host_headers.iter();
        if let Some(header) = left_out.find(|it| definers.headers.contains(it)) {
            return Some(format!(
                "<{header}> may define, and that header is left out as host code"
            ));
        }
        let flag = self.dialect.flag_that_may_define(name)?;
        Some(format!("the host compiler's `{flag}` may define"))
    }

    /// Obeys `#pragma push_macro("name")`.
    pub(super) fn push_macro(&mut self, name: Symbol) {
        let library = self.library_macros.iter().find(|it| it.0 == name);
        let saved = match library {
            Some((_, definition)) => Saved::Library(definition.clone()),
            None => Saved::Own(self.macros.get(name).cloned().flatten()),
        };
        self.pushed.entry(name).or_default().push(saved);
    }

    /// Obeys `#pragma pop_macro("name")`.
    pub(super) fn pop_macro(&mut self, name: Symbol) {
        match self.pushed.get_mut(&name).and_then(Vec::pop) {
            Some(Saved::Own(definition)) => self.set(name, definition),
            Some(Saved::Library(definition)) => {
                self.set(name, None);
                self.library_macros.push((name, definition));
            }
            None => {}
        }
    }
}
