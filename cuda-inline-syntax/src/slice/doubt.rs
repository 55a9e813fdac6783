//! Which declarations may not compile for the device: those with evidence against them, and those
//! that lean on one of these.
//!
//! A doubt never removes a declaration from sight. It only chooses between keeping it whole and
//! keeping a stand-in, so a wrong guess costs an error at worst.

use super::evidence::Evidence;
use super::node::Nodes;
use super::vocabulary::{Cause, Doubt, Grade};
use crate::library::{names, types};
use crate::parse::ItemKind;
use crate::symbol::{BySymbol, Symbol, sym};
use crate::token::Span;

pub struct Doubts {
    /// By node.
    pub of: Vec<Option<Doubt>>,
    /// The names that only doubted declarations give a meaning.
    pub names: BySymbol<bool>,
    /// For an overload, a specialisation or an out-of-line member, the doubted type that it is for.
    pub selectors: Vec<Option<Selector>>,
    /// Whether the evidence is its own, which is surer than using what has some.
    pub is_direct: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Selector {
    /// Something from a header that is left out.
    Foreign,
    /// One of the user's types, with which it stays or goes.
    Declared(Symbol),
}

impl Doubts {
    pub fn find(nodes: &Nodes, evidence: &Evidence) -> Doubts {
        let count = nodes.list.len();
        let direct: Vec<_> = (0..count).map(|node| evidence.against(node)).collect();
        let mut spread = Spread {
            nodes,
            evidence,
            doubts: Doubts {
                of: vec![None; count],
                names: BySymbol::default(),
                selectors: vec![None; count],
                is_direct: direct.iter().map(Option::is_some).collect(),
            },
            users: BySymbol::default(),
            meanings: BySymbol::default(),
            pending: (0..count)
                .filter_map(|it| Some((it, direct[it]?)))
                .collect(),
            direct,
        };
        (0..count).for_each(|node| spread.index(node));
        while let Some((node, doubt)) = spread.pending.pop() {
            spread.doubt(node, doubt);
        }
        spread.doubts
    }

    pub fn has(&self, node: usize) -> bool {
        self.of[node].is_some()
    }

    pub fn grade(&self, node: usize) -> Option<Grade> {
        self.of[node].map(|doubt| doubt.grade)
    }

    pub fn is_certain(&self, node: usize) -> bool {
        self.of[node].is_some_and(Doubt::is_certain)
    }
}

struct Spread<'a> {
    nodes: &'a Nodes<'a>,
    evidence: &'a Evidence<'a>,
    doubts: Doubts,
    direct: Vec<Option<Doubt>>,
    /// The nodes that mention each of the user's names.
    users: BySymbol<Vec<usize>>,
    /// How many undoubted declarations give each name a meaning.
    meanings: BySymbol<usize>,
    pending: Vec<(usize, Doubt)>,
}

