//! What a compiled module holds that must not be in two.
//!
//! The kernels that are known at build and may share something are compiled together. A `define` or
//! an unlisted instance cannot join them, and may reach what the front end never saw, so the
//! compiled code itself is asked.

use std::collections::BTreeSet;

use cuda_inline_model::block::{Block, Plan};

use super::Symbols;
use crate::ptx::{Kind, Outline};
use crate::{Artifact, elf, undefined};

/// The variables and function addresses of one module.
#[derive(Debug, Default)]
pub struct Holdings {
    /// The mutable variables, as paths of identifiers.
    variables: BTreeSet<Global>,
    stores_code_address: bool,
    calls_indirectly: bool,
    kernels: BTreeSet<usize>,
}

/// Why two modules cannot both be used.
#[derive(Debug, PartialEq, Eq)]
pub enum Clash {
    /// Each would have its own copy of this variable.
    Variable(String),
    /// One may call an address that the other stored.
    CodeAddress,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Global {
    /// Its symbol, less the parts that name the module.
    key: String,
    identifiers: Vec<String>,
}

impl Holdings {
    /// What the module for `plan` holds.
    pub fn of(block: &Block, plan: &Plan, artifact: &Artifact) -> Holdings {
        let mut holdings = Holdings {
            kernels: plan.entries.iter().map(|it| it.kernel).collect(),
            variables: linked_variables(block, plan, artifact),
            ..Holdings::default()
        };
        let names = &block.slicing.variable_names;
        let ptx = &artifact.ptx;
        if ptx.contains(".func ") || ptx.contains(".callprototype") || !names.is_empty() {
            holdings.search(&Outline::of(ptx), names);
        }
        let symbols = Symbols::of(block, plan, artifact).variables;
        let for_rust = plan.variables.iter().zip(symbols);
        let mutable = for_rust.filter(|(index, _)| !block.variables[**index].is_replicated);
        let mutable = mutable.filter_map(|(_, symbol)| Some(Global::new(&symbol?)));
        holdings.variables.extend(mutable);
        holdings
    }

    fn search(&mut self, outline: &Outline, mutable_names: &[String]) {
        for item in outline.uses().into_iter().map(|it| it.item) {
            match item.kind {
                Kind::Kernel | Kind::Function => {
                    self.stores_code_address |= outline.stores_code_address(item);
                    self.calls_indirectly |= item.calls_indirectly();
                }
                Kind::Global if !item.is_extern => {
                    let variable = Global::new(item.name);
                    if variable.may_be_mutable(mutable_names) {
                        self.variables.insert(variable);
                    }
                }
                Kind::Global | Kind::Constant => {}
            }
        }
    }

    /// Whether nothing can clash with it.
    pub fn is_empty(&self) -> bool {
        self.variables.is_empty() && !self.stores_code_address && !self.calls_indirectly
    }

