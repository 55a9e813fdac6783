//! What the parser declares. Types and values are kept as spans of tokens and worked out on
//! demand, which is also how a template is instantiated: by reading it again with its arguments.

use std::collections::HashMap;

use crate::limits::MAX_SCOPE_DEPTH;
use crate::stream::Stream;
use crate::symbol::{Symbol, Symbols, sym};
use crate::token::Span;

pub type ScopeId = usize;

#[derive(Debug, Default)]
pub struct Model {
    pub stream: Stream,
    pub symbols: Symbols,
    /// Each reading has a global scope of its own.
    pub scopes: Vec<Scope>,
    pub entries: HashMap<(ScopeId, Symbol), Vec<Declared>>,
    /// Records and enums are shared between readings; the first definition stands.
    pub records: Vec<RecordDeclaration>,
    pub enums: Vec<EnumDeclaration>,
    /// The enums that have a place in the unit.
    pub named_enums: Vec<usize>,
    /// What the `struct` or `enum` keyword at an index defines, and the index after it.
    pub defined_at: HashMap<usize, (Entity, usize)>,
}

#[derive(Debug, Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    /// Its own name and those around it, which identify it in any reading.
    pub path: Vec<String>,
    /// The record whose body it is.
    pub record: Option<usize>,
    /// Whether it is, or is inside, a template.
    pub is_templated: bool,
    /// The namespaces that it sees into: inline and anonymous ones, and those that it uses.
    pub imports: Vec<ScopeId>,
    pub bases: Vec<Span>,
    /// The names of the parameters of the template whose body it is.
    pub template_parameters: Vec<Symbol>,
}

#[derive(Debug)]
pub struct Declared {
    /// The index from which it is in scope.
    pub since: usize,
    pub entity: Entity,
}

#[derive(Clone, Debug)]
pub enum Entity {
    Namespace(ScopeId),
    Record(usize),
    Enum(usize),
    /// An enum, and a place in it.
    Enumerator(usize, usize),
    Alias(Template, Typed),
    /// A variable, with its initialiser if it is a constant.
    Variable(Template, Typed, Option<Span>),
    /// A `constexpr` function: its result type, its parameters and its body.
    Function(Template, Span, Span, Span),
    /// A concept, with its condition.
    Concept(Template, Span),
    /// A device function, which is only ever spelled.
    Opaque,
    /// Another name for what a path names.
    Using(Span),
}

/// The two halves of a declaration, which are apart in `int a, *b;`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Typed {
    pub specifiers: Span,
    pub declarator: Span,
}

impl From<Span> for Typed {
    fn from(specifiers: Span) -> Typed {
        let declarator = Span::default();
        Typed {
            specifiers,
            declarator,
        }
    }
}

pub type Template = Vec<TemplateParameterDeclaration>;

#[derive(Clone, Debug)]
pub struct TemplateParameterDeclaration {
    pub name: Option<Symbol>,
    /// All of it but the default.
    pub span: Span,
    pub takes: Takes,
    pub is_pack: bool,
    /// The concept that a type must meet.
    pub concept: Option<Span>,
    pub default: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Type,
    Value,
    Template,
}

/// How a record or an enum can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// By the name at this index: its tag, or its first `typedef`.
    Own(usize),
    /// As the type of the variable or field at this index.
    TypeOf(usize),
    /// Not at all. Its keyword is at this index.
    Nameless(usize),
}

impl Naming {
    pub fn at(self) -> usize {
        let (Naming::Own(at) | Naming::TypeOf(at) | Naming::Nameless(at)) = self;
        at
    }
}

#[derive(Debug)]
pub struct RecordDeclaration {
    pub naming: Naming,
    pub scope: ScopeId,
    pub template: Template,
    /// The declaration that holds its definition, or else its first.
    pub span: Span,
    pub definition: Option<Definition>,
    /// Each specialisation, with the arguments that it is for.
    pub specialisations: Vec<(Span, Definition)>,
}

#[derive(Debug, Default)]
pub struct Definition {
    pub template: Template,
    pub scope: ScopeId,
    pub is_union: bool,
    pub attributes: [Span; 2],
    /// The cap that `#pragma pack` puts on its members' alignment.
    pub pack: Option<u64>,
    pub fields: Vec<FieldDeclaration>,
    pub has_hidden_base: bool,
    /// Whether it is not plain old data in C++03's sense, so that its tail padding is reused.
    pub is_elaborate: bool,
    /// Whether it has a copy operation or a destructor for the device.
    pub has_own_copying: bool,
    /// Why it cannot be copied to the device byte by byte.
    pub defect: Option<&'static str>,
}

