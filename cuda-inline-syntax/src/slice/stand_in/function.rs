//! Stand-ins for functions.

use super::parameter::Parameters;
use super::{Replacement, Writer, number_of};
use crate::parse::{Function, ItemKind};
use crate::symbol::{is_specifier, sym};
use crate::token::{Kind, Span};

impl Writer<'_> {
    pub(super) fn function(&self, function: &Function) -> Option<Vec<Replacement>> {
        if function.is_specialisation {
            return self.specialised_function(function);
        }
        let mut parameters = self.parameters(function)?;
        if self.deduces_result(function) {
            return Some(self.undeducible(function, parameters));
        }
        let tail = Span::new(function.parameters.end + 1, function.ending.start);
        let mut changes = std::mem::take(&mut parameters.changes);
        let constraint = self.nodes.model.stream.find(tail, &[sym::REQUIRES]);
        let constraint = Span::new(constraint.unwrap_or(tail.end), tail.end);
        parameters.loses_constraint |= self.gap(constraint).is_some();
        changes.extend(self.template_head(function, &mut parameters));

        let result = self.new_result(function, tail, &parameters);
        if result.is_some() || self.gap(tail).is_some() || parameters.loses_constraint {
            changes.push(Replacement::new(
                tail,
                self.qualifiers(tail, result.is_none(), &parameters),
            ));
        }
        match result {
            Some(result) => changes.push(self.with_result(function, &result)),
            None => changes.extend(self.without_specifiers(function)),
        }
        changes.extend(self.conversion(function));
        changes.extend(self.ending(function));
        Some(changes)
    }

    /// Whether only its body says what it gives, and the rest of its head can stay.
    fn deduces_result(&self, function: &Function) -> bool {
        let stream = &self.nodes.model.stream;
        let head = Span::new(self.nodes.item(self.node).span.start, function.ending.start);
        let tail = Span::new(function.parameters.end + 1, head.end);
        function.has_body
            && stream.contains(self.leading(function), sym::AUTO)
            && !stream.contains(tail, sym::ARROW)
            && self.gap(head).is_none()
            && self
                .nodes
                .namesakes(self.node)
                .iter()
                .all(|&it| self.nodes.item(it).function().is_some_and(|it| it.has_body))
    }

    /// A trait would take any result of ours for the true one, so asking for it must fail. As a
    /// template, its body is read only then.
    fn undeducible(&self, function: &Function, parameters: Parameters) -> Vec<Replacement> {
        let mut changes = parameters.changes;
        let is_generic = self
            .nodes
            .model
            .stream
            .contains(function.parameters, sym::AUTO);
        if !self.nodes.is_templated(self.node) && !is_generic {
            let is_member = self.nodes.list[self.node].owner.is_some();
            let linkage = if is_member { "" } else { "extern \"C++\" " };
            let start = self.nodes.item(self.node).span.start;
            changes.push(Replacement::before(
                start,
                format!("{linkage}template <class...>"),
            ));
        }
        let dropped = self
            .dropped(self.symbol(function.name))
            .replace('>', ", __here>");
        changes.extend(self.without_specifiers(function));
        changes.push(Replacement::new(
            function.ending,
            format!("{{ struct __here; return {dropped}(); }}"),
        ));
        changes
    }

    /// A specialisation must match its template, so it can lose only its body.
    fn specialised_function(&self, function: &Function) -> Option<Vec<Replacement>> {
        let selecting = self
            .gap_in_arguments(function.path)
            .or(self.gap(function.parameters));
        if !self.has_general() || selecting.is_some_and(|gap| !gap.may_be_number) {
            return None;
        }
        Some(
            self.without_specifiers(function)
                .chain(self.ending(function))
                .collect(),
        )
    }

    /// What comes between the template head and the name.
    fn leading(&self, function: &Function) -> Span {
        Span::new(self.nodes.item(self.node).template.end, function.path.start)
    }

    /// Whether a specifier would keep a prototype from compiling. A function that is `inline` or
    /// `static` needs a body even where no kernel reaches the call.
    fn must_go(&self, at: usize, function: &Function) -> bool {
        match self.symbol(at) {
            sym::STATIC => self.nodes.list[self.node].owner.is_none(),
            sym::CONSTEXPR => self.is_virtual(function),
            word => matches!(
                word,
                sym::HOST | sym::INLINE | sym::FORCE_INLINE..=sym::GNU_INLINE_SHORT
            ),
        }
    }

    fn without_specifiers(&self, function: &Function) -> impl Iterator<Item = Replacement> {
        let leading = self.leading(function);
        let unwanted = (leading.start..leading.end).filter(|&at| self.must_go(at, function));
        unwanted.map(Replacement::blank)
    }

    /// The result type to give it, if its own cannot stay or if choosing it must be an error.
    fn new_result(
        &self,
        function: &Function,
        tail: Span,
        parameters: &Parameters,
    ) -> Option<String> {
        let (stream, leading) = (&self.nodes.model.stream, self.leading(function));
        let trailing = stream
            .find(tail, &[sym::ARROW])
            .map(|at| Span::new(at, tail.end));
        let has_gap = self
            .gap(leading)
            .or(trailing.and_then(|it| self.gap(it)))
            .is_some();
        if function.is_special {
            return has_gap.then(String::new);
        }
        if self.is_virtual(function) {
            // It must match the result of what it overrides, and that may be in any class.
            let name = self.nodes.model.text(function.name);
            return has_gap.then(|| format!("::__cuda_inline::__absent<{}>", number_of(name)));
        }
        let needs_body = match trailing {
            Some(trailing) => stream.contains(trailing, sym::AUTO),
            None => stream.contains(leading, sym::AUTO),
        };
        let names_lost_parameter = trailing.is_some() && parameters.are_replaced;
        let is_lost = has_gap || needs_body || names_lost_parameter || parameters.loses_constraint;
        is_lost.then(|| self.dropped(self.symbol(function.name)))
    }

    fn with_result(&self, function: &Function, result: &str) -> Replacement {
        let (stream, leading) = (&self.nodes.model.stream, self.leading(function));
        let stays = |&at: &usize| match self.symbol(at) {
            sym::CONST..=sym::RESTRICT_SHORT | sym::TYPENAME => false,
            sym::CONSTEXPR | sym::CONSTEVAL => function.is_special,
            word if is_specifier(word) => !self.must_go(at, function),
            _ => stream.token(at).kind == Kind::String && self.symbol(at - 1) == sym::EXTERN,
        };
        let kept = (leading.start..leading.end).filter(stays);
        let words: Vec<_> = kept
            .map(|at| self.nodes.model.text(at))
            .chain([result])
            .collect();
        Replacement::new(leading, words.join(" "))
    }

    /// What can stay of the words after the parameters.
    fn qualifiers(&self, tail: Span, keeps_result: bool, parameters: &Parameters) -> String {
        let stream = &self.nodes.model.stream;
        let mut words = Vec::new();
        let mut at = tail.start;
        while at < tail.end {
            match self.symbol(at) {
                sym::CONST | sym::VOLATILE | sym::AMPERSAND | sym::AND => {
                    words.push(self.print(Span::new(at, at + 1)))
                }
                sym::NOEXCEPT if self.symbol(at + 1) != sym::OPEN_PAREN => {
                    words.push("noexcept".into())
                }
                sym::NOEXCEPT if !parameters.are_replaced => {
                    words.extend(self.with_host_classes(Span::new(at, stream.after(at + 1))))
                }
                sym::ARROW => {
                    let end = stream.find(Span::new(at, tail.end), &[sym::REQUIRES]);
                    words.extend(
                        keeps_result.then(|| self.print(Span::new(at, end.unwrap_or(tail.end)))),
                    );
                    break;
                }
                sym::REQUIRES => break,
                _ => {}
            }
            at = stream.after(at);
        }
        words.join(" ")
    }

    /// Renames `operator std::string`.
    fn conversion(&self, function: &Function) -> Option<Replacement> {
        let ty = Span::new(function.name + 1, function.path.end);
        let is_conversion = function.is_special && self.symbol(function.name) == sym::OPERATOR;
        let gap = self.gap(ty).filter(|_| is_conversion)?;
        Some(Replacement::new(ty, self.absent(ty, gap)))
    }

    /// A class's table of virtual functions needs a body for each. nvcc leaves the host's out of it,
    /// so calling one is a fault there too.
    fn ending(&self, function: &Function) -> Option<Replacement> {
        let is_settled = self.symbol(function.ending.start) == sym::ASSIGN;
        let text = match self.is_virtual(function) {
            true if !is_settled => "{ for (;;) __trap(); }",
            _ if function.has_body => ";",
            _ => return None,
        };
        Some(Replacement::new(function.ending, text))
    }

    /// Whether it is virtual, or may override a method that is.
    pub(super) fn is_virtual(&self, function: &Function) -> bool {
        let (nodes, item) = (self.nodes, self.nodes.item(self.node));
        if function.is_virtual || nodes.model.scopes[item.scope].bases.is_empty() {
            return function.is_virtual;
        }
        let is_overridable = |other: usize| {
            nodes
                .item(other)
                .function()
                .is_some_and(|it| it.is_virtual && it.is_destructor == function.is_destructor)
        };
        let may_override = match function.is_destructor {
            true => (0..nodes.list.len()).any(is_overridable),
            false => nodes
                .namesakes(self.node)
                .iter()
                .copied()
                .any(is_overridable),
        };
        may_override && item.template.is_empty() && item.kind != ItemKind::Statement
    }
}
