//! Choosing the definition that a record's template arguments select.

use super::{Binding, Context, Resolver, is_dependent};
use crate::model::{Definition, Naming, TemplateParameterDeclaration};
use crate::symbol::sym;
use crate::token::Span;
use crate::value::Outcome;
use crate::{Argument, Type};
use std::collections::HashMap;

/// A template's specialisations, sorted so that few have to be tried.
#[derive(Debug, Default)]
pub struct Index {
    /// The explicit ones, by the spelling of their arguments.
    explicit: HashMap<String, usize>,
    others: Vec<usize>,
}

impl<'a> Resolver<'a> {
    /// The context that declares a record, for these arguments, and which of them are its own.
    pub(super) fn surroundings<'b>(
        &mut self,
        record: usize,
        arguments: &'b [Argument],
    ) -> Outcome<(Context, &'b [Argument])> {
        let declared = self
            .model
            .records
            .get(record)
            .ok_or("it is not a record of this block")?;
        let (outer, own) = arguments.split_at(self.outer_argument_count(record, arguments));
        match self.model.scopes[declared.scope].record {
            Some(around) if !outer.is_empty() => {
                Ok((self.deeper(|this| this.instantiate(around, outer))?.1, own))
            }
            _ => Ok((Context::new(declared.scope), own)),
        }
    }

    pub(super) fn outer_argument_count(&self, record: usize, arguments: &[Argument]) -> usize {
        match self.model.records[record].template.len() {
            0 => arguments.len(),
            own => arguments
                .len()
                .min(self.model.parameters_of(record).len() - own),
        }
    }

    /// The definition that these arguments select, and the context of its members.
    pub(super) fn instantiate(
        &mut self,
        record: usize,
        arguments: &[Argument],
    ) -> Outcome<(&'a Definition, Context)> {
        let (outside, own) = self.surroundings(record, arguments)?;
        let declared = &self.model.records[record];
        let own: Vec<Binding> = own
            .iter()
            .map(|argument| self.binding_of(argument))
            .collect();
        let mut best: Option<((usize, usize), &Definition, Context)> = None;
        if !declared.specialisations.is_empty()
            && is_dependent(&Type::Record(record, arguments.to_vec()))
        {
            return Err("it depends on a template parameter".into());
        }
        for candidate in self.candidates(record, &own) {
            let (pattern, definition) = &declared.specialisations[candidate];
            let around = Context {
                scope: self.model.scopes[definition.scope]
                    .parent
                    .unwrap_or(outside.scope),
                ..outside.clone()
            };
            // This stands in for partial ordering: fewer parameters, then a longer pattern.
            let rank = (
                usize::MAX - definition.template.len(),
                pattern.end - pattern.start,
            );
            self.step()?;
            if best.as_ref().is_none_or(|best| best.0 < rank)
                && let Some(context) =
                    self.specialise(&declared.template, *pattern, definition, &own, around)
            {
                best = Some((rank, definition, context));
            }
        }
        let (definition, mut context) = match (best, &declared.definition) {
            (Some((_, definition, context)), _) => (definition, context),
            (None, Some(definition)) => {
                let mut context = outside;
                self.bind(&definition.template, own, &mut context)?;
                (definition, context)
            }
            (None, None) => {
                let name = if let Naming::Own(at) = declared.naming {
                    self.model.text(at)
                } else {
                    "its type"
                };
                return Err(format!("`{name}` is declared but not defined"));
            }
        };
        (context.scope, context.arguments) = (definition.scope, arguments.to_vec());
        Ok((definition, context))
    }

    /// Deduces a specialisation's parameters, if it is for these arguments.
    fn specialise(
        &mut self,
        general: &[TemplateParameterDeclaration],
        pattern: Span,
        definition: &Definition,
        actual: &[Binding],
        around: Context,
    ) -> Option<Context> {
        let mut deduced = vec![None; definition.template.len()];
        let open = self.with_placeholders(&definition.template, around.clone());
        for (index, span) in self.model.stream.split(pattern).into_iter().enumerate() {
            if self.model.stream.symbol(span.end.wrapping_sub(1)) == sym::ELLIPSIS {
                *deduced.last_mut()? = Some(Binding::Pack(actual.get(index..)?.to_vec()));
            } else if !deduced.is_empty() {
                let expected = self.argument(span, &open).ok()?;
                self.deduce(&expected, actual.get(index)?, &mut deduced);
            }
        }
        let flattened = deduced
            .into_iter()
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .flat_map(|binding| {
                if let Binding::Pack(pack) = binding {
                    pack
                } else {
                    vec![binding]
                }
            });
        let mut context = around.clone();
        self.bind(&definition.template, flattened.collect(), &mut context)
            .ok()?;
        let written = self.arguments(pattern, &context).ok()?;
        let expected = self.bind(general, written, &mut around.clone()).ok()?;
        (expected.len() == actual.len()
            && expected
                .iter()
                .zip(actual)
                .all(|(expected, actual)| self.is_same(expected, actual)))
        .then_some(context)
    }

    /// The specialisations that may be for these arguments.
    fn candidates(&mut self, record: usize, arguments: &[Binding]) -> Vec<usize> {
        let declared = &self.model.records[record];
        let all = 0..declared.specialisations.len();
        if all.len() <= 8 || self.model.scopes[declared.scope].is_templated {
            return all.collect();
        }
        if !self.memory.specialisations.contains_key(&record) {
            // Their arguments may use this template, which meanwhile tries them all.
            self.memory.specialisations.insert(
                record,
                Index {
                    others: all.collect(),
                    ..Index::default()
                },
            );
            let mut index = Index::default();
            let steps_left = self.steps_left;
            for (position, (pattern, definition)) in declared.specialisations.iter().enumerate() {
                let mut around = Context::new(
                    self.model.scopes[definition.scope]
                        .parent
                        .unwrap_or(declared.scope),
                );
                let written = definition
                    .template
                    .is_empty()
                    .then(|| self.arguments(*pattern, &around).ok())
                    .flatten();
                match written
                    .and_then(|written| self.bind(&declared.template, written, &mut around).ok())
                {
                    Some(bound) => {
                        let spelling = self.spell_arguments(
                            &declared.template,
                            &bound,
                            Context::new(declared.scope),
                        );
                        index.explicit.entry(spelling).or_insert(position);
                    }
                    None => index.others.push(position),
                }
                self.steps_left = if self.steps_left == 0 { 0 } else { steps_left };
            }
            self.memory.specialisations.insert(record, index);
        }
        let spelling =
            self.spell_arguments(&declared.template, arguments, Context::new(declared.scope));
        let index = &self.memory.specialisations[&record];
        index
            .explicit
            .get(&spelling)
            .into_iter()
            .chain(&index.others)
            .copied()
            .collect()
    }
}