#[derive(Debug)]
pub struct FieldDeclaration {
    pub name: Option<usize>,
    pub typed: Typed,
    pub width: Option<Span>,
    pub is_public: bool,
    /// The index after its initialiser.
    pub end: usize,
}

#[derive(Debug)]
pub struct EnumDeclaration {
    pub naming: Naming,
    /// The scope of its enumerators.
    pub scope: ScopeId,
    pub span: Span,
    pub underlying: Option<Span>,
    pub is_scoped: bool,
    pub enumerators: Vec<EnumeratorDeclaration>,
    /// Its place in [`Model::named_enums`].
    pub index: Option<usize>,
}

#[derive(Debug)]
pub struct EnumeratorDeclaration {
    pub span: Span,
    /// The last initialiser up to it, and how many enumerators on from that it is.
    pub base: Option<Span>,
    pub step: i128,
}

impl Model {
    pub fn text(&self, at: usize) -> &str {
        self.symbols.text(self.stream.symbol(at))
    }

    pub fn declared_in(&self, scope: ScopeId, name: Symbol) -> &[Declared] {
        self.entries.get(&(scope, name)).map_or(&[], Vec::as_slice)
    }

    /// What `name` may mean in `scope` or a namespace that it sees into, and where that is.
    pub fn entries_in(
        &self,
        scope: ScopeId,
        name: Symbol,
        before: usize,
    ) -> Option<(ScopeId, &[Declared])> {
        let mut scopes = vec![scope];
        let mut next = 0;
        while let Some(&scope) = scopes.get(next) {
            let entries = self.declared_in(scope, name);
            let entries = &entries[..entries.partition_point(|entry| entry.since <= before)];
            if !entries.is_empty() {
                return Some((scope, entries));
            }
            for import in self.scopes[scope].imports.iter().take(MAX_SCOPE_DEPTH) {
                if scopes.len() < MAX_SCOPE_DEPTH && !scopes.contains(import) {
                    scopes.push(*import);
                }
            }
            next += 1;
        }
        None
    }

    /// The scope around `scope`, or itself if that is global.
    pub fn outside(&self, scope: ScopeId) -> ScopeId {
        self.scopes[scope].parent.unwrap_or(scope)
    }

    pub fn global_scope(&self, mut scope: ScopeId) -> ScopeId {
        while let Some(parent) = self.scopes[scope].parent {
            scope = parent;
        }
        scope
    }

    /// The namespace or record that a path names, seen from `scope`, template arguments ignored.
    pub fn find_path(&self, mut scope: ScopeId, path: Span) -> Option<&Entity> {
        let mut at = path.start;
        let mut is_qualified = self.stream.symbol(at) == sym::SCOPE;
        if is_qualified {
            (scope, at) = (self.global_scope(scope), at + 1);
        }
        loop {
            let entries = loop {
                match self.entries_in(scope, self.stream.symbol(at), usize::MAX) {
                    Some((_, entries)) => break entries,
                    None => scope = self.scopes[scope].parent.filter(|_| !is_qualified)?,
                }
            };
            let entity = entries
                .iter()
                .map(|entry| &entry.entity)
                .find(|entity| matches!(entity, Entity::Namespace(_) | Entity::Record(_)))?;
            at = 1 + if self.stream.symbol(at + 1) == sym::LESS {
                self.stream.after_angles(at + 1)?
            } else {
                at + 1
            };
            if at >= path.end {
                return Some(entity);
            }
            (scope, is_qualified) = (self.scope_of(entity)?, true);
        }
    }

    pub fn scope_of(&self, entity: &Entity) -> Option<ScopeId> {
        match *entity {
            Entity::Namespace(scope) => Some(scope),
            Entity::Record(record) => Some(self.records[record].definition.as_ref()?.scope),
            _ => None,
        }
    }

    /// The template parameters of a record and of those around it, outermost first.
    pub fn parameters_of(&self, record: usize) -> Vec<&TemplateParameterDeclaration> {
        let record = &self.records[record];
        let mut parameters = self.scopes[record.scope]
            .record
            .map_or_else(Vec::new, |outer| self.parameters_of(outer));
        parameters.extend(&record.template);
        parameters
    }
}
