//! Stand-ins for variables, constants, aliases and classes.

use std::iter;

use cuda_inline_model::listed;

use super::{Replacement, Writer};
use crate::model::{Entity, Takes};
use crate::parse::{Data, DataDeclarator, ItemKind};
use crate::symbol::{Symbol, is_type_keyword, sym};
use crate::token::{Kind, Span};

impl Writer<'_> {
    pub(super) fn data(&self) -> Option<Vec<Replacement>> {
        let item = self.nodes.item(self.node);
        let variable = item.data().filter(|_| item.kind == ItemKind::HostVariable);
        if let Some(changes) = variable.and_then(|data| self.undefined_variable(data)) {
            return Some(changes);
        }
        let mut names = item.names.clone();
        names.dedup();
        let declare = |&name: &Symbol| self.declare(name);
        let text = self.using_list();
        let text = text.unwrap_or_else(|| names.iter().filter_map(declare).collect());
        (!text.is_empty()).then(|| vec![Replacement::new(item.span, text)])
    }

    /// Each name of `using a::x, b::y;` stays or goes by itself.
    fn using_list(&self) -> Option<String> {
        let (span, stream) = (self.nodes.item(self.node).span, &self.nodes.model.stream);
        let parts = stream.split(Span::new(span.start + 1, span.end - 1));
        let is_list = self.symbol(span.start) == sym::USING
            && parts.len() > 1
            && !stream.contains(span, sym::ASSIGN);
        let declare = |&part: &Span| match self.gap(part) {
            Some(_) => self.declare(self.symbol(part.end - 1)),
            None => Some(format!("using {};", self.print(part))),
        };
        is_list.then(|| parts.iter().filter_map(declare).collect())
    }

    /// Keeps a host variable's type, which `sizeof` and `decltype` can ask for, and which may be
    /// defined on the spot.
    fn undefined_variable(&self, data: &Data) -> Option<Vec<Replacement>> {
        let (item, stream) = (self.nodes.item(self.node), &self.nodes.model.stream);
        let needs_initializer = [sym::AUTO, sym::THREAD_LOCAL];
        if !item.template.is_empty()
            || item.members.iter().any(|it| it.function().is_some())
            || stream.find(data.specifiers, &needs_initializer).is_some()
            || self.gap(data.specifiers).is_some()
        {
            return None;
        }
        let mut changes = Vec::new();
        let is_member = self.nodes.list[self.node].owner.is_some();
        if !is_member && stream.find(data.specifiers, &[sym::EXTERN]).is_none() {
            changes.push(Replacement::before(data.specifiers.start, "extern"));
        }
        let words = iter::successors(Some(data.specifiers.start), |&at| Some(stream.after(at)));
        for at in words.take_while(|&at| at < data.specifiers.end) {
            match self.symbol(at) {
                sym::STATIC if is_member => {}
                sym::STATIC | sym::INLINE | sym::CONSTINIT => changes.push(Replacement::blank(at)),
                _ => {}
            }
        }
        for declarator in &data.declarators {
            self.undefine(declarator, &mut changes)?;
        }
        Some(changes)
    }

    fn undefine(&self, declarator: &DataDeclarator, changes: &mut Vec<Replacement>) -> Option<()> {
        let DataDeclarator { name, span, .. } = *declarator;
        let around = [Span::new(span.start, name), Span::new(name + 1, span.end)];
        if around.iter().any(|&part| self.gap(part).is_some()) {
            return None;
        }
        if declarator.initializer.is_empty() {
            return Some(());
        }
        if (self.symbol(name + 1), self.symbol(name + 2)) == (sym::OPEN_BRACKET, sym::CLOSE_BRACKET)
        {
            changes.push(Replacement::before(name + 2, self.length_of(declarator)?));
        }
        changes.push(Replacement::new(declarator.initializer, ""));
        Some(())
    }

    /// The length that an initialiser gives an array, unless braces may have been left out.
    fn length_of(&self, declarator: &DataDeclarator) -> Option<String> {
        let (stream, whole) = (&self.nodes.model.stream, declarator.initializer);
        let start = whole.start + usize::from(self.symbol(whole.start) == sym::ASSIGN);
        if stream.token(start).kind == Kind::String {
            let text = self.print(Span::new(start, whole.end));
            return Some(format!("sizeof({text}) / sizeof(*{text})"));
        }
        let elements = stream.split(stream.inside(start));
        let specifiers = self.nodes.item(self.node).data()?.specifiers;
        let is_pointer = self.symbol(declarator.name - 1) == sym::STAR;
        let is_number = is_type_keyword(self.symbol(specifiers.end - 1));
        let has_text = stream.token(start + 1).kind == Kind::String;
        let is_flat =
            declarator.span.end == declarator.name + 3 && (is_pointer || is_number && !has_text);
        let is_braced = elements
            .iter()
            .all(|it| self.symbol(it.start) == sym::OPEN_BRACE);
        (self.symbol(start) == sym::OPEN_BRACE && (is_flat || is_braced))
            .then(|| elements.len().to_string())
    }

    /// A declaration of `name` as the same sort of thing, which no code can use.
    fn declare(&self, name: Symbol) -> Option<String> {
        let item = self.nodes.item(self.node);
        let (text, dropped) = (self.nodes.text(name), self.dropped(name));
        let template = match self.gap(item.template) {
            Some(_) => "template <class...>".into(),
            None => self.print(item.template),
        };
        if self.symbol(item.template.end) == sym::CONCEPT {
            let dropped = dropped.replace('>', ", __T>");
            return Some(format!(
                "template <class __T, class...> concept {text} = {dropped}::__value;"
            ));
        }
        Some(match self.evidence.entity(self.node, name) {
            Some(Entity::Record(_)) => format!("{template} {} {text};", self.class_key()),
            Some(Entity::Enum(_) | Entity::Alias(..)) => {
                format!("{template} using {text} = {dropped};")
            }
            Some(Entity::Using(_)) if self.shares_scope() => return None,
            Some(Entity::Namespace(_)) => return None,
            Some(_) => self.variable(&template, text, &dropped),
            None => return None,
        })
    }

    pub(super) fn variable(&self, template: &str, name: &str, dropped: &str) -> String {
        match (self.nodes.list[self.node].owner, template) {
            (Some(_), _) => format!("{template} static {dropped}& {name};"),
            (None, "") => format!("extern {dropped}& {name};"),
            // A variable template of an incomplete type would be an error by itself.
            (None, _) => format!("{template} {dropped}& {name} = *({dropped}*)1;"),
        }
    }

    fn class_key(&self) -> &'static str {
        let (item, stream) = (self.nodes.item(self.node), &self.nodes.model.stream);
        match stream.find(Span::new(item.template.end, item.span.end), &[sym::UNION]) {
            Some(_) => "union",
            None => "struct",
        }
    }

    /// Whether a using-declaration only adds overloads to what its scope has, and so hides nothing.
    fn shares_scope(&self) -> bool {
        let nodes = self.nodes;
        let path = |node: usize| &nodes.model.scopes[nodes.item(node).scope].path;
        let is_beside = |&other: &usize| {
            other != self.node
                && path(other) == path(self.node)
                && !matches!(
                    self.evidence.entity(other, nodes.item(other).names[0]),
                    Some(Entity::Using(_))
                )
        };
        path(self.node).is_empty() || nodes.namesakes(self.node).iter().any(is_beside)
    }

    /// A specialisation of a class or a variable, with nothing in it.
    pub(super) fn specialisation(&self, path: Span) -> Option<Vec<Replacement>> {
        let item = self.nodes.item(self.node);
        if !self.has_general() {
            return None;
        }
        match self.gap(item.template).or(self.gap_in_arguments(path)) {
            // Device code may select it, so the compiler must say what it lacks.
            Some(gap) if gap.may_be_number || self.is_for_foreign_value(path) => {
                return Some(self.compared(item.span));
            }
            Some(_) if self.has_only_computed_gaps(path) => return Some(self.compared(item.span)),
            Some(_) => return None,
            None => {}
        }
        if item.is_out_of_line {
            let data = item.data().filter(|it| self.gap(it.specifiers).is_none())?;
            let declarators = data.declarators.iter();
            return Some(
                declarators
                    .map(|it| Replacement::new(it.initializer, ""))
                    .collect(),
            );
        }
        let (template, name) = (self.print(item.template), self.print(path));
        let text = match item.kind {
            ItemKind::Record => format!("{template} {} {name};", self.class_key()),
            _ => self.variable(&template, &name, &self.dropped(*item.names.first()?)),
        };
        Some(vec![Replacement::new(item.span, text)])
    }

    /// Whether the template that it specialises is there to be specialised.
    pub(super) fn has_general(&self) -> bool {
        let is_general = |&other: &usize| {
            let item = self.nodes.item(other);
            self.kept.is_whole(other) && item.specialises().is_none() && !item.is_out_of_line
        };
        self.evidence.specialises_library(self.node)
            || self.nodes.namesakes(self.node).iter().any(is_general)
    }

    pub(super) fn gap_in_arguments(&self, path: Span) -> Option<super::Gap> {
        let stream = &self.nodes.model.stream;
        let open = stream.find(path, &[sym::LESS])?;
        self.gap(Span::new(open, stream.after_angles(open)?))
    }

    /// Whether its unknown types are only asked about, as in `enable_if_t<…>` or `decltype(…)`. It
    /// is then not a specialisation for those types.
    fn has_only_computed_gaps(&self, path: Span) -> bool {
        let (model, stream) = (self.nodes.model, &self.nodes.model.stream);
        let computes = |at: usize| match self.symbol(at) {
            sym::DECLTYPE | sym::SIZEOF | sym::NOEXCEPT => true,
            sym::GREATER => self.symbol(at + 1) == sym::SCOPE,
            _ => {
                self.symbol(at + 1) == sym::LESS
                    && listed("enable_if_t is_same_v void_t", model.text(at))
            }
        };
        let open = stream.find(path, &[sym::LESS]);
        let mut arguments = open.into_iter().flat_map(|it| self.arguments(it));
        arguments.all(|it| self.gap(it).is_none() || (it.start..it.end).any(computes))
    }

    /// Whether it is for a library's constant, such as `Eigen::Dynamic`, which device code could
    /// match with a plain number.
    fn is_for_foreign_value(&self, path: Span) -> bool {
        let (model, stream) = (self.nodes.model, &self.nodes.model.stream);
        let Some((name, end)) = stream.path(path.start) else {
            return false;
        };
        let general = self.nodes.namesakes(self.node).iter().find_map(|&other| {
            match self.evidence.entity(other, self.symbol(name))? {
                Entity::Record(record) => Some(&model.records[*record].template),
                Entity::Variable(template, ..) => Some(template),
                _ => None,
            }
        });
        let arguments = stream.split(Span::new(name + 2, end - 1));
        let mut pairs = general.into_iter().flatten().zip(arguments);
        pairs.any(|(it, argument)| it.takes == Takes::Value && self.gap(argument).is_some())
    }
}
