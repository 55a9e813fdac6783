//! What nvcc takes from g++ and NVRTC refuses, rewritten in standard C++ of the same meaning.

use std::collections::{BTreeSet, HashMap};
use std::iter;

use super::node::Nodes;
use super::stand_in::Replacement;
use crate::library::types;
use crate::limits::MAX_SCOPE_DEPTH;
use crate::model::{Definition, Entity, Model, Naming, ScopeId};
use crate::parse::{Data, Function, ItemKind};
use crate::symbol::{Symbol, sym};
use crate::token::{Span, print};

/// How many overloads to each side a method is compared with, which keeps the work linear.
const NEAR: usize = 16;

/// The changes, by the node that they are in.
pub fn rewrites(nodes: &Nodes) -> HashMap<usize, Vec<Replacement>> {
    let mut changes = HashMap::<_, Vec<_>>::new();
    for node in folded_constants(nodes) {
        let start = nodes.item(node).data().map(|it| it.specifiers.start);
        changes
            .entry(node)
            .or_default()
            .extend(start.map(|it| Replacement::before(it, "constexpr")));
    }
    let others = shadowed_defaults(nodes).chain(static_overloads(nodes));
    for (node, change) in others.chain(fields_of_enclosing_type(nodes)) {
        changes.entry(node).or_default().push(change);
    }
    changes
}

/// g++ folds a `const float` into the constants that are made from it, as C++ does only with
/// integers. These are the nodes that must be `constexpr` for that.
fn folded_constants(nodes: &Nodes) -> BTreeSet<usize> {
    let mut foldable = BTreeSet::new();
    let mut used = BTreeSet::new();
    for (node, data) in (0..nodes.list.len()).filter_map(|it| Some((it, nodes.item(it).data()?))) {
        if !matches!(
            nodes.kind(node),
            ItemKind::Constant | ItemKind::DeviceVariable
        ) {
            continue;
        }
        let names = nodes.list[node].mentions.names.iter();
        let sources = names.flat_map(|&name| nodes.named.all(name));
        used.extend(sources.filter(|&it| foldable.contains(it)));
        if is_real_constant(nodes, node, data) && is_folded(nodes, data, &foldable) {
            foldable.insert(node);
        }
    }
    // An export's value is asserted after the text.
    let later = nodes
        .trailers
        .iter()
        .flat_map(|&it| nodes.model.stream.slice(it));
    used.extend(
        later
            .flat_map(|it| nodes.named.all(it.symbol))
            .filter(|it| foldable.contains(it)),
    );
    used
}

fn is_real_constant(nodes: &Nodes, node: usize, data: &Data) -> bool {
    let stream = &nodes.model.stream;
    let is_real = |span: Span| stream.find(span, &[sym::FLOAT, sym::DOUBLE]).is_some();
    let is_alias = |&it: &usize| nodes.kind(it) == ItemKind::Alias && is_real(nodes.item(it).span);
    let mut words = stream.slice(data.specifiers).iter();
    nodes.kind(node) == ItemKind::Constant
        && nodes.list[node].owner.is_none()
        && !nodes.item(node).is_out_of_line
        && stream
            .find(data.specifiers, &[sym::CONSTEXPR, sym::VOLATILE])
            .is_none()
        && (is_real(data.specifiers)
            || words.any(|it| nodes.named.all(it.symbol).iter().any(is_alias)))
}

/// Whether its initialisers hold only literals, types, and constants that can be folded too.
fn is_folded(nodes: &Nodes, data: &Data, foldable: &BTreeSet<usize>) -> bool {
    let stream = &nodes.model.stream;
    let is_constant = |&node: &usize| match nodes.item(node).data() {
        Some(other) if nodes.kind(node) == ItemKind::Constant => {
            let has_value = other
                .declarators
                .iter()
                .all(|it| !it.initializer.is_empty());
            has_value && (foldable.contains(&node) || !is_real_constant(nodes, node, other))
        }
        _ => matches!(nodes.kind(node), ItemKind::Alias | ItemKind::Record),
    };
    let is_known = |name: Symbol| match nodes.named.all(name) {
        _ if data
            .declarators
            .iter()
            .any(|it| stream.symbol(it.name) == name) =>
        {
            true
        }
        [] => {
            types::named(nodes.text(name)).is_some()
                || !nodes.text(name).contains(char::is_lowercase)
        }
        declarations => declarations.iter().all(is_constant),
    };
    let is_settled = |at: usize| match nodes.members.all(stream.symbol(at)) {
        members @ [_, ..] if stream.symbol(at - 1) == sym::SCOPE => {
            members.iter().all(|&it| is_constant_member(nodes, it))
                && nodes.named.all(stream.symbol(at)).iter().all(is_constant)
        }
        _ => stream.symbol(at + 1) == sym::SCOPE || is_known(stream.symbol(at)),
    };
    data.declarators.iter().all(|declarator| {
        let Span { start, end } = declarator.initializer;
        let mut names = (start..end).filter(|&at| stream.token(at).is_name());
        start < end && names.all(is_settled)
    })
}

