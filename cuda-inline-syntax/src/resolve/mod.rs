//! Works out what spans of tokens mean: types, constants and layouts.
//!
//! Nothing is worked out until a signature needs it. A template is read with its parameters bound
//! either to arguments or to placeholders; whatever cannot be seen through becomes a
//! [`Type::Unknown`] that can still be spelled.

mod concept;
mod constant;
mod declarator;
mod function;
mod instance;
mod layout;
mod name;
pub mod reason;
mod record;
mod signature;
mod specialisation;
mod specifiers;
mod spell;
mod standard;
mod template;

use std::collections::HashMap;

pub use instance::Candidate;
pub use layout::unknown_element;

use crate::limits::{MAX_RESOLUTION_DEPTH, MAX_RESOLUTION_STEPS, MAX_TYPE_PARTS};
use crate::model::{Model, ScopeId};
use crate::symbol::Symbol;
use crate::token::Span;
use crate::value::{Outcome, Value};
use crate::{Argument, Qualifiers, Scalar, Type};

/// A type with its own qualifiers. An array's are its elements'.
#[derive(Clone, Debug, PartialEq)]
pub struct Qualified(pub Type, pub Qualifiers);

impl From<Type> for Qualified {
    fn from(ty: Type) -> Qualified {
        Qualified(ty, Qualifiers::default())
    }
}

/// What a template parameter or a `constexpr` function's variable stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    Type(Qualified),
    Value(Value),
    /// A value parameter of the template being described, by position.
    Placeholder(usize),
    Pack(Vec<Binding>),
    /// Something that can only be spelled, such as a template or a function.
    Opaque(String),
}

impl From<Type> for Binding {
    fn from(ty: Type) -> Binding {
        Binding::Type(ty.into())
    }
}

/// Where a span is read.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub scope: ScopeId,
    /// Inner ones last.
    pub bindings: Vec<(Symbol, Binding)>,
    /// The template arguments of the record that `scope` is in, if it is in one.
    pub arguments: Vec<Argument>,
}

impl Context {
    pub fn new(scope: ScopeId) -> Context {
        Context {
            scope,
            ..Context::default()
        }
    }

    /// The same bindings, seen from another scope.
    fn within(&self, scope: ScopeId) -> Context {
        Context {
            scope,
            ..self.clone()
        }
    }

    fn binding(&self, name: Symbol) -> Option<&Binding> {
        let bound = self.bindings.iter().rfind(|bound| bound.0 == name)?;
        Some(&bound.1)
    }
}

/// What is remembered from one question to the next.
#[derive(Debug, Default)]
pub struct Memory {
    /// The values of initialisers outside templates, by where they start.
    constants: HashMap<usize, Value>,
    /// The types of aliases outside templates, by where they come into scope.
    aliases: HashMap<usize, Qualified>,
    underlying: HashMap<usize, Scalar>,
    specialisations: HashMap<usize, specialisation::Index>,
    placements: HashMap<Type, layout::Placement>,
    /// [`Argument::Type`] has no qualifiers, so `const T` travels as an unknown type, by spelling.
    qualified: HashMap<String, Qualified>,
    /// What each reference refers to, by its spelling.
    referents: HashMap<String, Qualified>,
    /// How many questions have run out of steps.
    exhausted: usize,
    /// For an export, the text that has been read. Only there can a constant be floating-point.
    trail: Option<Vec<Span>>,
}

impl Memory {
    pub fn for_export() -> Memory {
        Memory {
            trail: Some(Vec::new()),
            ..Memory::default()
        }
    }

    pub fn trail(&self) -> &[Span] {
        self.trail.as_deref().unwrap_or_default()
    }

    fn has_reals(&self) -> bool {
        self.trail.is_some()
    }

    fn note_read(&mut self, span: Span) {
        self.trail.iter_mut().for_each(|trail| trail.push(span));
    }
}

pub struct Resolver<'a> {
    model: &'a Model,
    memory: &'a mut Memory,
    depth: usize,
    steps_left: usize,
}

impl<'a> Resolver<'a> {
    /// A resolver for one question.
    pub fn new(model: &'a Model, memory: &'a mut Memory) -> Resolver<'a> {
        // Each runaway halves what later ones may spend, so that many of them stay quick.
        let steps_left = MAX_RESOLUTION_STEPS >> (memory.exhausted / 2).min(6);
        Resolver {
            model,
            memory,
            depth: 0,
            steps_left,
        }
    }

    fn step(&mut self) -> Outcome<()> {
        self.memory.exhausted += usize::from(self.steps_left == 1);
        self.steps_left = self
            .steps_left
            .checked_sub(1)
            .ok_or("it takes too many steps to work out")?;
        Ok(())
    }

    /// Runs `work` one level deeper.
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.step()?;
        if self.depth >= MAX_RESOLUTION_DEPTH {
            return Err("it refers to itself, or nests too deeply".into());
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }
}

fn check_size(ty: &Type) -> Outcome<()> {
    let mut parts = 0;
    let is_too_large = ty.any_part(&mut |part| {
        parts += match part {
            Type::Unknown { spelling, .. } => 1 + spelling.len() / 32,
            _ => 1,
        };
        parts > MAX_TYPE_PARTS
    });
    if is_too_large {
        Err(format!("it has more than {MAX_TYPE_PARTS} parts"))
    } else {
        Ok(())
    }
}
