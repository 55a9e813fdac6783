//! Which declarations a device compiler would reject, because they are host code or lean on it.
//!
//! The headers that host code uses are not read, so this goes by names. A wrong guess is harmless
//! where it matters: what device code really names is kept whatever is decided here.

use std::collections::HashSet;

use super::node::{Node, Nodes, own_spans};
use crate::library::{names, types};
use crate::model::Entity;
use crate::parse::ItemKind;
use crate::symbol::{BySymbol, Symbol, is_attribute, sym};

pub struct HostOnly {
    pub nodes: Vec<bool>,
    /// The names that only such declarations give a meaning.
    pub names: BySymbol<bool>,
    /// For an overload or a specialisation, the host's type that it is for.
    pub selectors: Vec<Option<Selector>>,
    /// Whether a node uses a host library itself, which is surer than using what may.
    pub is_direct: Vec<bool>,
    library_files: HashSet<usize>,
}

impl HostOnly {
    /// Whether it stands in a header of a library that knows nothing of CUDA.
    pub fn is_in_library(&self, node: &Node) -> bool {
        self.library_files.contains(&node.file)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Selector {
    /// A type from a header that is left out, so that nothing can select it.
    Foreign,
    /// One of the user's types, with which it stays or goes.
    Declared(Symbol),
}

pub fn find(nodes: &Nodes, has_host_headers: bool) -> HostOnly {
    let declared = declared_names(nodes);
    let count = nodes.list.len();
    let mut host = HostOnly {
        nodes: vec![false; count],
        names: BySymbol::default(),
        selectors: vec![None; count],
        is_direct: vec![false; count],
        library_files: if has_host_headers {
            library_files(nodes)
        } else {
            HashSet::new()
        },
    };
    let mut users: BySymbol<Vec<usize>> = BySymbol::default();
    let mut device_meanings: BySymbol<usize> = BySymbol::default();
    for (index, node) in nodes.list.iter().enumerate() {
        if node.owner.is_none()
            && node.item.kind != ItemKind::Open
            && !nodes.is_secondary(index)
            && !passes_on_record(nodes, index)
        {
            node.item
                .names
                .iter()
                .for_each(|&name| *device_meanings.entry(name) += 1);
        }
        host.is_direct[index] = match node.item.kind {
            ItemKind::Kernel | ItemKind::Open | ItemKind::Close => continue,
            ItemKind::Unparsed if node.file == 0 => continue,
            ItemKind::HostFunction
            | ItemKind::HostVariable
            | ItemKind::Instantiation
            | ItemKind::Unparsed => true,
            _ if host.is_in_library(node) && is_library_code(nodes, node) => true,
            // With no host header, an unknown name in the root text is a typo for the compiler to
            // find.
            _ => uses_host_library(nodes, index, &declared, has_host_headers || node.file != 0),
        };
        let declared_elsewhere = node
            .mentions
            .names
            .iter()
            .filter(|&&name| !nodes.named.all(name).is_empty());
        declared_elsewhere.for_each(|&name| users.entry(name).push(index));
    }

    let mut pending: Vec<usize> = (0..count).filter(|&index| host.is_direct[index]).collect();
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut host.nodes[index], true) {
            continue;
        }
        let node = &nodes.list[index];
        let kind = node.item.kind;
        if let Some(owner) = node.owner {
            let is_simply_blanked = matches!(
                kind,
                ItemKind::HostFunction | ItemKind::HostVariable | ItemKind::Statement
            );
            pending.extend((!is_simply_blanked).then_some(owner));
            continue;
        }
        let is_secondary = nodes.is_secondary(index);
        if kind == ItemKind::DeviceFunction || (kind == ItemKind::Record && is_secondary) {
            let selector = selector(nodes, index, &declared, &host.names);
            host.selectors[index] = selector.filter(|&selector| {
                selector != Selector::Foreign || (has_host_headers && node.file != 0)
            });
        }
        if passes_on_record(nodes, index) {
            continue;
        }
        if !is_secondary {
            for &name in &node.item.names {
                *device_meanings.entry(name) -= 1;
                let is_builtin =
                    kind == ItemKind::HostFunction && names::is_builtin_function(nodes.text(name));
                if *device_meanings.entry(name) == 0 && !is_builtin {
                    *host.names.entry(name) = true;
                    pending.extend(
                        users
                            .all(name)
                            .iter()
                            .filter(|&&user| really_names(nodes, user, name, kind)),
                    );
                }
            }
        } else if let (ItemKind::Record, None, [name, ..]) =
            (kind, host.selectors[index], &node.item.names[..])
            && !host.names.has(*name)
        {
            // Without a specialisation the general template would be used unnoticed, so they
            // stay or go together.
            let namesakes = nodes
                .named
                .all(*name)
                .iter()
                .filter(|&&other| nodes.kind(other) == ItemKind::Record);
            pending.extend(namesakes.filter(|&&other| !host.nodes[other]));
            *host.names.entry(*name) = true;
            pending.extend(
                users
                    .all(*name)
                    .iter()
                    .filter(|&&user| really_names(nodes, user, *name, kind)),
            );
        }
    }
    host
}