/// Whether it is a type, or a static member whose value the class must give as a constant.
fn is_constant_member(nodes: &Nodes, node: usize) -> bool {
    let (item, stream) = (nodes.item(node), &nodes.model.stream);
    let has = |words: &[Symbol]| stream.find(item.span, words).is_some();
    let is_constant = has(&[sym::CONSTEXPR]) || (has(&[sym::CONST]) && !has(&[sym::INLINE]));
    matches!(item.kind, ItemKind::Alias | ItemKind::Record)
        || (item.function().is_none() && has(&[sym::STATIC]) && has(&[sym::ASSIGN]) && is_constant)
}

/// In `int size = size`, g++ finds what the parameter hides.
fn shadowed_defaults<'a>(nodes: &'a Nodes) -> impl Iterator<Item = (usize, Replacement)> + 'a {
    (0..nodes.list.len()).flat_map(move |node| {
        let item = nodes.item(node);
        let function = item.function().filter(|_| !item.is_out_of_line);
        let uses = function.map(|it| own_names_in_defaults(nodes, it));
        uses.into_iter().flatten().filter_map(move |at| {
            let scope = declaring_scope(nodes.model, item.scope, at)?;
            Some((node, Replacement::before(at, scope)))
        })
    })
}

fn own_names_in_defaults(nodes: &Nodes, function: &Function) -> Vec<usize> {
    let stream = &nodes.model.stream;
    let mut found = Vec::new();
    if !stream.contains(function.parameters, sym::ASSIGN) {
        return found;
    }
    for parameter in stream.split(function.parameters) {
        if let (declared, Some(default)) = stream.split_default(parameter) {
            let name = stream.token(declared.end.wrapping_sub(1));
            let is_named = name.is_name() && declared.end > declared.start + 1;
            found.extend((default.start..default.end).filter(|&at| {
                let is_member = matches!(stream.symbol(at - 1), sym::SCOPE | sym::DOT | sym::ARROW);
                let is_value = matches!(stream.symbol(at + 1), sym::CLOSE_PAREN..=sym::COMMA | sym::PLUS..=sym::PERCENT);
                is_named && stream.symbol(at) == name.symbol && !is_member && is_value
            }));
        }
    }
    found
}

/// What qualifies the name at `at` so that it means what it does in `scope`, if that is certain.
fn declaring_scope(model: &Model, scope: ScopeId, at: usize) -> Option<String> {
    let mut answers = around(model, scope).map(|it| (it, declares(model, it, at)));
    let (found, answer) = answers.find(|it| it.1 != Some(false))?;
    let found = answer.map(|_| &model.scopes[found])?;
    match found.record.map(|it| model.records[it].naming) {
        Some(Naming::Own(at)) => Some(format!("{}::", model.text(at))),
        Some(_) => None,
        None => Some(
            found
                .path
                .iter()
                .fold("::".to_owned(), |path, it| path + it + "::"),
        ),
    }
}

fn around(model: &Model, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
    iter::successors(Some(scope), |&it| model.scopes[it].parent)
}

