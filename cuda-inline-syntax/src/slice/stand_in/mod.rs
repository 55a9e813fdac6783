//! Stand-ins: what is left of a declaration that kept code can find, but that is not kept whole.
//!
//! A stand-in takes part in name lookup, overload resolution, layout and traits as the original
//! would, and any use of what it lacks is an error. A function becomes a prototype, and a host
//! variable an `extern`, so that a real use is an unresolved symbol. Anything else gets the type
//! `dropped<N>` of `prelude.cuh`.

mod compared;
mod data;
mod field;
mod function;
mod parameter;
mod scope;

use std::collections::HashSet;

use super::doubt::Doubts;
use super::evidence::Evidence;
use super::keep::Kept;
use super::node::Nodes;
use super::vocabulary::{Cause, Doubt};
use crate::library::host;
use crate::parse::ItemKind;
use crate::symbol::{Symbol, sym};
use crate::token::{Span, print};

pub const PRELUDE: &str = include_str!("prelude.cuh");

/// A value of any type, which is no constant and is an error if a kernel computes it.
const HOST_VALUE: &str = "::__cuda_inline::__host_value()";

/// New text for a run of tokens, or to go before an empty one.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Replacement {
    pub fn new(span: Span, text: impl Into<String>) -> Replacement {
        Replacement {
            span,
            text: text.into(),
        }
    }

    pub fn before(at: usize, text: impl Into<String>) -> Replacement {
        Replacement::new(Span::new(at, at), text)
    }

    pub fn blank(at: usize) -> Replacement {
        Replacement::new(Span::new(at, at + 1), "")
    }
}

/// A name in a head that the compiler will not know.
#[derive(Clone, Copy)]
struct Gap {
    /// Whether it may stand for a number, which device code could pass or select by.
    may_be_number: bool,
    source: MadeFrom,
}

/// What device code has that converts to a class from a header that is left out.
#[derive(Clone, Copy, PartialEq)]
enum MadeFrom {
    Nothing,
    Text,
    Callable,
}

/// Writes the stand-in of one node.
pub struct Writer<'a> {
    nodes: &'a Nodes<'a>,
    evidence: &'a Evidence<'a>,
    doubts: &'a Doubts,
    kept: &'a Kept,
    node: usize,
    locals: HashSet<Symbol>,
}

