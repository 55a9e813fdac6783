//! Puts what was found into the public form.

mod drift;
mod export;
mod instantiation;
mod merge;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::model::{Entity, Model, Naming, ScopeId};
use crate::preprocess::Findings;
use crate::reading::Reading;
use crate::resolve::{Candidate, Context, Memory, Resolver};
use crate::slice::Slices;
use crate::source::Sources;
use crate::token::Span;
use crate::unit::Knowledge;
use crate::value::Outcome;
use crate::{Enum, Enumerator, Field, Input, Instance, Macros, Mention, Name, Record, Type, Unit};

struct Describer<'a> {
    model: &'a Model,
    sources: &'a Sources,
    slices: &'a Slices,
    memory: Memory,
}

pub fn describe(
    model: Model,
    mut sources: Sources,
    findings: Findings,
    readings: &[Reading],
    slices: Slices,
    input: &Input,
) -> Unit {
    let errors = sources.errors();
    let mut describer = Describer {
        model: &model,
        sources: &sources,
        slices: &slices,
        memory: Memory::default(),
    };
    describer.evaluate_in_order();
    let enums = model.named_enums.iter();
    let enums = enums.map(|&id| describer.enumeration(id)).collect();
    let field_docs = describer.field_docs();
    let records = (0..model.records.len()).map(|it| describer.record(it, &field_docs));
    let records = records.collect();
    let (kernels, candidates, kernel_nodes): (Vec<_>, Vec<_>, Vec<_>) =
        describer.kernels(readings).into_iter().collect();
    let (variables, variable_nodes) = describer.variables(readings).into_iter().unzip();
    let (instances, types) = describer.answer(input, readings.first(), &candidates);
    let instantiations = describer.instantiations(readings, &candidates);
    let memory = Mutex::new(describer.memory);

    let exports = |first| export::exports(&model, &sources, &findings, first, input);
    let exports = readings.first().map(exports).unwrap_or_default();
    let macros = macros(&model, &sources, &findings, &slices);
    let knowledge = Knowledge {
        model,
        memory,
        field_docs,
        graph: slices.graph,
        kernel_nodes,
        variable_nodes,
    };
    Unit {
        files: slices.files,
        tried_paths: sources.tried_paths,
        host_extents: slices.host_extents,
        slicing: slices.slicing,
        kernels,
        instances,
        instantiations,
        types,
        exports,
        variables,
        records,
        enums,
        macros,
        skipped_includes: findings.skipped_includes,
        errors,
        knowledge: Arc::new(knowledge),
    }
}

fn macros(model: &Model, sources: &Sources, findings: &Findings, slices: &Slices) -> Macros {
    let text = |name| model.symbols.text(name).to_string();
    let mention = |(&name, &at)| Mention {
        name: text(name),
        position: sources.position(at),
    };
    Macros {
        tunable: findings.tunable.iter().map(|&name| text(name)).collect(),
        fixed: findings.fixed.iter().map(mention).collect(),
        frozen: slices.frozen_macros.iter().map(mention).collect(),
    }
}

