//! Whether a template's argument meets the concept that its parameter names.

use super::name::Meaning;
use super::{Binding, Context, Resolver, standard};
use crate::model::{Declared, Entity, TemplateParameterDeclaration};
use crate::symbol::sym;
use crate::token::Span;
use crate::value::Outcome;

impl Resolver<'_> {
    /// Whether the type that is bound to `parameter` meets the concept that it names, if any.
    pub(super) fn meets_concept(
        &mut self,
        parameter: &TemplateParameterDeclaration,
        context: &Context,
    ) -> Outcome<bool> {
        const UNSURE: &str = "which specialisation it is depends on a concept";
        let Some(concept) = parameter.concept else {
            return Ok(true);
        };
        let stream = &self.model.stream;
        let bound = parameter.name.and_then(|it| context.binding(it));
        let (Some(Binding::Type(ty)), Some((last, end))) = (bound, stream.path(concept.start))
        else {
            return Err(UNSURE.into());
        };
        if stream.symbol(concept.start) == sym::STD {
            return standard::meets(self.model.text(last), ty).ok_or_else(|| UNSURE.into());
        }
        let found = match last == concept.start {
            true => self.lookup(stream.symbol(last), last, context),
            false => match self.path(Span::new(concept.start, last - 1), context, false)? {
                Meaning::Namespace(scope) => {
                    (self.model.entries_in(scope, stream.symbol(last), last))
                        .map(|(scope, entries)| (entries, Context::new(scope)))
                }
                _ => None,
            },
        };
        let Some((
            [
                ..,
                Declared {
                    entity: Entity::Concept(template, condition),
                    ..
                },
            ],
            mut place,
        )) = found
        else {
            return Err(UNSURE.into());
        };
        let mut arguments = vec![Binding::Type(ty.clone())];
        arguments.extend(self.arguments(Span::new(last + 2, end - 1), context)?);
        self.bind(template, arguments, &mut place)?;
        let holds = self.constant(*condition, &place).map_err(|_| UNSURE)?;
        Ok(holds.is_true())
    }
}
