//! A block once it has been read, and the questions that it answers.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use crate::model::Model;
use crate::resolve::{Memory, Resolver, reason, unknown_element};
use crate::slice::Graph;
use crate::{Enum, Error, File, Instance, Kernel, Macros, Position, Record, Slicing, Variable};
use crate::{Export, Field, Layout, Name, Parameter, Type};

/// The declarations of a block, and its text made ready for a device compiler.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The root text, then every local file that it reaches in any `#if` branch.
    pub files: Vec<File>,
    /// Every path at which a header was looked for, whether or not one was there.
    pub tried_paths: BTreeSet<PathBuf>,
    /// Where stand-ins and host code are compiled. A warning there is not the user's to mend.
    pub host_extents: Vec<Range<Position>>,
    /// What a compile can leave out of `files`, and what it must add.
    pub slicing: Slicing,
    /// Every kernel that has a body, in source order. Overloads share a name.
    pub kernels: Vec<Kernel>,
    /// The answer to each of [`Input::instances`](crate::Input::instances).
    pub instances: Vec<Result<Instance, String>>,
    /// The kernel instances that the text instantiates explicitly, for every GPU and toolkit.
    pub instantiations: Vec<Instance>,
    /// The answer to each of [`Input::types`](crate::Input::types).
    pub types: Vec<Result<Type, String>>,
    /// The answer to each of [`Input::exports`](crate::Input::exports).
    pub exports: Vec<Export>,
    /// The `__constant__` and `__device__` variables at namespace scope.
    pub variables: Vec<Variable>,
    /// Structs, classes and unions.
    pub records: Vec<Record>,
    /// Named enums.
    pub enums: Vec<Enum>,
    /// What a `-D` flag can set.
    pub macros: Macros,
    /// The includes that were taken for host headers and left out, as written.
    pub skipped_includes: Vec<String>,
    /// What is wrong with the text. The other fields then hold what could still be read.
    pub errors: Vec<Error>,
    pub(crate) knowledge: Arc<Knowledge>,
}

/// What answering a unit's questions takes.
#[derive(Default)]
pub struct Knowledge {
    pub model: Model,
    pub memory: Mutex<Memory>,
    /// By the index of the field's name.
    pub field_docs: HashMap<usize, String>,
    pub graph: Graph,
    pub kernel_nodes: Vec<Vec<usize>>,
    pub variable_nodes: Vec<Vec<usize>>,
}

impl fmt::Debug for Knowledge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Knowledge").finish_non_exhaustive()
    }
}

impl Unit {
    /// The identifiers of its text once macros are expanded, each as often as it occurs.
    pub fn expanded_names(&self) -> impl Iterator<Item = &str> {
        let model = &self.knowledge.model;
        let names = model.stream.tokens.iter().filter(|it| it.is_name());
        names.map(|it| model.symbols.text(it.symbol))
    }

    /// A type of this unit as a C++ type-id that means the same in any scope, such as
    /// `::ns::Foo<float, 4> const*`.
    ///
    /// The enclosing template's parameters are `$0`, `$1`, …. Arrays and function types go through
    /// the alias templates `::__cuda_inline::__array<T, N>` and `::__cuda_inline::__identity<T>`, which
    /// the caller declares.
    pub fn spell(&self, ty: &Type) -> String {
        self.ask(|resolver| resolver.spell(ty))
    }

    /// As [`Unit::spell`], for the type that a parameter is declared with.
    pub fn spell_parameter(&self, parameter: &Parameter) -> String {
        self.ask(|resolver| resolver.spell_parameter(parameter))
    }

    /// Whether a compiler could lay out a value of this type, although we cannot. Of the types that
    /// depend on template parameters only a tag counts, since we may yet see into an instance.
    pub fn is_unseen(&self, ty: &Type) -> bool {
        match ty {
            Type::Unknown { reason, .. } if reason == reason::TAG => true,
            Type::Unknown { .. } | Type::Record(..) if !ty.is_dependent() => {
                self.layout(ty).is_err_and(|it| reason::is_only_unseen(&it))
            }
            _ => false,
        }
    }

    /// Where the bytes of a type of this unit lie.
    ///
    /// # Errors
    ///
    /// The reason, as a lower-case clause, if the type is unknown or incomplete, depends on a
    /// template parameter, or cannot be copied byte by byte.
    pub fn layout(&self, ty: &Type) -> Result<Layout, String> {
        if let Some(reason) = unknown_element(ty) {
            return Err(reason.into());
        }
        let placement = self.ask(|resolver| resolver.placement(ty))?;
        let Knowledge {
            model, field_docs, ..
        } = &*self.knowledge;
        let field = |(name, ty, offset)| {
            let doc = field_docs.get(&name).cloned().unwrap_or_default();
            let name = model.text(name).into();
            (Field { name, ty, doc }, offset)
        };
        let fields = placement.fields;
        Ok(Layout {
            size: placement.size,
            align: placement.align,
            has_own_copying: placement.has_own_copying,
            fields: fields.map(|it| it.into_iter().map(field).collect()),
        })
    }

    /// The names of the records, and then of the enums.
    pub fn type_names(&self) -> impl DoubleEndedIterator<Item = &Name> {
        let records = self.records.iter().map(|it| &it.name);
        records.chain(self.enums.iter().map(|it| &it.name))
    }

    /// The fields of a record: as laid out, or else as its template declares them.
    pub fn fields(&self, ty: &Type) -> Vec<Field> {
        match (ty, self.layout(ty).map(|it| it.fields)) {
            (_, Ok(Some(fields))) => fields.into_iter().map(|it| it.0).collect(),
            (Type::Record(index, _), _) => self.records[*index]
                .plain_fields
                .clone()
                .unwrap_or_default(),
            _ => Vec::new(),
        }
    }

    /// The indexes of the variables that a kernel may use, in order. It goes by names, so it may
    /// list too many but never too few.
    pub fn variables_reached(&self, kernel: usize) -> Vec<usize> {
        let variables = &self.knowledge.variable_nodes;
        let nodes = self.knowledge.kernel_nodes.get(kernel);
        let Some(nodes) = nodes.filter(|_| !variables.is_empty()) else {
            return Vec::new();
        };
        let reached = self.knowledge.graph.reachable(nodes.iter().copied());
        (0..variables.len())
            .filter(|&variable| variables[variable].iter().any(|&node| reached[node]))
            .collect()
    }

    fn ask<T>(&self, question: impl FnOnce(&mut Resolver) -> T) -> T {
        let memory = &self.knowledge.memory;
        let mut memory = memory.lock().unwrap_or_else(PoisonError::into_inner);
        question(&mut Resolver::new(&self.knowledge.model, &mut memory))
    }
}