impl Describer<'_> {
    fn resolver(&mut self) -> Resolver<'_> {
        Resolver::new(self.model, &mut self.memory)
    }

    /// Resolves the instances and the types that the input asks about.
    fn answer(
        &mut self,
        input: &Input,
        reading: Option<&Reading>,
        kernels: &[Candidate],
    ) -> (Vec<Outcome<Instance>>, Vec<Outcome<Type>>) {
        let Some(reading) = reading else {
            return Default::default();
        };
        let global = Context::new(reading.parsed.global_scope);
        let mut trailers = reading.trailers.iter();
        let instances = (trailers.by_ref().take(input.instances.len()))
            .map(|&span| self.resolver().instance(span, &global, kernels))
            .collect();
        let types = (trailers.take(input.types.len()))
            .map(|&span| Ok(self.resolver().type_id(span, &global)?.0));
        (instances, types.collect())
    }

    /// Works through the constants and aliases in order, so that a long chain never nests deeply.
    fn evaluate_in_order(&mut self) {
        let entries = self.model.entries.iter();
        let plain = entries.filter(|((scope, _), _)| !self.model.scopes[*scope].is_templated);
        let mut entries: Vec<_> = plain
            .flat_map(|((scope, _), entries)| entries.iter().map(|entry| (entry, *scope)))
            .collect();
        entries.retain(|(entry, _)| match &entry.entity {
            Entity::Alias(template, _) | Entity::Variable(template, _, Some(_)) => {
                template.is_empty()
            }
            other => matches!(other, Entity::Enumerator(..)),
        });
        entries.sort_by_key(|(entry, _)| entry.since);
        for (entry, scope) in entries {
            self.resolver().remember(entry, scope);
        }
    }

    fn doc(&self, span: Span) -> String {
        let extent = self.model.stream.extent(span);
        self.sources.doc(extent.start, extent.end)
    }

    fn name(&self, at: usize, scope: ScopeId, declaration: Span) -> Name {
        Name {
            scope: self.model.scopes[scope].path.clone(),
            identifier: self.model.text(at).into(),
            position: self.sources.position(self.model.stream.token(at).start),
            doc: self.doc(declaration),
        }
    }

    /// A type without a tag is called after its variable, or else after its place in the unit.
    fn type_name(&self, naming: Naming, index: usize, scope: ScopeId, declaration: Span) -> Name {
        let mut name = self.name(naming.at(), scope, declaration);
        match naming {
            Naming::Own(_) => {}
            Naming::TypeOf(_) => name.identifier.push_str("_t"),
            Naming::Nameless(_) => name.identifier = format!("unnamed{index}"),
        }
        name
    }

    fn is_kept(&self, naming: Naming, declaration: Span) -> bool {
        let node = self.slices.node_at(declaration.start);
        !matches!(naming, Naming::Nameless(_))
            && node.is_some_and(|it| self.slices.kept.is_whole(it))
    }

    /// The doc comments of fields, by the index of their names.
    fn field_docs(&self) -> HashMap<usize, String> {
        let definitions = self.model.records.iter().flat_map(|record| {
            let specialisations = record.specialisations.iter().map(|it| &it.1);
            record.definition.iter().chain(specialisations)
        });
        let docs = definitions.flat_map(|it| &it.fields).filter_map(|field| {
            let span = Span::new(field.typed.specifiers.start, field.end);
            Some((field.name?, self.doc(span)))
        });
        docs.filter(|(_, doc)| !doc.is_empty()).collect()
    }

    fn record(&mut self, index: usize, docs: &HashMap<usize, String>) -> Record {
        let declared = &self.model.records[index];
        let form = self.resolver().record_form(index);
        let field = |(name, ty)| Field {
            name: self.model.text(name).into(),
            ty,
            doc: docs.get(&name).cloned().unwrap_or_default(),
        };
        Record {
            name: self.type_name(declared.naming, index, declared.scope, declared.span),
            template: form.template,
            plain_fields: form
                .plain_fields
                .map(|fields| fields.into_iter().map(field).collect()),
            align: form.align,
            is_defined: declared.definition.is_some() || !declared.specialisations.is_empty(),
            is_kept: self.is_kept(declared.naming, declared.span),
        }
    }

    fn enumeration(&mut self, id: usize) -> Enum {
        let model = self.model;
        let declared = &model.enums[id];
        let context = Context::new(declared.scope);
        let mut enumerators = Vec::new();
        for (index, enumerator) in declared.enumerators.iter().enumerate() {
            if let Ok(value) = self.resolver().enumerator(id, index, &context) {
                enumerators.push(Enumerator {
                    name: model.text(enumerator.span.start).into(),
                    value: value.number,
                    doc: self.doc(enumerator.span),
                });
            }
        }
        Enum {
            name: self.type_name(declared.naming, id, declared.scope, declared.span),
            underlying: self.resolver().underlying(id),
            enumerators,
            is_kept: self.is_kept(declared.naming, declared.span),
        }
    }
}
