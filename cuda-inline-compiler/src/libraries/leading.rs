//! The toolkit's headers with which a text begins.
//!
//! An include can be read ahead of everything if nothing before it could change it or be changed by
//! it. So the search ends at the first declaration, at a macro that the headers might heed, and at
//! an include that depends on a condition.

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};

use cuda_inline_model::MacroFlag;

use super::names::{self, Library};
use super::unit::{self, Included, Unit};
use crate::dialect::Text;

const DEEPEST_INCLUDE: usize = 64;

pub(super) struct Leading<'a> {
    /// In their order.
    pub headers: Vec<&'a str>,
}

impl<'a> Leading<'a> {
    pub fn of(unit: &Unit<'a>) -> Leading<'a> {
        let deferred = unit.flags.iter().filter(|it| is_inert_flag(it));
        let mut search = Search {
            passed: deferred.map(MacroFlag::name).collect(),
            unit,
            headers: Vec::new(),
            defined: unit.flags.iter().map(MacroFlag::name).collect(),
            entered: vec![false; unit.files.len()],
            conditions: Vec::new(),
            depth: 0,
        };
        // A flag that stays in front of the headers must not lean on a macro that does not.
        let staying = unit.flags.iter().filter(|it| !is_inert_flag(it));
        let leaned_on = unit.expand(staying.map(MacroFlag::name));
        let is_moved = |name: &&str| {
            let flag = unit.flags.iter().find(|it| it.name() == *name);
            flag.map_or_else(|| unit.defines(name), is_inert_flag)
        };
        if !leaned_on.iter().any(is_moved) {
            let _ = search.enter(0);
        }
        Leading {
            headers: search.headers,
        }
    }

    pub fn without(&self, unused: &[Library]) -> Leading<'a> {
        let is_kept =
            |header: &&str| Library::of_header(header).is_none_or(|it| !unused.contains(&it));
        Leading {
            headers: self.headers.iter().copied().filter(is_kept).collect(),
        }
    }

    /// The includes up to the last large library's, if there is one.
    pub fn includes_to_share(&self) -> Option<String> {
        let last = self
            .headers
            .iter()
            .rposition(|it| Library::of_header(it).is_some())?;
        // The CUB of CUDA 12.9 uses `std::is_pointer` without including its header.
        let has_cub = self
            .headers
            .iter()
            .any(|it| Library::of_header(it) == Some(Library::Cub));
        let headers = has_cub
            .then_some(&"type_traits")
            .into_iter()
            .chain(&self.headers[..=last]);
        let includes = String::from_iter(headers.map(|it| format!("#include <{it}>\n")));
        // Our stand-ins and libcu++ define some macros twice.
        Some(format!(
            "#pragma nv_diagnostic push\n#pragma nv_diag_suppress 47\n{includes}#pragma nv_diagnostic pop\n"
        ))
    }
}

pub(super) fn is_inert_flag(flag: &MacroFlag) -> bool {
    let is_number = match flag {
        MacroFlag::Define(text) => text.split_once('=').is_none_or(|it| is_number(it.1)),
        MacroFlag::Undefine(_) => false,
    };
    names::is_inert(flag.name(), is_number)
}

fn is_number(text: &str) -> bool {
    text.starts_with(|it: char| it.is_ascii_digit())
        && text
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || it == '.')
}

struct Search<'u, 'a> {
    unit: &'u Unit<'a>,
    headers: Vec<&'a str>,
    defined: HashSet<&'a str>,
    /// The macros that are set or tested by what the headers move in front of.
    passed: Vec<&'a str>,
    entered: Vec<bool>,
    /// For each open `#if`, whether it is known to hold.
    conditions: Vec<bool>,
    depth: usize,
}

impl<'a> Search<'_, 'a> {
    fn enter(&mut self, index: usize) -> ControlFlow<()> {
        let file = &self.unit.files[index];
        let user_start = if index == 0 { self.unit.user_start } else { 0 };
        let mut next = user_start;
        for directive in file.directives() {
            let is_ours = directive.start < user_start;
            go_on_if(is_ours || directive.start == next)?;
            next = next.max(directive.end);
            match self.unit.included(file, &directive) {
                Some(included) => self.include(included)?,
                None if is_ours => {}
                None => self.pass(file, &directive)?,
            }
        }
        go_on_if(next == file.tokens.len())
    }

    fn include(&mut self, included: Included<'a>) -> ControlFlow<()> {
        match included {
            Included::StandIn => {}
            Included::Unknown => return ControlFlow::Break(()),
            Included::Toolkit(name) | Included::Library(_, name)
                if self.headers.contains(&name) => {}
            Included::Toolkit(name) | Included::Library(_, name) => {
                go_on_if(self.conditions.iter().all(|&holds| holds))?;
                let is_small = matches!(included, Included::Toolkit(_));
                let mut passed = self.passed.iter();
                go_on_if(!is_small || !passed.any(|it| names::is_small_headers_macro(it)))?;
                self.headers.push(name);
            }
            // It was all directives that change nothing, or the search would have ended there.
            Included::File(index) if self.entered[index] => {}
            Included::File(index) => {
                go_on_if(self.depth < DEEPEST_INCLUDE)?;
                self.entered[index] = true;
                self.depth += 1;
                self.enter(index)?;
                self.depth -= 1;
            }
        }
        ControlFlow::Continue(())
    }

    /// Passes a directive that is no include, if the headers can be moved in front of it.
    fn pass(&mut self, file: &Text<'a>, directive: &Range<usize>) -> ControlFlow<()> {
        let name = file.after(directive.start, 2);
        let tested = self.unit.expand(unit::tested(file, directive));
        go_on_if(!tested.iter().copied().any(names::may_be_declared))?;
        self.passed.extend(tested);
        match file.directive_name(directive.start) {
            "if" | "ifdef" => self.conditions.push(false),
            "ifndef" => self
                .conditions
                .push(is_guard(name) && !self.defined.contains(name)),
            "elif" | "else" => self
                .conditions
                .last_mut()
                .into_iter()
                .for_each(|it| *it = false),
            "endif" => drop(self.conditions.pop()),
            "define" | "undef" => {
                let has_number = directive.len() == 4 && is_number(file.at(directive.end - 1));
                go_on_if(names::is_inert(name, has_number) || is_guard(name))?;
                self.defined.insert(name);
                self.passed.push(name);
            }
            "pragma" => go_on_if(name == "once")?,
            other => go_on_if(matches!(other, "" | "line" | "error" | "warning"))?,
        }
        ControlFlow::Continue(())
    }
}

/// Whether it is named like an include guard of the user's, such as `_KERNELS_CUH_`.
fn is_guard(name: &str) -> bool {
    let last = name.trim_end_matches('_').rsplit_once('_');
    last.is_some_and(|it| matches!(it.1, "H" | "HPP" | "CU" | "CUH" | "INCLUDED"))
        && !name.starts_with("__")
        && !names::may_be_declared(name)
}

fn go_on_if(condition: bool) -> ControlFlow<()> {
    match condition {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    }
}
