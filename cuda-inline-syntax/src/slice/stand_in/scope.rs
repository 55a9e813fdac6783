//! Classes that device code only looks into, for a nested type or a constant.
//!
//! The layout of such a class cannot matter, so it may have fields of types that we know nothing of.

use super::Writer;
use crate::model::Entity;
use crate::parse::ItemKind;
use crate::slice::node::{Node, own_spans};
use crate::symbol::{Symbol, sym};
use crate::token::Span;

/// How long a chain of classes that hold one another is followed.
const DEEPEST: usize = 4;

impl Writer<'_> {
    /// Whether `class` is one. `depth` classes that it holds have asked already.
    pub(super) fn is_only_a_scope(&self, class: usize, depth: usize) -> bool {
        let nodes = self.nodes;
        let Some((name, fields)) = self.name_and_fields(class).filter(|_| depth < DEEPEST) else {
            return false;
        };
        let is_scope =
            |at| self.symbol(at + 1) == sym::SCOPE && !fields.contains(&self.symbol(at + 2));
        let uses = |span: Span| (span.start..span.end).filter(move |&at| self.symbol(at) == name);
        let may_need_layout = |user: usize| {
            let Node {
                item,
                owner,
                mentions,
                ..
            } = &nodes.list[user];
            let is_member = *owner == Some(class);
            let names_field = is_member && mentions.names.iter().any(|it| fields.contains(it));
            if is_member && item.kind == ItemKind::Statement && item.function().is_some() {
                return false;
            }
            let mut whole = own_spans(item)
                .into_iter()
                .flat_map(uses)
                .filter(|&at| !is_scope(at));
            let is_held = |at| self.is_own_field(user, at) && self.is_only_a_scope(user, depth + 1);
            names_field
                || mentions.possible.contains(&name)
                || (mentions.names.contains(&name) && !whole.all(is_held))
        };
        let mut outside = nodes.trailers.iter().copied().flat_map(uses);
        outside.all(is_scope)
            && self
                .kept
                .matching(|it| it != class && may_need_layout(it))
                .is_empty()
    }

    /// Of a node that defines a class and nothing else.
    fn name_and_fields(&self, class: usize) -> Option<(Symbol, Vec<Symbol>)> {
        let item = self.nodes.item(class);
        item.data()
            .filter(|it| it.declarators.is_empty() && item.specialises().is_none())?;
        let name = *item.names.first()?;
        let &Entity::Record(record) = self.evidence.entity(class, name)? else {
            return None;
        };
        let fields = &self.nodes.model.records[record].definition.as_ref()?.fields;
        Some((
            name,
            fields
                .iter()
                .filter_map(|it| Some(self.symbol(it.name?)))
                .collect(),
        ))
    }

    /// Whether the token at `at` stands in a class's body, outside any further brackets.
    fn is_own_field(&self, class: usize, at: usize) -> bool {
        let (stream, span) = (&self.nodes.model.stream, self.nodes.item(class).span);
        let body = stream.find(span, &[sym::OPEN_BRACE]);
        let mut tokens = std::iter::successors(body.map(|it| it + 1), |&it| Some(stream.after(it)));
        self.nodes.kind(class) == ItemKind::Record && tokens.find(|&it| it >= at) == Some(at)
    }
}
