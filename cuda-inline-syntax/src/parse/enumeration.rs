//! Enums.

use super::Parser;
use super::declarator::Specifiers;
use crate::model::{Entity, EnumDeclaration, EnumeratorDeclaration, Naming};
use crate::symbol::sym;
use crate::token::Span;

impl Parser<'_> {
    // enum = "enum" ("class" | "struct")? attribute* name? (":" type)? ("{" enumerators "}")?
    /// Gives the enum, unless this only refers to one.
    pub(super) fn enumeration(
        &mut self,
        declaration: usize,
        specifiers: &Specifiers,
    ) -> Option<Entity> {
        let keyword = self.at;
        self.at += 1;
        let is_scoped = self.eat(sym::CLASS) || self.eat(sym::STRUCT);
        self.skip_attributes();
        let path = self.model.stream.path(self.at);
        self.at = path.map_or(self.at, |path| path.1);
        let underlying = self.eat(sym::COLON).then(|| {
            let start = self.at;
            self.at = self
                .model
                .stream
                .find(
                    Span::new(start, self.end),
                    &[sym::OPEN_BRACE, sym::SEMICOLON],
                )
                .unwrap_or(self.end);
            Span::new(start, self.at)
        });
        if !matches!(self.peek(0), sym::OPEN_BRACE | sym::SEMICOLON) {
            return None;
        }
        let naming = path.map_or_else(
            || self.naming_of_untagged(keyword, specifiers),
            |(last, _)| Naming::Own(last),
        );
        let path = self.type_path(naming);
        let scope = self.add_scope(self.scope, String::new());
        let mut list = Span::default();
        if self.peek(0) == sym::OPEN_BRACE {
            list = self.model.stream.inside(self.at);
            self.skip();
        }

        // Its enumerators may differ between readings, so each has its own, under one index.
        let id = self.model.enums.len();
        let index = match self.known.by_path.get(&path) {
            Some(&Entity::Enum(first)) => self.model.enums[first].index,
            _ if matches!(naming, Naming::Nameless(_)) || self.model.scopes[scope].is_templated => {
                None
            }
            _ => {
                self.known.by_path.insert(path, Entity::Enum(id));
                self.model.named_enums.push(id);
                Some(self.model.named_enums.len() - 1)
            }
        };
        if let Naming::Own(at) = naming {
            let name = self.model.stream.symbol(at);
            self.declare(self.scope, name, keyword, Entity::Enum(id));
            self.inner_names.push(name);
        }
        let enumerators = self.enumerators(id, list, scope, is_scoped);
        let span = Span::new(declaration, self.at);
        self.model.enums.push(EnumDeclaration {
            naming,
            scope,
            span,
            underlying,
            is_scoped,
            enumerators,
            index,
        });
        if let Some(index) = index.filter(|&index| {
            self.model.enums[self.model.named_enums[index]]
                .enumerators
                .is_empty()
        }) {
            self.model.named_enums[index] = id;
        }
        self.model
            .defined_at
            .insert(keyword, (Entity::Enum(id), self.at));
        Some(Entity::Enum(id))
    }

    // enumerators = (name attribute* ("=" expression)? ","?)*
    fn enumerators(
        &mut self,
        id: usize,
        list: Span,
        scope: usize,
        is_scoped: bool,
    ) -> Vec<EnumeratorDeclaration> {
        let mut enumerators = Vec::new();
        let (mut base, mut step) = (None, 0);
        for span in self.model.stream.split(list) {
            let name = *self.model.stream.token(span.start);
            if !name.is_name() {
                continue;
            }
            if let (_, Some(initializer)) = self.model.stream.split_default(span) {
                (base, step) = (Some(initializer), 0);
            }
            let entity = Entity::Enumerator(id, enumerators.len());
            self.declare(scope, name.symbol, span.end, entity.clone());
            if !is_scoped {
                self.declare(self.scope, name.symbol, span.end, entity);
                self.inner_names.push(name.symbol);
            }
            *self.model.stream.values.entry(name.symbol) = true;
            enumerators.push(EnumeratorDeclaration { span, base, step });
            step += 1;
        }
        enumerators
    }
}