/// Whether it is `using ns::X;` or `using X = X;`, which gives a record's name no new meaning.
fn passes_on_record(nodes: &Nodes, index: usize) -> bool {
    let item = nodes.list[index].item;
    let (ItemKind::Alias, &[name]) = (item.kind, &item.names[..]) else {
        return false;
    };
    let is_passed_on = match nodes.model.stream.slice(item.span) {
        [first, .., before, last, _] if (first.symbol, last.symbol) == (sym::USING, name) => {
            matches!(before.symbol, sym::SCOPE | sym::ASSIGN)
        }
        _ => false,
    };
    is_passed_on && nodes.kind(nodes.named.all(name)[0]) == ItemKind::Record
}

/// The included files that have host functions and no device code.
fn library_files(nodes: &Nodes) -> HashSet<usize> {
    let files_with = |kinds: &[ItemKind]| -> HashSet<usize> {
        let matching = nodes
            .list
            .iter()
            .filter(|node| kinds.contains(&node.item.kind));
        matching.map(|node| node.file).collect()
    };
    let device_code = [
        ItemKind::Kernel,
        ItemKind::DeviceFunction,
        ItemKind::DeviceVariable,
    ];
    let mut files = &files_with(&[ItemKind::HostFunction]) - &files_with(&device_code);
    files.remove(&0);
    files
}

/// Whether it is more than plain data. A library's templates and `constexpr` classes lean on the
/// standard library in ways that their names do not show.
fn is_library_code(nodes: &Nodes, node: &Node) -> bool {
    let first = nodes.model.stream.symbol(node.item.span.start);
    let has_code = || {
        let mut kinds = node.item.members.iter().map(|member| member.kind);
        kinds.any(|kind| matches!(kind, ItemKind::ConstexprFunction(_)))
    };
    node.owner.is_none()
        && match node.item.kind {
            ItemKind::Record => first == sym::TEMPLATE || has_code(),
            _ => first == sym::STATIC_ASSERT,
        }
}

/// Whether `user` means a declaration of this kind by `name`, and not a local of its own.
pub fn really_names(nodes: &Nodes, user: usize, name: Symbol, kind: ItemKind) -> bool {
    let usage = nodes.usage(user);
    let item = nodes.list[user].item;
    match kind {
        _ if item.is_out_of_line && item.names.contains(&name) => true,
        ItemKind::HostFunction => {
            usage.called.contains(&name) && !usage.perhaps_declared.contains(&name)
        }
        ItemKind::HostVariable => !usage.perhaps_declared.contains(&name),
        // CUDA's `half` is not a library's `half_float::half`.
        ItemKind::Record
            if types::named(nodes.text(name)).is_some() && nodes.is_hidden_from(user, name) =>
        {
            false
        }
        _ => !usage.declared.contains(&name),
    }
}