    /// What goes wrong if this module runs beside `other`.
    pub fn clash(&self, other: &Holdings) -> Option<Clash> {
        if let Some(variable) = self.variables.intersection(&other.variables).next() {
            return Some(Clash::Variable(variable.identifiers.join("::")));
        }
        let passes =
            |from: &Holdings, to: &Holdings| from.stores_code_address && to.calls_indirectly;
        // Variants of a kernel that calls what it makes itself are alternatives, not partners.
        let are_alike = self.kernels == other.kernels && passes(self, self) && passes(other, other);
        (!are_alike && (passes(self, other) || passes(other, self))).then_some(Clash::CodeAddress)
    }
}

/// The symbol and the name of each variable that the module's kernels may write. With no block to
/// say which are `const`, that is all but the compiler's own.
pub fn mutable_variables(block: Option<&Block>, artifact: &Artifact) -> Vec<(String, String)> {
    let outline = Outline::of(&artifact.ptx);
    let used = outline.uses().into_iter().map(|it| it.item);
    let globals = used.filter(|it| it.kind == Kind::Global && !it.name.starts_with("__"));
    let named = globals.filter_map(|item| {
        let global = Global::new(item.name);
        // Nor does a block name its functions' `static`s.
        let block = block.filter(|_| !item.name.starts_with("_ZZ"));
        let names = block.map_or(&global.identifiers, |it| &it.slicing.variable_names);
        let is_mutable = item.is_extern || global.may_be_mutable(names);
        is_mutable.then(|| (item.name.to_owned(), global.identifiers.join("::")))
    });
    named.collect()
}

/// Whether any code of the module refers to the variable with this symbol.
pub fn uses_variable(artifact: &Artifact, symbol: &str) -> bool {
    let outline = Outline::of(&artifact.ptx);
    outline.uses().iter().any(|it| it.item.name == symbol)
}

/// A cubin does not say which variables are `const`. One without initial values, or too small to
/// be a table, is taken for mutable.
fn linked_variables(block: &Block, plan: &Plan, artifact: &Artifact) -> BTreeSet<Global> {
    // The linker keeps a library's variables even if the module uses nothing of it.
    if block.libraries.is_empty() || !undefined::needs_library(&artifact.ptx) {
        return BTreeSet::new();
    }
    let has_runtime = block.kernels_of(plan).any(|it| it.reaches.device_runtime);
    let is_in_library = |name: &str| {
        let mut libraries = block.libraries.iter();
        libraries.any(|it| it.bytes.windows(name.len()).any(|it| it == name.as_bytes()))
    };
    let zeroed = elf::variables(&artifact.cubin, ".nv.global");
    let small = elf::variables(&artifact.cubin, ".nv.global.init").filter(|it| it.size <= 8);
    let names = zeroed.chain(small).map(|it| it.name);
    let names = names.filter(|it| !it.contains('$') && !it.starts_with("_ZN4cuda"));
    let is_ours = |name: &str| {
        let mut lines = artifact.ptx.lines();
        lines.any(|it| it.contains(name) && it.contains(".global .") && !it.starts_with(".extern"))
    };
    let linked = names.filter(|it| !is_ours(it) && (!has_runtime || is_in_library(it)));
    linked.map(Global::new).collect()
}

impl Global {
    /// Nor does PTX, so this goes by the reader's names.
    fn may_be_mutable(&self, names: &[String]) -> bool {
        let is_toolkits = |it: &String| matches!(it.as_str(), "cuda" | "cub" | "thrust" | "std");
        let is_compilers = ["__", "$", "_ZT"].iter().any(|it| self.key.starts_with(it));
        !is_compilers
            && !self.identifiers.first().is_some_and(is_toolkits)
            && self.identifiers.iter().any(|it| names.contains(it))
    }

    fn new(symbol: &str) -> Global {
        let mut variable = Global {
            key: String::new(),
            identifiers: Vec::new(),
        };
        let (mut rest, mut follows_identifier) = (symbol, false);
        while symbol.starts_with("_Z") && !rest.is_empty() {
            let Some((identifier, after)) = split_identifier(rest) else {
                variable.key.push_str(&rest[..1]);
                (rest, follows_identifier) = (&rest[1..], false);
                continue;
            };
            if symbol[..symbol.len() - rest.len()].ends_with('B') && !follows_identifier {
                // A variant's tag.
                variable.key.pop();
            } else if !identifier.starts_with("_INTERNAL_") && !identifier.starts_with("_GLOBAL__N")
            {
                variable.key.push_str(identifier);
                variable.identifiers.push(identifier.into());
            }
            (rest, follows_identifier) = (after, true);
        }
        if variable.identifiers.is_empty() {
            variable.key = symbol.into();
            variable.identifiers.push(symbol.into());
        }
        variable
    }
}

/// The identifier at the start of a mangled text, as in `5total`, and what follows it.
pub(super) fn split_identifier(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.split_at_checked(text[..text.len() - rest.len()].parse().ok()?)
}