impl Spread<'_> {
    fn index(&mut self, index: usize) {
        let nodes = self.nodes;
        if self.gives_meaning(index) {
            for &name in &nodes.item(index).names {
                *self.meanings.entry(name) += 1;
            }
        }
        let is_always_kept = match nodes.kind(index) {
            ItemKind::Kernel | ItemKind::Open | ItemKind::Close => true,
            kind => kind == ItemKind::Unparsed && nodes.list[index].file == 0,
        };
        for &name in &nodes.list[index].mentions.names {
            if !is_always_kept && !nodes.named.all(name).is_empty() {
                self.users.entry(name).push(index);
            }
        }
    }

    fn gives_meaning(&self, index: usize) -> bool {
        self.nodes.list[index].owner.is_none()
            && self.nodes.kind(index) != ItemKind::Open
            && !self.nodes.is_secondary(index)
            && !self.evidence.passes_on_record(index)
    }

    fn doubt(&mut self, index: usize, doubt: Doubt) {
        if self.doubts.has(index) {
            return;
        }
        let doubt = match self.direct[index] {
            Some(own) if own.grade >= doubt.grade || own.cause == Cause::HostCode => own,
            _ => doubt,
        };
        self.doubts.of[index] = Some(doubt);
        match self.nodes.list[index].owner {
            Some(owner) => self.doubt_owner(index, owner, doubt),
            None => {
                self.doubts.selectors[index] = self.selector(index);
                self.doubt_names(index, doubt);
            }
        }
    }

    /// A class with a doubted type, constant or device method is left out until a kernel uses it.
    fn doubt_owner(&mut self, member: usize, owner: usize, doubt: Doubt) {
        let is_expected = matches!(
            self.nodes.kind(member),
            ItemKind::HostFunction | ItemKind::HostVariable | ItemKind::Statement
        );
        if !is_expected {
            self.pending.push((owner, doubt.at_most(Grade::Slight)));
        }
    }

    fn doubt_names(&mut self, index: usize, doubt: Doubt) {
        let (nodes, kind) = (self.nodes, self.nodes.kind(index));
        if self.gives_meaning(index) {
            for &name in &nodes.item(index).names {
                *self.meanings.entry(name) -= 1;
                let is_builtin =
                    kind == ItemKind::HostFunction && names::is_builtin_function(nodes.text(name));
                if *self.meanings.entry(name) == 0 && !is_builtin {
                    self.doubt_users(name, kind, doubt);
                }
            }
        } else if let (ItemKind::Record, None, &[name, ..]) = (
            kind,
            self.doubts.selectors[index],
            &nodes.item(index).names[..],
        ) && !self.doubts.names.has(name)
            && !self.evidence.specialises_library(index)
        {
            // A template and its specialisations stay or go together.
            let doubt = doubt.at_most(Grade::Slight);
            let records = nodes.named.all(name).iter();
            let records = records.filter(|&&other| nodes.kind(other) == ItemKind::Record);
            self.pending.extend(records.map(|&other| (other, doubt)));
            self.doubt_users(name, kind, doubt);
        }
    }

    fn doubt_users(&mut self, name: Symbol, kind: ItemKind, doubt: Doubt) {
        let nodes = self.nodes;
        *self.doubts.names.entry(name) = true;
        let meanings = nodes
            .named
            .all(name)
            .iter()
            .filter(|&&it| self.gives_meaning(it));
        let mildest = meanings.filter_map(|&it| self.doubts.grade(it)).min();
        let doubt = doubt.at_most(mildest.unwrap_or(Grade::Certain));
        for &user in self.users.all(name) {
            if really_names(nodes, user, name, kind) {
                let is_deferred = nodes.is_templated(user) && nodes.item(user).function().is_some();
                let most = if is_deferred {
                    Grade::Unsure
                } else {
                    Grade::Certain
                };
                self.pending.push((user, doubt.at_most(most)));
            }
        }
    }

    /// The doubted type that is named before a declaration's body, if one is.
    fn selector(&self, index: usize) -> Option<Selector> {
        let (nodes, item) = (self.nodes, self.nodes.item(index));
        let selecting = match (item.kind, item.function()) {
            // No call selects a function by its result.
            (ItemKind::DeviceFunction, Some(it)) => Span::new(it.path.start, it.ending.start),
            (ItemKind::Record, _) if item.is_out_of_line => item.span,
            (ItemKind::Record | ItemKind::Constant, _) => item.specialises()?,
            _ => return None,
        };
        let (stream, words) = (&nodes.model.stream, &self.evidence.words);
        let locals = words.locals(index);
        let mut found = None;
        for at in selecting.start..selecting.end {
            let name = stream.symbol(at);
            let starts_path = stream.symbol(at + 1) == sym::SCOPE;
            if starts_path && words.in_head(at, &locals).is_some() {
                return words.has_host_headers.then_some(Selector::Foreign);
            }
            if self.doubts.names.has(name)
                && words.is_users_type(name)
                && (item.is_out_of_line || !item.names.contains(&name))
                && !locals.contains(&name)
            {
                found = Some(Selector::Declared(name));
            }
        }
        found
    }
}

/// Whether `user` means a declaration of this kind by `name`, and not a local of its own.
pub fn really_names(nodes: &Nodes, user: usize, name: Symbol, kind: ItemKind) -> bool {
    let usage = nodes.usage(user);
    let item = nodes.item(user);
    match kind {
        _ if item.is_out_of_line && item.names.contains(&name) => true,
        ItemKind::HostFunction => {
            usage.called.contains(&name) && !usage.perhaps_declared.contains(&name)
        }
        ItemKind::HostVariable => !usage.perhaps_declared.contains(&name),
        // CUDA's `half` is not a library's `half_float::half`.
        ItemKind::Record
            if nodes.is_hidden_from(user, name) && types::named(nodes.text(name)).is_some() =>
        {
            false
        }
        _ => !usage.declared.contains(&name),
    }
}
