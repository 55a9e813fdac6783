//! Which names a device compile will know. The headers that host code uses are not read, so this
//! goes by the user's declarations and by lists.

use std::collections::HashSet;

use super::node::Nodes;
use crate::library::{host, names};
use crate::model::Entity;
use crate::parse::ItemKind;
use crate::symbol::{BySymbol, Symbol, is_specifier, is_thrust_complex, is_type_keyword, sym};
use crate::token::{Span, Token};

/// Why a declaration may not compile for the device.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    pub grade: Grade,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// It probably compiles all the same.
    Slight,
    Unsure,
    /// It surely does not.
    Certain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It is a function or a variable without `__device__`, or uses one.
    HostCode,
    /// It stands in a header of a library that knows nothing of CUDA.
    HostLibrary,
    Unreadable,
    Name(Symbol),
    /// A name in `std`.
    Standard(Symbol),
}

impl Doubt {
    pub const fn new(grade: Grade, cause: Cause) -> Doubt {
        Doubt { grade, cause }
    }

    pub fn at_most(self, grade: Grade) -> Doubt {
        Doubt::new(self.grade.min(grade), self.cause)
    }

    pub fn is_certain(self) -> bool {
        self.grade == Grade::Certain
    }
}

pub struct Vocabulary<'a> {
    nodes: &'a Nodes<'a>,
    /// Every name that the user declares outside functions.
    declared: BySymbol<bool>,
    /// Those of them that are types, concepts or namespaces.
    types: BySymbol<bool>,
    pub has_host_headers: bool,
}

