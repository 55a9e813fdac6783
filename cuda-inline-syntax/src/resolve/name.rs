//! Name lookup.

use super::{Binding, Context, Qualified, Resolver};
use crate::Type;
use crate::model::{Declared, Entity, ScopeId, Typed};
use crate::symbol::{Symbol, sym};
use crate::token::Span;
use crate::value::{Outcome, Value};

/// What a name refers to.
pub enum Meaning<'a> {
    Bound(Binding),
    Namespace(ScopeId),
    /// A namespace or a template of a header that is not read, by its path.
    Foreign(String),
    /// A standard trait, by what its `type` or `value` is.
    Trait(Binding),
    /// A variable whose value is not known.
    Variable(Qualified),
    /// `constexpr` functions, with the template arguments that were written.
    Functions(&'a [Declared], Context, Vec<Binding>),
}

/// The declarations that a name has in one scope, and the context to read them in.
type Found<'a> = (&'a [Declared], Context);

/// One name of a path.
#[derive(Clone, Copy)]
struct Segment {
    at: usize,
    arguments: Option<Span>,
    /// Whether only a type or a namespace will do.
    wants_tag: bool,
}

impl<'a> Resolver<'a> {
    // path = "::"? name arguments? ("::" "template"? name arguments?)*
    pub(super) fn path(
        &mut self,
        path: Span,
        context: &Context,
        is_elaborated: bool,
    ) -> Outcome<Meaning<'a>> {
        let is_global = self.model.stream.symbol(path.start) == sym::SCOPE;
        let outer = is_global.then(|| Meaning::Namespace(self.model.global_scope(context.scope)));
        let rest = Span::new(path.start + usize::from(is_global), path.end);
        self.path_within(outer, rest, context, is_elaborated)
    }

    pub(super) fn path_within(
        &mut self,
        mut outer: Option<Meaning<'a>>,
        path: Span,
        context: &Context,
        is_elaborated: bool,
    ) -> Outcome<Meaning<'a>> {
        let stream = &self.model.stream;
        let mut at = path.start;
        while at < path.end {
            at += usize::from(stream.symbol(at) == sym::TEMPLATE);
            let end = if at + 1 < path.end && stream.symbol(at + 1) == sym::LESS {
                stream.after_angles(at + 1).unwrap_or(path.end)
            } else {
                at + 1
            };
            let segment = Segment {
                at,
                arguments: (end > at + 1).then(|| Span::new(at + 2, end - 1)),
                wants_tag: is_elaborated,
            };
            outer = Some(self.deeper(|this| match outer {
                None => this.unqualified(segment, context),
                Some(outer) => this.qualified(outer, segment, context),
            })?);
            at = end + 1;
        }
        outer.ok_or_else(|| "a name is missing".into())
    }

    fn unqualified(&mut self, segment: Segment, context: &Context) -> Outcome<Meaning<'a>> {
        let name = self.model.stream.symbol(segment.at);
        match context.binding(name) {
            Some(_) if segment.arguments.is_some() => {
                Err("it instantiates a template that is itself a parameter".into())
            }
            Some(binding) => Ok(Meaning::Bound(binding.clone())),
            None => match self.lookup(name, segment.at, context) {
                Some(found) => self.entity(found, segment, context),
                None => self.foreign("", segment.at, segment.arguments, context),
            },
        }
    }

    /// Looks outwards from `context` for what is in scope at `at`.
    pub(super) fn lookup(
        &mut self,
        name: Symbol,
        at: usize,
        context: &Context,
    ) -> Option<Found<'a>> {
        let mut scope = Some(context.scope);
        while let Some(id) = scope {
            if let Some((found_in, entries)) = self.model.entries_in(id, name, at) {
                return Some((entries, self.narrow(context, found_in)));
            }
            if !self.model.scopes[id].bases.is_empty()
                && let Some(found) = self.inherited(&self.narrow(context, id), name)
            {
                return Some(found);
            }
            scope = self.model.scopes[id].parent;
        }
        None
    }

    /// The declarations of a path, whose last name is at `last`.
    pub(super) fn declarations(
        &mut self,
        path: Span,
        last: usize,
        context: &Context,
    ) -> Option<Found<'a>> {
        let name = self.model.stream.symbol(last);
        if last <= path.start + 1 {
            return self.lookup(name, last, context);
        }
        match self.path(Span::new(path.start, last - 1), context, false) {
            Ok(Meaning::Namespace(scope)) => self.lookup(name, last, &Context::new(scope)),
            Ok(Meaning::Bound(Binding::Type(outer))) => self.member(&outer.0, name).ok()?,
            _ => None,
        }
    }

    /// The part of `context` that a scope around it sees.
    fn narrow(&self, context: &Context, scope: ScopeId) -> Context {
        if !self.model.scopes[scope].is_templated {
            return Context::new(scope);
        }
        let mut inner = context.within(scope);
        let record = self.model.scopes[scope].record;
        if let Some(record) = record.filter(|_| scope != context.scope) {
            let parameters = self.model.parameters_of(record);
            if !parameters.iter().any(|parameter| parameter.is_pack) {
                inner.arguments.truncate(parameters.len());
            }
        }
        inner
    }

    fn inherited(&mut self, derived: &Context, name: Symbol) -> Option<Found<'a>> {
        let scope = &self.model.scopes[derived.scope];
        // Bases are named from outside the class, which also keeps this from coming back here.
        let outside = derived.within(scope.parent?);
        scope.bases.iter().find_map(|&base| {
            let found = self.deeper(|this| {
                let base = this.type_id(base, &outside)?.0;
                this.member(&base, name)
            });
            found.ok().flatten()
        })
    }

    fn member(&mut self, ty: &Type, name: Symbol) -> Outcome<Option<Found<'a>>> {
        let context = match ty {
            Type::Record(record, arguments) => self.instantiate(*record, arguments)?.1,
            Type::Enum(index) => {
                Context::new(self.model.enums[self.model.named_enums[*index]].scope)
            }
            Type::Unknown { reason, .. } => return Err(reason.clone()),
            Type::Parameter(_) => return Err("it depends on a template parameter".into()),
            _ => return Ok(None),
        };
        let found = self.model.entries_in(context.scope, name, usize::MAX);
        Ok(match found {
            Some((_, entries)) => Some((entries, context)),
            None => self.inherited(&context, name),
        })
    }

    fn qualified(
        &mut self,
        outer: Meaning<'a>,
        segment: Segment,
        context: &Context,
    ) -> Outcome<Meaning<'a>> {
        let name = self.model.stream.symbol(segment.at);
        let found = match outer {
            Meaning::Namespace(scope) => match self.model.entries_in(scope, name, usize::MAX) {
                Some((found_in, entries)) => Some((entries, Context::new(found_in))),
                None => {
                    let path = self.model.scopes[scope].path.join("::");
                    return self.foreign(&path, segment.at, segment.arguments, context);
                }
            },
            Meaning::Foreign(path) => {
                return self.foreign(&path, segment.at, segment.arguments, context);
            }
            Meaning::Trait(result) => return Ok(Meaning::Bound(result)),
            Meaning::Bound(Binding::Type(Qualified(ty, _))) => match self.member(&ty, name)? {
                None => return self.inherited_trait(&ty, name),
                found => found,
            },
            _ => None,
        };
        let found = found
            .ok_or_else(|| format!("`{}` is not declared there", self.model.text(segment.at)))?;
        self.entity(found, segment, context)
    }

    /// Finds `value` or `type` in a record that derives from a standard trait.
    fn inherited_trait(&mut self, ty: &Type, name: Symbol) -> Outcome<Meaning<'a>> {
        if let (Type::Record(record, arguments), sym::VALUE | sym::TYPE) = (ty, name) {
            let inside = self.instantiate(*record, arguments)?.1;
            let outside = inside.within(self.model.outside(inside.scope));
            for &base in &self.model.scopes[inside.scope].bases {
                match self.path(base, &outside, false)? {
                    Meaning::Trait(result) => return Ok(Meaning::Bound(result)),
                    Meaning::Bound(Binding::Type(base)) => {
                        return self.deeper(|this| this.inherited_trait(&base.0, name));
                    }
                    _ => {}
                }
            }
        }
        let name = self.model.symbols.text(name);
        Err(format!("`{}` has no member `{name}`", self.spell(ty)))
    }

    fn entity(
        &mut self,
        (entries, mut place): Found<'a>,
        segment: Segment,
        context: &Context,
    ) -> Outcome<Meaning<'a>> {
        let is_tag = |it: &&Declared| matches!(it.entity, Entity::Record(_) | Entity::Enum(_));
        let tag = segment.wants_tag.then(|| entries.iter().rfind(is_tag));
        let entry = tag
            .flatten()
            .or(entries.last())
            .ok_or("it is not declared")?;
        let written = segment.arguments.map(|list| self.arguments(list, context));
        let written = written.transpose()?;
        Ok(Meaning::Bound(match &entry.entity {
            Entity::Namespace(scope) => return Ok(Meaning::Namespace(*scope)),
            Entity::Record(record) => self.record_type(*record, written, place, context)?.into(),
            Entity::Enum(id) => self.enum_type(*id)?.into(),
            Entity::Enumerator(id, index) => Binding::Value(self.enumerator(*id, *index, &place)?),
            Entity::Alias(template, typed) if template.is_empty() && place.bindings.is_empty() => {
                Binding::Type(self.plain_alias(entry.since, *typed, &place)?)
            }
            Entity::Alias(template, typed) => {
                self.bind(template, written.unwrap_or_default(), &mut place)?;
                Binding::Type(self.typed(*typed, &place)?)
            }
            Entity::Variable(template, typed, initializer) => {
                self.bind(template, written.unwrap_or_default(), &mut place)?;
                return self.variable(*typed, *initializer, &place);
            }
            Entity::Concept(template, condition) => {
                self.bind(template, written.unwrap_or_default(), &mut place)?;
                Binding::Value(Value::truth(self.constant(*condition, &place)?.is_true()))
            }
            Entity::Function(..) | Entity::Opaque => {
                return Ok(Meaning::Functions(
                    entries,
                    place,
                    written.unwrap_or_default(),
                ));
            }
            Entity::Using(path) => return self.used(*path, &place, segment, context),
        }))
    }

    /// The type of an alias that no template parameter bears on.
    fn plain_alias(&mut self, since: usize, typed: Typed, place: &Context) -> Outcome<Qualified> {
        if let Some(known) = self.memory.aliases.get(&since) {
            return Ok(known.clone());
        }
        let resolved = self.typed(typed, place)?;
        if resolved.0.is_known() {
            self.memory.aliases.insert(since, resolved.clone());
        }
        Ok(resolved)
    }

    fn variable(
        &mut self,
        typed: Typed,
        initializer: Option<Span>,
        place: &Context,
    ) -> Outcome<Meaning<'a>> {
        let declared = self.typed(typed, place)?;
        let value = initializer.and_then(|it| self.initial_value(it, place).ok());
        Ok(match value.map(|value| self.convert(value, &declared.0)) {
            Some(Ok(value)) => Meaning::Bound(Binding::Value(value)),
            _ => Meaning::Variable(declared),
        })
    }

    /// What `segment` means, when `using path;` declared it in `place`.
    fn used(
        &mut self,
        path: Span,
        place: &Context,
        segment: Segment,
        context: &Context,
    ) -> Outcome<Meaning<'a>> {
        let (last, _) = (self.model.stream.path(path.start)).ok_or("a name is missing")?;
        if segment.arguments.is_none() || last == path.start {
            return self.path(path, place, false);
        }
        let outer = match last - path.start {
            1 => Meaning::Namespace(self.model.global_scope(place.scope)),
            _ => self.path(Span::new(path.start, last - 1), place, false)?,
        };
        self.deeper(|this| this.qualified(outer, segment, context))
    }

    /// Works out what an entry means now, for [`Memory`](super::Memory) to have later.
    pub fn remember(&mut self, entry: &'a Declared, scope: ScopeId) {
        let segment = Segment {
            at: entry.since,
            arguments: None,
            wants_tag: false,
        };
        // A failure comes up again, with its reason, if a signature needs this.
        let found = (std::slice::from_ref(entry), Context::new(scope));
        let _ = self.entity(found, segment, &Context::new(scope));
    }

    pub(super) fn enum_type(&self, id: usize) -> Outcome<Type> {
        self.model.enums[id]
            .index
            .map(Type::Enum)
            .ok_or_else(|| "it is an enum that has no name, or is inside a template".into())
    }
}