impl<'a> Writer<'a> {
    pub fn new(
        nodes: &'a Nodes<'a>,
        evidence: &'a Evidence<'a>,
        doubts: &'a Doubts,
        kept: &'a Kept,
        node: usize,
    ) -> Writer<'a> {
        Writer {
            nodes,
            evidence,
            doubts,
            kept,
            node,
            locals: evidence.words.locals(node),
        }
    }

    /// The changes that make the stand-in, in order. `None` if nothing can find the declaration
    /// after all, or if its class already declares it.
    pub fn write(&self) -> Option<Vec<Replacement>> {
        let item = self.nodes.item(self.node);
        let mut changes = match (item.function(), item.specialises()) {
            (_, None) if item.is_out_of_line => return None,
            (Some(function), _) => self.function(function)?,
            (None, Some(path)) => self.specialisation(path)?,
            (None, None) => self.data()?,
        };
        changes.sort_by_key(|change| (change.span.start, change.span.end));
        Some(changes)
    }

    /// The names by which a message about a use of the stand-in may call it.
    pub fn names(&self) -> Vec<Symbol> {
        let item = self.nodes.item(self.node);
        let symbol = |at| self.nodes.model.stream.symbol(at);
        match (item.function(), item.data()) {
            (Some(function), _) => vec![symbol(function.name)],
            (_, Some(data)) if item.is_out_of_line => {
                data.declarators.iter().map(|it| symbol(it.name)).collect()
            }
            _ => item.names.clone(),
        }
    }

    /// Why it is not kept whole, as a clause.
    pub fn reason(&self) -> String {
        let nodes = self.nodes;
        let own = self.doubts.of[self.node].map(|doubt| doubt.cause);
        match (nodes.kind(self.node), own) {
            (ItemKind::HostFunction | ItemKind::HostVariable, _) => {
                "it is host code; to use it in a kernel, mark it `__device__`".into()
            }
            (_, Some(Cause::Standard(name))) => format!(
                "it needs `std::{}`, which device code lacks; use `cuda::std`, from the headers <cuda/std/…>",
                nodes.text(name)
            ),
            (_, Some(Cause::Name(name))) => format!(
                "it needs `{}`, which is in no header that device code gets; declare that in the block, or do without it",
                nodes.text(name)
            ),
            (_, Some(Cause::HostCode)) => {
                "it uses host code; mark that `__device__`, or put its use under `#ifndef __CUDA_ARCH__`".into()
            }
            (_, Some(Cause::HostLibrary)) => {
                "its header has no device code, and was taken for a host library's; move it to one that has".into()
            }
            (_, Some(Cause::Unreadable)) => {
                "it could not be read, perhaps for a macro from a header that is left out; define that macro in the block".into()
            }
            (_, None) => "only a toolkit header calls it; also name it in the kernel".into(),
        }
    }

    fn symbol(&self, at: usize) -> Symbol {
        self.nodes.model.stream.symbol(at)
    }

    fn print(&self, span: Span) -> String {
        print(
            self.nodes.model.stream.slice(span),
            &self.nodes.model.symbols,
        )
    }

    /// The first gap in `span`.
    fn gap(&self, span: Span) -> Option<Gap> {
        let stream = &self.nodes.model.stream;
        let mut at = span.start;
        while at < span.end {
            at = stream.after_attributes(at);
            if at < span.end
                && let Some(doubt) = self.doubt_at(at)
            {
                return Some(self.describe(at, doubt));
            }
            at += 1;
        }
        None
    }

    fn doubt_at(&self, at: usize) -> Option<Doubt> {
        let name = self.symbol(at);
        if !self.nodes.model.stream.token(at).is_name() || self.locals.contains(&name) {
            return None;
        }
        let words = &self.evidence.words;
        words
            .in_head(at, &self.locals)
            .or_else(|| self.dropped_meaning(name))
    }

    /// The doubt about a type or a constant of this name that is not kept whole.
    fn dropped_meaning(&self, name: Symbol) -> Option<Doubt> {
        let nodes = self.nodes;
        let owner = nodes.list[self.node].owner;
        let is_sibling = |&&it: &&usize| nodes.list[it].owner == owner;
        let mut siblings = nodes.members.all(name).iter().filter(is_sibling);
        let is_data = |&&it: &&usize| nodes.item(it).function().is_none();
        if let Some(&member) = siblings.find(is_data) {
            return self.doubts.of[member].filter(|_| !self.kept.is_whole(member));
        }
        let mut declarations = nodes.named.all(name).iter().copied();
        let is_whole = |it: usize| self.kept.is_whole(it) && !nodes.item(it).is_out_of_line;
        let is_lost = self.doubts.names.has(name) && !declarations.clone().any(is_whole);
        declarations
            .find_map(|it| self.doubts.of[it])
            .filter(|_| is_lost)
    }

    fn describe(&self, at: usize, doubt: Doubt) -> Gap {
        let model = self.nodes.model;
        let (last, _) = model.stream.path(at).unwrap_or((at, at + 1));
        let is_alias = |&&it: &&usize| self.nodes.kind(it) == ItemKind::Alias;
        let alias = self
            .nodes
            .named
            .all(self.symbol(last))
            .iter()
            .find(is_alias);
        let name = match (alias, doubt.cause) {
            (Some(&alias), Cause::Name(cause) | Cause::Standard(cause)) => {
                self.nodes.text(self.end_of_path(alias, cause))
            }
            _ => model.text(last),
        };
        let is_trait = self.symbol(last + 1) == sym::LESS && name.ends_with("_t");
        Gap {
            may_be_number: is_trait
                || (self.symbol(last + 1) != sym::LESS && host::may_be_number(name)),
            source: match name {
                "string" | "string_view" | "path" => MadeFrom::Text,
                "function" => MadeFrom::Callable,
                _ => MadeFrom::Nothing,
            },
        }
    }

    /// The last name of the path in which a declaration has `name`: `rep`, for the `chrono` of
    /// `std::chrono::seconds::rep`.
    fn end_of_path(&self, node: usize, name: Symbol) -> Symbol {
        let (stream, span) = (&self.nodes.model.stream, self.nodes.item(node).span);
        let path = stream.find(span, &[name]).and_then(|at| stream.path(at));
        path.map_or(name, |(last, _)| self.symbol(last))
    }

    /// `dropped<N>`, where every declaration of a name gets the same number, so that they agree.
    fn dropped(&self, name: Symbol) -> String {
        format!(
            "::__cuda_inline::__dropped<{}>",
            number_of(self.nodes.text(name))
        )
    }
}

/// FNV-1a, made odd since `dropped<0>` would be no error. It does not depend on the rest of the text,
/// so an edit elsewhere leaves a kernel's cache key as it was.
pub fn number_of(text: &str) -> u32 {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    text.bytes().fold(0x811c_9dc5, step) >> 1 | 1
}
