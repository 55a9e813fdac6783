//! The questions that a unit answers after it has been read.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use crate::model::Model;
use crate::resolve::{Memory, Resolver, unknown_element};
use crate::slice::Graph;
use crate::{Field, Layout, Type, Unit};

/// What answering them takes.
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
    /// A type of this unit as a C++ type-id that means the same in any scope, such as
    /// `::ns::Foo<float, 4> const*`.
    ///
    /// The enclosing template's parameters are `$0`, `$1`, …. Arrays and function types go through
    /// the alias templates `::__cuda_inline::array<T, N>` and `::__cuda_inline::identity<T>`, which
    /// the caller declares.
    pub fn spell(&self, ty: &Type) -> String {
        self.ask(|resolver| resolver.spell(ty))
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
        let shape = self.ask(|resolver| resolver.shape(ty))?;
        let field = |(name, ty, offset)| {
            let doc = self
                .knowledge
                .field_docs
                .get(&name)
                .cloned()
                .unwrap_or_default();
            (
                Field {
                    name: self.knowledge.model.text(name).into(),
                    ty,
                    doc,
                },
                offset,
            )
        };
        Ok(Layout {
            size: shape.size,
            align: shape.align,
            fields: shape
                .fields
                .map(|fields| fields.into_iter().map(field).collect()),
        })
    }

    /// The indexes of the variables that a kernel may use, in order. It goes by names, so it may
    /// list too many but never too few.
    pub fn variables_reached(&self, kernel: usize) -> Vec<usize> {
        let Knowledge {
            graph,
            kernel_nodes,
            variable_nodes,
            ..
        } = &*self.knowledge;
        let Some(nodes) = kernel_nodes
            .get(kernel)
            .filter(|_| !variable_nodes.is_empty())
        else {
            return Vec::new();
        };
        let reached = graph.reachable(nodes.iter().copied());
        (0..variable_nodes.len())
            .filter(|&variable| variable_nodes[variable].iter().any(|&node| reached[node]))
            .collect()
    }

    fn ask<T>(&self, question: impl FnOnce(&mut Resolver) -> T) -> T {
        let mut memory = self
            .knowledge
            .memory
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        question(&mut Resolver::new(&self.knowledge.model, &mut memory))
    }
}
