//! Matching up the kernels and variables that different readings found.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Describer;
use crate::model::ScopeId;
use crate::parse::{KernelDeclaration, VariableDeclaration};
use crate::reading::Reading;
use crate::resolve::Candidate;
use crate::symbol::{Symbol, sym};
use crate::target::Targets;
use crate::token::Offset;
use crate::{Kernel, Parameter, Reach, TemplateParameter, Type, Variable};

/// How many overloads a template is compared with, which keeps the work linear.
const MOST_COMPARED: usize = 64;

/// A namespace and a name.
type Key<'a> = (&'a [String], Symbol);

/// One kernel, with all that any reading says of it.
struct Merged<'a> {
    declaration: &'a KernelDeclaration,
    template: Option<Vec<TemplateParameter>>,
    parameters: Vec<Parameter>,
    targets: Targets,
    nodes: Vec<usize>,
    /// The last reading that defined it.
    reading: usize,
    has_alternatives: bool,
}

#[derive(Default)]
struct Kernels<'a> {
    merged: Vec<Merged<'a>>,
    /// Indexes into `merged`.
    overloads: HashMap<Key<'a>, Vec<usize>>,
    /// Prototypes and specialisations.
    companions: HashMap<Key<'a>, Vec<&'a KernelDeclaration>>,
    /// The prototypes that go with one of several overloads, by their parameters' types.
    own_prototypes: HashMap<(Key<'a>, Vec<Type>), Vec<&'a KernelDeclaration>>,
}

/// A kernel as the unit shows it, as the resolver sees it, and by its nodes.
type Described<'a> = (Kernel, Candidate<'a>, Vec<usize>);

fn types(parameters: &[Parameter]) -> impl Iterator<Item = &Type> {
    parameters.iter().map(|it| &it.ty)
}

impl Merged<'_> {
    /// Templates that differ only in their `enable_if` are one kernel to a caller.
    fn is_alternative_to(&self, other: &Merged) -> bool {
        let (Some(own), Some(others)) = (&self.template, &other.template) else {
            return false;
        };
        let kinds = own.iter().map(|it| &it.kind);
        self.has_types_of(other) && kinds.eq(others.iter().map(|it| &it.kind))
    }

    fn has_types_of(&self, other: &Merged) -> bool {
        types(&self.parameters).eq(types(&other.parameters))
    }
}

impl<'a> Describer<'a> {
    /// The kernels in source order.
    pub(super) fn kernels(&mut self, readings: &'a [Reading]) -> Vec<Described<'a>> {
        let mut all = Kernels::default();
        for (number, reading) in readings.iter().enumerate() {
            for declaration in self.definitions(reading, &mut all) {
                let (template, parameters) = self.resolver().signature(declaration);
                let new = Merged {
                    declaration,
                    template,
                    parameters,
                    targets: reading.targets,
                    nodes: Vec::from_iter(self.slices.node_at(declaration.name)),
                    reading: number,
                    has_alternatives: false,
                };
                self.merge(new, reading, &mut all);
            }
        }
        self.assign_prototypes(&mut all);
        let mut merged = std::mem::take(&mut all.merged);
        if readings.len() > 1 {
            merged.sort_by_key(|it| self.place(it));
        }
        merged.into_iter().map(|it| self.kernel(it, &all)).collect()
    }

    fn key(&self, scope: ScopeId, name: usize) -> Key<'a> {
        (
            &self.model.scopes[scope].path,
            self.model.stream.symbol(name),
        )
    }

    fn place(&self, kernel: &Merged) -> Offset {
        self.model.stream.token(kernel.declaration.name).start
    }

