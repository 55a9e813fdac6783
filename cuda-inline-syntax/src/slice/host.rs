//! Which declarations a device compiler would reject, because they are host code or lean on it.
//!
//! The headers that host code uses are not read, so this goes by names. A wrong guess is harmless
//! where it matters: what device code really names is kept whatever is decided here.

use super::node::{Nodes, own_spans};
use crate::library::names;
use crate::model::Entity;
use crate::parse::ItemKind;
use crate::symbol::{BySymbol, Symbol, is_attribute, sym};

pub struct HostOnly {
    pub nodes: Vec<bool>,
    /// The names that only such declarations give a meaning.
    pub names: BySymbol<bool>,
}

pub fn find(nodes: &Nodes, has_host_headers: bool) -> HostOnly {
    let declared = declared_names(nodes);
    let count = nodes.list.len();
    let mut host = HostOnly {
        nodes: vec![false; count],
        names: BySymbol::default(),
    };
    let mut users: BySymbol<Vec<usize>> = BySymbol::default();
    let mut device_meanings: BySymbol<usize> = BySymbol::default();
    let mut pending = Vec::new();
    for (index, node) in nodes.list.iter().enumerate() {
        if node.owner.is_none() && node.item.kind != ItemKind::Open && !nodes.is_secondary(index) {
            node.item
                .names
                .iter()
                .for_each(|&name| *device_meanings.entry(name) += 1);
        }
        match node.item.kind {
            ItemKind::Kernel | ItemKind::Open | ItemKind::Close => {}
            ItemKind::Unparsed if node.file == 0 => {}
            ItemKind::HostFunction
            | ItemKind::HostVariable
            | ItemKind::Instantiation
            | ItemKind::Unparsed => pending.push(index),
            // With no host header, an unknown name in the root text is a typo for the compiler to find.
            _ if uses_host_library(nodes, index, &declared, has_host_headers || node.file != 0) => {
                pending.push(index)
            }
            _ => node
                .mentions
                .names
                .iter()
                .filter(|&&name| !nodes.named.all(name).is_empty())
                .for_each(|&name| users.entry(name).push(index)),
        }
    }
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut host.nodes[index], true) {
            continue;
        }
        let node = &nodes.list[index];
        if let Some(owner) = node.owner {
            pending.extend(Some(owner).filter(|_| {
                matches!(
                    node.item.kind,
                    ItemKind::DeviceFunction | ItemKind::Unparsed
                )
            }));
            continue;
        }
        for &name in node
            .item
            .names
            .iter()
            .filter(|_| !nodes.is_secondary(index))
        {
            *device_meanings.entry(name) -= 1;
            let is_function = node.item.kind == ItemKind::HostFunction;
            if *device_meanings.entry(name) == 0
                && !(is_function && names::is_builtin_function(nodes.text(name)))
            {
                *host.names.entry(name) = true;
                pending.extend(
                    users
                        .all(name)
                        .iter()
                        .filter(|&&user| really_names(nodes, user, name, node.item.kind)),
                );
            }
        }
    }
    host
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
        _ => !usage.declared.contains(&name),
    }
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