/// Whether a lookup of the name at `at` ends in `scope`. `None` if a base that we cannot see into
/// may have it.
fn declares(model: &Model, scope: ScopeId, at: usize) -> Option<bool> {
    let name = model.stream.symbol(at);
    if model.scopes[scope].record.is_none() {
        return Some(model.entries_in(scope, name, at).is_some());
    }
    // C++ does not look into a base that depends on a template parameter.
    let parameters = around(model, scope).flat_map(|it| &model.scopes[it].template_parameters);
    let parameters = Vec::from_iter(parameters.copied());
    let is_searched =
        |owner, base| owner != scope || model.stream.find(base, &parameters).is_none();
    let mut classes = vec![scope];
    let mut is_sure = true;
    for next in 0..MAX_SCOPE_DEPTH {
        let Some(&class) = classes.get(next) else {
            return is_sure.then_some(false);
        };
        if !model.declared_in(class, name).is_empty() {
            return Some(true);
        }
        let bases = model.scopes[class].bases.iter();
        for &base in bases.filter(|&&it| is_searched(class, it)) {
            let body = base_body(model, class, base);
            is_sure &= body.is_some();
            classes.extend(body);
        }
    }
    None
}

/// The scope of a base of `class`, where its name alone decides that.
fn base_body(model: &Model, class: ScopeId, base: Span) -> Option<ScopeId> {
    let parameters = &model.scopes[class].template_parameters;
    if parameters.contains(&model.stream.symbol(base.start)) {
        return None;
    }
    match model.find_path(model.outside(class), base)? {
        entity @ Entity::Record(it) if model.records[*it].specialisations.is_empty() => {
            model.scope_of(entity)
        }
        _ => None,
    }
}

/// g++ lets a static method template overload one that is not, and differs only in its result. One
/// more template parameter tells them apart.
fn static_overloads<'a>(nodes: &'a Nodes) -> impl Iterator<Item = (usize, Replacement)> + 'a {
    let stream = &nodes.model.stream;
    let method = move |node: usize| {
        let item = nodes.item(node);
        let function = item
            .function()
            .filter(|_| nodes.list[node].owner.is_some())?;
        let is_static = stream.find(Span::new(item.template.end, function.name), &[sym::STATIC]);
        let count = stream.split(function.parameters).len();
        (item.template.end > item.template.start + 3).then_some((
            item.scope,
            count,
            is_static.is_some(),
        ))
    };
    (0..nodes.list.len()).filter_map(move |node| {
        let (scope, count, _) = method(node).filter(|it| it.2)?;
        let item = nodes.item(node);
        let namesakes = nodes.namesakes(node);
        let at = namesakes.partition_point(|&it| it < node);
        let mut near = namesakes[at.saturating_sub(NEAR)..].iter().take(2 * NEAR);
        near.find(|&&it| method(it) == Some((scope, count, false)))?;
        let end = stream.after_angles(item.template.start + 1)?;
        let has_body = item.function()?.has_body;
        has_body.then(|| {
            (
                node,
                Replacement::before(end - 1, ", decltype(nullptr) = nullptr"),
            )
        })
    })
}

/// A struct within a template may hold that template, which is complete by the time it is used.
/// NVRTC looks too early, unless the field's type is hidden behind another template.
fn fields_of_enclosing_type(nodes: &Nodes) -> Vec<(usize, Replacement)> {
    let (model, stream) = (nodes.model, &nodes.model.stream);
    let mut changes = Vec::new();
    for Definition { scope, fields, .. } in model.records.iter().flat_map(|it| &it.definition) {
        let outer = &model.scopes[model.outside(*scope)];
        let naming = outer
            .record
            .filter(|_| outer.is_templated)
            .map(|it| model.records[it].naming);
        let Some(Naming::Own(name)) = naming else {
            continue;
        };
        let by_value = fields
            .iter()
            .filter(|it| stream.token(it.typed.declarator.start).is_name());
        for span in by_value.map(|it| it.typed.specifiers) {
            let Some(at) = stream.find(span, &[stream.symbol(name)]) else {
                continue;
            };
            let is_whole =
                stream.symbol(at - 1) != sym::SCOPE && stream.path(at) == Some((at, span.end));
            let node = nodes
                .places
                .node_at(at)
                .filter(|&it| nodes.item(it).span.end > at);
            if let Some(node) = node.filter(|_| is_whole && !stream.contains(span, sym::STRUCT)) {
                let ty = Span::new(at, span.end);
                let written = print(stream.slice(ty), &model.symbols);
                let hidden = format!("::__cuda_inline::__object_t<{written} >");
                changes.push((node, Replacement::new(ty, hidden)));
            }
        }
    }
    changes.sort_by_key(|it| it.1.span.start);
    changes.dedup_by_key(|it| it.1.span.start);
    changes
}