/// The host's type that is named before a declaration's body, if one is.
fn selector(
    nodes: &Nodes,
    index: usize,
    declared: &BySymbol<bool>,
    host_names: &BySymbol<bool>,
) -> Option<Selector> {
    let (stream, item) = (&nodes.model.stream, nodes.list[index].item);
    let end = stream
        .find(item.span, &[sym::OPEN_BRACE])
        .unwrap_or(item.span.end);
    let usage = nodes.usage(index);
    // No call selects a function by its result.
    let first_selecting = match item.is_out_of_line {
        true => item.span.start,
        false => stream
            .find(item.span, &item.names)
            .unwrap_or(item.span.start),
    };
    let mut found = None;
    for at in (item.span.start..end).filter(|&at| stream.token(at).is_name()) {
        let name = stream.symbol(at);
        let starts_path =
            stream.symbol(at + 1) == sym::SCOPE && stream.symbol(at.wrapping_sub(1)) != sym::SCOPE;
        let is_foreign = || match name {
            sym::STD => names::header_of_std(nodes.model.text(at + 2)).is_none(),
            _ => {
                !declared.has(name)
                    && !names::is_device_name(nodes.text(name))
                    && !usage.unqualifying.contains(&name)
            }
        };
        if starts_path && is_foreign() {
            return Some(Selector::Foreign);
        }
        let is_type = || {
            nodes.named.all(name).first().is_some_and(|&other| {
                matches!(nodes.kind(other), ItemKind::Record | ItemKind::Alias)
            })
        };
        if host_names.has(name)
            && at >= first_selecting
            && is_type()
            && (item.is_out_of_line || !item.names.contains(&name))
            && !usage.declared.contains(&name)
        {
            found = Some(Selector::Declared(name));
        }
    }
    found
}

/// Every name that the user declares outside functions.
fn declared_names(nodes: &Nodes) -> BySymbol<bool> {
    let mut declared = BySymbol::default();
    for (&(_, name), entries) in &nodes.model.entries {
        // A using-declaration only passes on a name, perhaps a host library's.
        *declared.entry(name) |= entries
            .iter()
            .any(|entry| !matches!(entry.entity, Entity::Using(_)));
    }
    for node in &nodes.list {
        node.item
            .names
            .iter()
            .for_each(|&name| *declared.entry(name) = true);
    }
    declared
}

fn uses_host_library(
    nodes: &Nodes,
    index: usize,
    declared: &BySymbol<bool>,
    distrusts_unknown: bool,
) -> bool {
    let node = &nodes.list[index];
    let is_unknown = |name: Symbol| !declared.has(name) && !names::is_device_name(nodes.text(name));
    if node
        .mentions
        .standard
        .iter()
        .any(|&(name, is_certain)| is_certain && names::header_of_std(nodes.text(name)).is_none())
    {
        return true;
    }
    // A class hierarchy that no kernel uses is the host's, and would not survive losing its
    // methods.
    if node.item.kind == ItemKind::Record
        && nodes.model.stream.contains(node.item.span, sym::VIRTUAL)
        && node
            .item
            .members
            .iter()
            .any(|member| member.kind == ItemKind::HostFunction)
    {
        return true;
    }
    if !distrusts_unknown {
        return node
            .mentions
            .names
            .iter()
            .any(|&name| nodes.text(name) == "FILE" && is_unknown(name));
    }
    if node
        .mentions
        .qualifiers
        .iter()
        .any(|&name| is_unknown(name) && !nodes.usage(index).unqualifying.contains(&name))
    {
        return true;
    }
    // Functions call builtins that are too many to list.
    if matches!(
        node.item.kind,
        ItemKind::DeviceFunction | ItemKind::ConstexprFunction(_)
    ) {
        return false;
    }
    let stream = &nodes.model.stream;
    own_spans(node.item).into_iter().any(|span| {
        let mut at = span.start;
        while at < span.end {
            let token = stream.token(at);
            if is_attribute(token.symbol) || token.symbol == sym::OPEN_BRACKET {
                at = stream.after_attributes(at).max(at + 1);
                continue;
            }
            let is_member = matches!(
                stream.symbol(at.wrapping_sub(1)),
                sym::SCOPE | sym::DOT | sym::ARROW
            );
            if token.is_name()
                && !is_member
                && is_unknown(token.symbol)
                && !nodes.usage(index).declared.contains(&token.symbol)
                && stream.symbol(at - usize::from(at > 0)) != sym::ELLIPSIS
            {
                return true;
            }
            at += 1;
        }
        false
    })
}
