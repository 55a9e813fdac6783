//! Several units' PTX as one module, for the emulator and for the search for shared variables.
//!
//! The linker gives PTX only after optimising across the units, which can change a float's rounding.
//! So this links the text: each symbol keeps one definition, and private ones that clash are renamed.

use std::collections::{HashMap, HashSet};

use super::{header, words};

const LINE_NAMES: &str = "$L__info_string";

/// A stronger one replaces a weaker.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Linkage {
    Private,
    Extern,
    Weak,
    Visible,
}

/// A declaration at the top level.
struct Symbol<'a> {
    name: &'a str,
    linkage: Linkage,
}

impl Symbol<'_> {
    fn of(line: &str) -> Option<Symbol<'_>> {
        let shared = || {
            let (_, rest) = line.strip_prefix('.')?.split_once("shared ")?;
            words(rest).find(|it| !it.starts_with(|c: char| c == '.' || c.is_ascii_digit()))
        };
        let name = header(line).map(|it| it.name).or_else(shared)?;
        let linkage = match line.split_whitespace().next()? {
            ".extern" => Linkage::Extern,
            ".weak" | ".common" => Linkage::Weak,
            ".visible" => Linkage::Visible,
            _ => Linkage::Private,
        };
        Some(Symbol { name, linkage })
    }
}

/// One unit's share of the whole.
struct Part<'a> {
    number: usize,
    /// What is added to the numbers of its source files.
    first_file: usize,
    renamed: HashSet<&'a str>,
    /// The public symbols for which another unit's declaration counts.
    superseded: HashSet<&'a str>,
}

/// The first unit's symbols stay as they are, unless a private one has the name of a public one.
pub(crate) fn join(units: &[&str]) -> String {
    let symbols = |unit| str::lines(unit).filter_map(Symbol::of);
    let mut owners = HashMap::new();
    for (number, unit) in units.iter().enumerate() {
        for Symbol { name, linkage } in symbols(unit).filter(|it| it.linkage != Linkage::Private) {
            let owner = owners.entry(name).or_insert((linkage, number));
            *owner = if linkage > owner.0 {
                (linkage, number)
            } else {
                *owner
            };
        }
    }
    let mut taken: HashSet<&str> = owners.keys().copied().collect();
    let (mut code, mut debug, mut first_file) = (String::new(), String::new(), 0);
    for (number, unit) in units.iter().enumerate() {
        let (private, public): (Vec<_>, Vec<_>) =
            symbols(unit).partition(|it| it.linkage == Linkage::Private);
        let private = HashSet::<_>::from_iter(private.iter().map(|it| it.name));
        let part = Part {
            number,
            first_file,
            renamed: &private & &taken,
            superseded: public
                .iter()
                .map(|it| it.name)
                .filter(|it| owners[it].1 != number)
                .collect(),
        };
        taken.extend(private);
        part.write(unit, &mut code, &mut debug);
        first_file += unit
            .lines()
            .filter(|it| it.trim_start().starts_with(".file"))
            .count();
    }
    code + &debug
}

impl Part<'_> {
    fn write(&self, unit: &str, code: &mut String, debug: &mut String) {
        let (mut is_kept, mut is_debug) = (self.number == 0, false);
        for line in unit.lines() {
            let directive = line.split_whitespace().next().unwrap_or_default();
            is_debug |= directive == ".section";
            if let Some(symbol) = Symbol::of(line) {
                is_kept = !self.superseded.contains(symbol.name);
            }
            if is_debug || directive == ".file" {
                debug.extend([&*self.adapt(line, directive), "\n"]);
            } else if is_kept {
                code.extend([&*self.adapt(line, directive), "\n"]);
            }
        }
    }

    fn adapt(&self, line: &str, directive: &str) -> String {
        let (mut adapted, mut rest, mut previous) = (String::new(), line, "");
        let has_files = matches!(directive, ".loc" | ".file");
        while let Some(word) = words(rest).next() {
            let (before, after) = rest.split_once(word).unwrap_or_default();
            let is_file = has_files && (previous == directive || previous == "inlined_at");
            let is_renamed = directive != ".file" && self.renamed.contains(word);
            adapted += before;
            adapted += &match word.parse::<usize>() {
                Ok(file) if is_file => (self.first_file + file).to_string(),
                _ if is_renamed || word.starts_with(LINE_NAMES) => {
                    format!("{word}${}", self.number)
                }
                _ => word.to_owned(),
            };
            (rest, previous) = (after, word);
        }
        adapted + rest
    }
}