    /// The kernels that a reading defines. Its other declarations become their companions.
    fn definitions(
        &self,
        reading: &'a Reading,
        all: &mut Kernels<'a>,
    ) -> Vec<&'a KernelDeclaration> {
        let key = |kernel: &KernelDeclaration| self.key(kernel.scope, kernel.name);
        let declared = reading.parsed.kernels.iter();
        let (mut definitions, others): (Vec<_>, Vec<_>) =
            declared.partition(|it| it.has_body && !it.is_specialisation());
        for other in &others {
            all.companions.entry(key(other)).or_default().push(other);
        }
        // A template may have no body but in its specialisations.
        let templates = definitions.iter().filter(|it| it.template.is_some());
        let mut defined: HashSet<Key> = templates.map(|it| key(it)).collect();
        definitions.extend(others.iter().filter(|other| {
            other.template.is_some()
                && !other.is_specialisation()
                && all.companions[&key(other)].iter().any(|it| it.has_body)
                && defined.insert(key(other))
        }));
        definitions
    }

    fn merge(&self, new: Merged<'a>, reading: &Reading, all: &mut Kernels<'a>) {
        let key = self.key(new.declaration.scope, new.declaration.name);
        let overloads = all.overloads.entry(key).or_default();
        let merged = &mut all.merged;
        let earlier = overloads.iter().take_while(|_| new.reading > 0);
        let earlier = earlier.filter(|&&it| merged[it].reading < new.reading);
        let same = (earlier
            .clone()
            .find(|&&it| self.place(&merged[it]) == self.place(&new)))
        .or_else(|| earlier.clone().find(|&&it| merged[it].has_types_of(&new)));
        let mut compared = overloads.iter().take(MOST_COMPARED);
        let alternative = || compared.find(|&&it| merged[it].is_alternative_to(&new));
        if let Some(&index) = same.or_else(alternative) {
            let known = &mut merged[index];
            known.has_alternatives |= same.is_none();
            known.targets = known.targets.or(new.targets);
            known.reading = new.reading;
            known.nodes.extend(new.nodes);
        } else if let &[only] = overloads.as_slice()
            && merged[only].reading < new.reading
            && self.count_definitions(key.1, reading) == 1
        {
            // The preferred target's signature stands, so the kernel does not exist for these.
            merged[only].nodes.extend(new.nodes);
        } else {
            overloads.push(merged.len());
            merged.push(new);
        }
    }

    fn count_definitions(&self, name: Symbol, reading: &Reading) -> usize {
        let defined = reading.parsed.kernels.iter().filter(|it| it.has_body);
        defined
            .filter(|it| self.model.stream.symbol(it.name) == name)
            .count()
    }

    /// A prototype of one of several overloads goes with that one alone.
    fn assign_prototypes(&mut self, all: &mut Kernels<'a>) {
        let is_overloaded = |key: &Key| all.overloads.get(key).is_some_and(|it| it.len() > 1);
        for (key, others) in all.companions.iter_mut().filter(|it| is_overloaded(it.0)) {
            for prototype in others.extract_if(.., |other| other.template.is_none()) {
                let (_, parameters) = self.resolver().signature(prototype);
                let key = (*key, types(&parameters).cloned().collect());
                all.own_prototypes.entry(key).or_default().push(prototype);
            }
        }
    }

    fn kernel(&self, merged: Merged<'a>, all: &Kernels<'a>) -> Described<'a> {
        let definition = merged.declaration;
        let key = self.key(definition.scope, definition.name);
        let overload = (key, types(&merged.parameters).cloned().collect());
        let companions = [all.companions.get(&key), all.own_prototypes.get(&overload)];
        let companions = (companions.into_iter().flatten().flatten().copied())
            .filter(|it| it.template.is_some() == definition.template.is_some());
        let mut nodes = merged.nodes;
        nodes.extend(
            companions
                .clone()
                .filter_map(|it| self.slices.node_at(it.name)),
        );
        let candidate = Candidate {
            definition,
            prototypes: companions.filter(|it| !it.is_specialisation()).collect(),
            has_alternatives: merged.has_alternatives,
        };
        let mut name = self.name(definition.name, definition.scope, definition.span);
        if let Some(first) = candidate.prototypes.first().filter(|_| name.doc.is_empty()) {
            name.doc = self.doc(first.span);
        }
        let any = |by_node: &[bool]| nodes.iter().any(|&node| by_node[node]);
        let host_library = nodes.iter().find_map(|&it| self.slices.host_libraries[it]);
        let kernel = Kernel {
            name,
            template: merged.template,
            parameters: merged.parameters,
            guard: merged.targets.guard(),
            chunks: self.chunks(&nodes),
            reaches: Reach {
                mutable_state: any(&self.slices.reaches_mutable_state),
                function_address: any(&self.slices.reaches_function_address),
                device_runtime: any(&self.slices.uses_device_runtime),
            },
            host_library: host_library.map(|name| self.model.symbols.text(name).into()),
            is_tile: self
                .model
                .stream
                .find(definition.span, &[sym::TILE_GLOBAL])
                .is_some(),
        };
        (kernel, candidate, nodes)
    }

    /// The variables that are kept, each with its nodes.
    pub(super) fn variables(&mut self, readings: &'a [Reading]) -> Vec<(Variable, Vec<usize>)> {
        let mut merged: Vec<(&VariableDeclaration, Targets, Vec<usize>)> = Vec::new();
        let mut indexes: HashMap<Key, usize> = HashMap::new();
        for reading in readings {
            for variable in &reading.parsed.variables {
                let node = self.slices.node_at(variable.name);
                let Some(node) = node.filter(|&node| self.slices.kept.is_whole(node)) else {
                    continue;
                };
                let key = self.key(variable.scope, variable.name);
                let index = *indexes.entry(key).or_insert(merged.len());
                if index == merged.len() {
                    merged.push((variable, Targets::default(), Vec::new()));
                }
                let (declaration, targets, nodes) = &mut merged[index];
                if declaration.is_extern && !variable.is_extern {
                    *declaration = variable;
                }
                *targets = targets.or(reading.targets);
                nodes.push(node);
            }
        }
        let describe =
            |(declaration, targets, nodes): (&VariableDeclaration, Targets, Vec<usize>)| {
                let variable = Variable {
                    name: self.name(declaration.name, declaration.scope, declaration.span),
                    ty: self.resolver().variable_type(declaration),
                    in_constant_memory: declaration.in_constant_memory,
                    is_managed: declaration.is_managed,
                    is_const: declaration.is_const,
                    guard: targets.guard(),
                    chunks: self.chunks(&nodes),
                };
                (variable, nodes)
            };
        merged.into_iter().map(describe).collect()
    }

    fn chunks(&self, nodes: &[usize]) -> Vec<usize> {
        let chunks = nodes.iter().filter_map(|&node| self.slices.chunk_of[node]);
        BTreeSet::from_iter(chunks).into_iter().collect()
    }
}
