//! Choosing the definition that a record's template arguments select.

use std::cmp::Reverse;
use std::collections::hash_map::{Entry, HashMap};

use super::{Binding, Context, Resolver};
use crate::model::{Definition, Naming, RecordDeclaration, TemplateParameterDeclaration};
use crate::symbol::sym;
use crate::token::Span;
use crate::value::Outcome;
use crate::{Argument, Type};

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
        let own: Vec<Binding> = own.iter().map(|it| self.binding_of(it)).collect();
        let is_dependent = || Type::Record(record, arguments.to_vec()).is_dependent();
        if !declared.specialisations.is_empty() && is_dependent() {
            return Err("it depends on a template parameter".into());
        }
        let best = self.best_specialisation(record, &own, &outside)?;
        let (definition, mut context) = match (best, &declared.definition, declared.naming) {
            (Some(best), ..) => best,
            (None, Some(definition), _) => {
                let mut context = outside;
                self.bind(&definition.template, own, &mut context)?;
                (definition, context)
            }
            // Real code would not use it if none of them suited.
            (None, None, _) if !declared.specialisations.is_empty() => {
                return Err("only a compiler can tell which specialisation it is".into());
            }
            (None, None, Naming::Own(at)) => {
                return Err(format!(
                    "`{}` is declared but not defined",
                    self.model.text(at)
                ));
            }
            (None, None, _) => return Err("`its type` is declared but not defined".into()),
        };
        (context.scope, context.arguments) = (definition.scope, arguments.to_vec());
        Ok((definition, context))
    }

    fn best_specialisation(
        &mut self,
        record: usize,
        own: &[Binding],
        outside: &Context,
    ) -> Outcome<Option<(&'a Definition, Context)>> {
        let declared = &self.model.records[record];
        let mut best = None;
        let mut best_rank = None;
        for candidate in self.candidates(record, own) {
            let (pattern, definition) = &declared.specialisations[candidate];
            let around = outside.within(self.model.outside(definition.scope));
            // This stands in for partial ordering: fewer parameters, then a longer pattern.
            let rank = Some((
                Reverse(definition.template.len()),
                pattern.end - pattern.start,
            ));
            self.step()?;
            if best_rank < rank
                && let Some(context) =
                    self.specialise(&declared.template, *pattern, definition, own, around)
                && self.meets_concepts(definition, &context)?
            {
                (best, best_rank) = (Some((definition, context)), rank);
            }
        }
        Ok(best)
    }

    fn meets_concepts(&mut self, definition: &Definition, context: &Context) -> Outcome<bool> {
        let mut parameters = definition.template.iter();
        parameters.try_fold(true, |so_far, it| {
            Ok(so_far && self.meets_concept(it, context)?)
        })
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
        let mut flattened = Vec::new();
        for binding in deduced {
            match binding? {
                Binding::Pack(pack) => flattened.extend(pack),
                other => flattened.push(other),
            }
        }
        let mut context = around.clone();
        self.bind(&definition.template, flattened, &mut context)
            .ok()?;
        let written = self.arguments(pattern, &context).ok()?;
        let expected = self.bind(general, written, &mut around.clone()).ok()?;
        let mut pairs = expected.iter().zip(actual);
        (expected.len() == actual.len() && pairs.all(|(a, b)| self.is_same(a, b)))
            .then_some(context)
    }

    /// The specialisations that may be for these arguments.
    fn candidates(&mut self, record: usize, arguments: &[Binding]) -> Vec<usize> {
        let declared = &self.model.records[record];
        let all = 0..declared.specialisations.len();
        if all.len() <= 8 || self.model.scopes[declared.scope].is_templated {
            return all.collect();
        }
        if let Entry::Vacant(slot) = self.memory.specialisations.entry(record) {
            // Their arguments may use this template, which meanwhile tries them all.
            slot.insert(Index::default()).others = all.collect();
            let index = self.index(declared);
            self.memory.specialisations.insert(record, index);
        }
        let spelling =
            self.spell_arguments(&declared.template, arguments, Context::new(declared.scope));
        let index = &self.memory.specialisations[&record];
        let explicit = index.explicit.get(&spelling).into_iter();
        explicit.chain(&index.others).copied().collect()
    }

    fn index(&mut self, declared: &RecordDeclaration) -> Index {
        let mut index = Index::default();
        let steps_left = self.steps_left;
        for (position, (pattern, definition)) in declared.specialisations.iter().enumerate() {
            let mut around = Context::new(self.model.outside(definition.scope));
            if definition.template.is_empty()
                && let Ok(written) = self.arguments(*pattern, &around)
                && let Ok(bound) = self.bind(&declared.template, written, &mut around)
            {
                let context = Context::new(declared.scope);
                let spelling = self.spell_arguments(&declared.template, &bound, context);
                index.explicit.entry(spelling).or_insert(position);
            } else {
                index.others.push(position);
            }
            self.steps_left = if self.steps_left == 0 { 0 } else { steps_left };
        }
        index
    }
}