impl<'a> Vocabulary<'a> {
    pub fn new(nodes: &'a Nodes<'a>, has_host_headers: bool) -> Vocabulary<'a> {
        let mut declared = BySymbol::default();
        let mut types = BySymbol::default();
        for (&(_, name), entries) in &nodes.model.entries {
            for entry in entries {
                // A using-declaration only passes on a name, perhaps a host library's.
                *declared.entry(name) |= !matches!(entry.entity, Entity::Using(_));
                *types.entry(name) |= matches!(
                    entry.entity,
                    Entity::Namespace(_) | Entity::Record(_) | Entity::Enum(_) | Entity::Alias(..)
                );
            }
        }
        for (index, node) in nodes.list.iter().enumerate() {
            for &name in node
                .item
                .names
                .iter()
                .filter(|_| !nodes.is_secondary(index))
            {
                *declared.entry(name) = true;
                *types.entry(name) |= node.item.kind == ItemKind::Alias;
            }
        }
        Vocabulary {
            nodes,
            declared,
            types,
            has_host_headers,
        }
    }

    pub fn is_declared(&self, name: Symbol) -> bool {
        self.declared.has(name)
    }

    pub fn is_users_type(&self, name: Symbol) -> bool {
        self.types.has(name)
    }

    pub fn is_unknown(&self, name: Symbol) -> bool {
        !self.declared.has(name) && !names::is_device_name(self.nodes.text(name))
    }

    /// The doubt about `std::name`.
    pub fn standard(&self, name: Symbol) -> Option<Doubt> {
        let is_lacking = !names::is_in_std(self.nodes.text(name));
        is_lacking.then_some(Doubt::new(Grade::Certain, Cause::Standard(name)))
    }

    /// The doubt about a path that starts with `name`.
    pub fn qualifier(&self, name: Symbol) -> Option<Doubt> {
        let is_foreign = self.is_unknown(name) && !host::is_toolkit_name(self.nodes.text(name));
        let grade = match self.has_host_headers {
            true => Grade::Certain,
            false => Grade::Unsure,
        };
        is_foreign.then_some(Doubt::new(grade, Cause::Name(name)))
    }

    /// The doubt about a name that stands alone, and that neither we nor the user declare.
    pub fn stranger(&self, name: Symbol) -> Doubt {
        let grade = match self.nodes.text(name) {
            text if host::is_host_name(text) => Grade::Certain,
            text if host::is_toolkit_name(text) => Grade::Slight,
            _ => Grade::Unsure,
        };
        Doubt::new(grade, Cause::Name(name))
    }

    /// The doubt about the name at `at` in a declaration's head. There a name must be a type, a
    /// constant or a call, so that a field called `string` does not vouch for `std::string`.
    pub fn in_head(&self, at: usize, locals: &HashSet<Symbol>) -> Option<Doubt> {
        let stream = &self.nodes.model.stream;
        let name = stream.symbol(at);
        if !stream.token(at).is_name() || locals.contains(&name) || self.is_member(at) {
            return None;
        }
        let text = self.nodes.text(name);
        let is_known = match stream.symbol(at + 1) {
            sym::SCOPE if name == sym::STD => return self.standard(stream.symbol(at + 2)),
            sym::SCOPE if is_thrust_complex(name, stream.symbol(at + 2)) => return None,
            sym::SCOPE => return self.qualifier(name),
            sym::OPEN_PAREN => self.declared.has(name) || names::is_builtin_function(text),
            _ => self.types.has(name) || stream.values.has(name) || stream.templates.has(name),
        };
        let is_keyword = matches!(name, sym::FINAL..=sym::CONCEPT);
        (!is_known && !is_keyword && !names::is_device_name(text)).then(|| self.stranger(name))
    }

    /// Whether the name at `at` is looked up in what comes before it.
    pub fn is_member(&self, at: usize) -> bool {
        let stream = &self.nodes.model.stream;
        let before = |steps: usize| stream.token(at.wrapping_sub(steps));
        match before(1).symbol {
            sym::DOT | sym::TEMPLATE => true,
            sym::ARROW => before(2).is_name() || before(2).symbol == sym::THIS,
            sym::SCOPE => {
                before(2).is_name() || matches!(before(2).symbol, sym::GREATER | sym::CLOSE_PAREN)
            }
            _ => false,
        }
    }

    /// The parameters that a node's head can name: those of its templates and its own. For a
    /// variable, the fields of a type that is defined with it.
    pub fn locals(&self, node: usize) -> HashSet<Symbol> {
        let stream = &self.nodes.model.stream;
        let item = self.nodes.item(node);
        let mut lists = vec![item.template];
        lists.extend(item.function().map(|function| function.parameters));
        let variable = item.data().filter(|_| item.kind == ItemKind::HostVariable);
        let body = variable.and_then(|it| stream.find(it.specifiers, &[sym::OPEN_BRACE]));
        lists.extend(body.map(|open| stream.inside(open)));
        let declares = |&at: &usize| is_declared_at(&stream.tokens, at);
        let own = lists.iter().flat_map(|list| list.start..list.end);
        let mut locals: HashSet<_> = own.filter(declares).map(|at| stream.symbol(at)).collect();

        let scopes = &self.nodes.model.scopes;
        let around = std::iter::successors(Some(item.scope), |&scope| scopes[scope].parent);
        locals.extend(around.flat_map(|scope| &scopes[scope].template_parameters));
        locals
    }

    /// The spans of a node that stay when it loses its body or its initialisers.
    pub fn head_spans(&self, node: usize) -> Vec<Span> {
        let item = self.nodes.item(node);
        if let Some(function) = item.function() {
            return vec![Span::new(item.span.start, function.ending.start)];
        }
        let mut spans = vec![item.template];
        spans.extend(item.specialises());
        let is_using = self.nodes.model.stream.symbol(item.span.start) == sym::USING;
        spans.extend((is_using && item.names.len() > 1).then_some(item.span));
        if let Some(data) = item.data().filter(|_| item.kind == ItemKind::HostVariable) {
            spans.push(data.specifiers);
            spans.extend(data.declarators.iter().map(|it| it.span));
        }
        spans
    }
}

/// Whether the token at `at` is the name that a parameter or a field is given, rather than a part of its type.
fn is_declared_at(tokens: &[Token], at: usize) -> bool {
    let is_qualifier = |token: &&Token| matches!(token.symbol, sym::CONST..=sym::RESTRICT_SHORT);
    let Some(before) = tokens[..at].iter().rev().find(|it| !is_qualifier(it)) else {
        return false;
    };
    let follows_type = match before.symbol {
        sym::STAR | sym::AMPERSAND | sym::AND | sym::GREATER | sym::ELLIPSIS => true,
        sym::TYPENAME | sym::CLASS => true,
        word => before.is_name() || (is_type_keyword(word) && !is_specifier(word)),
    };
    let ends_declarator = matches!(
        tokens[at + 1].symbol,
        sym::COMMA
            | sym::CLOSE_PAREN
            | sym::OPEN_BRACKET
            | sym::ASSIGN
            | sym::GREATER
            | sym::SEMICOLON
    );
    tokens[at].is_name() && follows_type && ends_declarator
}
