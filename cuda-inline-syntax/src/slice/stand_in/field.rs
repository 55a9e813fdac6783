//! The fields and bases of a class that device code uses, where they need the host's headers.
//!
//! The class keeps its layout, its traits and its other members. Making or copying one is an error.

use cuda_inline_model::{Abi, std_names};

use super::{HOST_VALUE, Replacement, Writer, number_of};
use crate::model::{Definition, FieldDeclaration};
use crate::symbol::sym;
use crate::token::Span;

impl Writer<'_> {
    pub(super) fn host_fields(&self) -> Vec<Replacement> {
        let (model, span) = (self.nodes.model, self.nodes.item(self.node).span);
        let is_own = |at: usize| (span.start..span.end).contains(&at);
        let definitions = model.records.iter().flat_map(|record| {
            let specialisations = record.specialisations.iter().map(|it| &it.1);
            record.definition.iter().chain(specialisations)
        });
        let is_only_a_scope = self.is_only_a_scope(self.node, 0);
        let mut changes = Vec::new();
        for Definition { fields, scope, .. } in definitions {
            let bases = model.scopes[*scope].bases.iter();
            let bases = bases.filter(|it| is_own(it.start));
            changes.extend(bases.filter_map(|it| self.host_class(it.start)));
            for field in fields.iter().filter(|it| is_own(it.typed.specifiers.start)) {
                let mut sharing = fields
                    .iter()
                    .filter(|it| it.typed.specifiers == field.typed.specifiers);
                let is_own_field =
                    model.scopes[*scope].parent == Some(self.nodes.item(self.node).scope);
                match self
                    .unknown_field(field)
                    .filter(|_| is_only_a_scope && is_own_field)
                {
                    Some(change) => changes.extend(change),
                    None => {
                        self.host_field(field, sharing.all(|it| self.is_indirect(it)), &mut changes)
                    }
                }
            }
        }
        changes
    }

    /// Gives a field of a type that we know nothing of a type that nothing can be done with.
    fn unknown_field(&self, field: &FieldDeclaration) -> Option<Vec<Replacement>> {
        let (specifiers, declarator) = (field.typed.specifiers, field.typed.declarator);
        let is_definition = self
            .nodes
            .model
            .stream
            .contains(specifiers, sym::OPEN_BRACE);
        self.gap(specifiers)
            .filter(|_| !is_definition && field.width.is_none())?;
        let ty = format!(
            "::__cuda_inline::__absent<{}>",
            number_of(&self.print(specifiers))
        );
        let initializer = Span::new(declarator.end, field.end);
        let initializer = (!initializer.is_empty()).then(|| Replacement::new(initializer, ""));
        Some(
            [Replacement::new(specifiers, ty)]
                .into_iter()
                .chain(initializer)
                .collect(),
        )
    }

    fn is_indirect(&self, field: &FieldDeclaration) -> bool {
        matches!(
            self.symbol(field.typed.declarator.start),
            sym::STAR | sym::AMPERSAND
        )
    }

    fn host_field(
        &self,
        field: &FieldDeclaration,
        is_indirect: bool,
        changes: &mut Vec<Replacement>,
    ) {
        let stream = &self.nodes.model.stream;
        let (specifiers, declarator) = (field.typed.specifiers, field.typed.declarator);
        let ty = stream
            .find(specifiers, &[sym::STD])
            .and_then(|at| match is_indirect {
                true => self.set_aside(Span::new(at, stream.path(at)?.1)),
                false => self.host_class(at),
            });
        let initializer = Span::new(declarator.end, field.end);
        let has_initializer = field.width.is_none() && !initializer.is_empty();
        if has_initializer && (ty.is_some() && !is_indirect || self.needs_host(initializer)) {
            changes.push(Replacement::new(initializer, format!("= {HOST_VALUE}")));
        }
        changes.extend(ty);
        // The parameters of a function that it points to.
        let paths = (declarator.start..declarator.end).filter(|&at| self.symbol(at) == sym::STD);
        changes.extend(paths.filter_map(|at| self.set_aside(Span::new(at, stream.path(at)?.1))));
    }

    fn needs_host(&self, span: Span) -> bool {
        let doubts =
            (span.start..span.end).filter_map(|at| self.evidence.words.in_head(at, &self.locals));
        doubts.into_iter().any(|it| it.is_certain())
    }

    /// The text of `span`, if all that it lacks are classes whose traits are known.
    pub(super) fn with_host_classes(&self, span: Span) -> Option<String> {
        let mut pieces = Vec::new();
        let mut at = span.start;
        while at < span.end {
            let token = Span::new(at, at + 1);
            let piece = match self.host_class(at) {
                Some(class) => class,
                None if self.doubt_at(at).is_some() => return None,
                None => Replacement::new(token, self.print(token)),
            };
            at = piece.span.end;
            pieces.push(piece.text);
        }
        Some(pieces.join(" "))
    }

    /// A class with the layout of the one that `std::` names at `at`.
    fn host_class(&self, at: usize) -> Option<Replacement> {
        let (last, end) = self.nodes.model.stream.path(at)?;
        let name = self.nodes.model.text(last);
        let class = std_names::host_class(name, Abi::target())?;
        let arguments = self.arguments(last + 1);
        if self.symbol(at) != sym::STD || last != at + 2 || arguments.len() > class.most_arguments {
            return None;
        }
        let words = match arguments[..] {
            [element] if name == "vector" && self.gap(element).is_none() => {
                format!(
                    "::__cuda_inline::__vector_words<{} >::__value",
                    self.print(element)
                )
            }
            _ => class.words.to_string(),
        };
        let text = format!(
            "::__cuda_inline::__host_class<{words}, {}>",
            class.is_copyable
        );
        Some(Replacement::new(Span::new(at, end), text))
    }
}
