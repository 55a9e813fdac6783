//! Functions, from the end of their parameters on.

use super::declarator::{Declarator, Specifiers};
use super::{ItemKind, KernelDeclaration, Parser};
use crate::library::names;
use crate::model::{Entity, Template};
use crate::symbol::{Symbol, sym};
use crate::token::{Span, Token};

/// What follows a function's parameters.
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Body(Span),
    Prototype,
    /// `= default` or `= delete`.
    Generated,
    /// Neither a body nor a `;`.
    Missing,
}

impl Parser<'_> {
    pub(super) fn function(
        &mut self,
        start: usize,
        template: Option<Template>,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) {
        let (Some(name_at), Some(parameters)) = (declarator.name, declarator.parameters) else {
            return self.finish(start, ItemKind::Unparsed, Vec::new());
        };
        let name = self.model.stream.symbol(name_at);
        let (scope, class) = self.owner(declarator);
        let enclosing = self.records.last().map(|body| body.name);
        let is_macro_call = !specifiers.has_type
            && name != sym::OPERATOR
            && class.or(enclosing).is_none_or(|class| class != name);
        let is_kernel = specifiers.has(sym::GLOBAL) && enclosing.is_none();
        if is_macro_call
            && !is_kernel
            && !matches!(
                self.peek(0),
                sym::OPEN_BRACE | sym::SEMICOLON | sym::COLON | sym::ARROW
            )
        {
            // A macro from a header that is not read, which needs no `;`.
            self.item(start, ItemKind::Unparsed, Vec::new());
            return;
        }
        let ending = self.function_ending();
        let is_constexpr = specifiers.has(sym::CONSTEXPR) || specifiers.has(sym::CONSTEVAL);
        let kind = match () {
            _ if is_kernel => ItemKind::Kernel,
            _ if specifiers.has(sym::DEVICE) => ItemKind::DeviceFunction,
            _ if specifiers.has(sym::GLOBAL)
                || (ending == Ending::Generated
                    && !specifiers.has(sym::HOST)
                    && enclosing.is_some()) =>
            {
                ItemKind::Statement
            }
            _ if class.is_some_and(|class| self.device_methods.contains(&(class, name)))
                && !specifiers.has(sym::HOST)
                && !is_constexpr =>
            {
                ItemKind::DeviceFunction
            }
            _ if enclosing.is_none()
                && (is_macro_call || specifiers.has_stray_word || ending == Ending::Missing) =>
            {
                ItemKind::Unparsed
            }
            _ if is_constexpr => {
                ItemKind::ConstexprFunction(self.model.stream.find(specifiers.span, &[sym::HOST]))
            }
            _ if (name == sym::OPERATOR || enclosing == Some(name))
                && !specifiers.has(sym::HOST)
                && self.is_meant_for_device(start) =>
            {
                ItemKind::DeviceFunction
            }
            _ => ItemKind::HostFunction,
        };
        *self.model.stream.templates.entry(name) |= template.is_some();
        if let Some(class) = enclosing {
            if kind == ItemKind::DeviceFunction {
                self.device_methods.insert((class, name));
            }
            let is_compiled = kind != ItemKind::HostFunction && ending != Ending::Generated;
            self.note_special_member(class, specifiers, declarator, is_compiled);
        }
        if let (Ending::Body(body), true, None) = (ending, is_constexpr, class) {
            let entity = Entity::Function(
                template.clone().unwrap_or_default(),
                specifiers.span,
                parameters,
                body,
            );
            self.declare(scope, name, name_at, entity);
        } else if kind == ItemKind::DeviceFunction
            && class.is_none()
            && enclosing.is_none()
            && name != sym::OPERATOR
        {
            self.declare(scope, name, name_at, Entity::Opaque);
        }
        if is_kernel {
            let (span, has_body) = (Span::new(start, self.at), matches!(ending, Ending::Body(_)));
            self.parsed.kernels.push(KernelDeclaration {
                span,
                name: name_at,
                scope,
                template,
                parameters,
                has_body,
            });
        }
        let is_found_by_language =
            name == sym::OPERATOR || matches!(self.model.symbols.text(name), "begin" | "end");
        let item = self.item(
            start,
            kind,
            vec![class.filter(|_| !is_kernel).unwrap_or(name)],
        );
        item.is_out_of_line = class.is_some() && !is_kernel;
        item.is_implicit |= is_found_by_language && class.is_none() && !is_kernel;
    }

    /// Whether an operator, constructor or destructor without `__device__` has merely lost it.
    /// These are used without being named, so blanking one could change a kernel unnoticed.
    fn is_meant_for_device(&self, start: usize) -> bool {
        let tokens = self.model.stream.slice(Span::new(start, self.at));
        let is_for_host = |token: &Token| {
            matches!(token.symbol, sym::LAUNCH | sym::STD)
                || names::is_device_runtime(self.model.symbols.text(token.symbol))
        };
        self.model.stream.token(start).start < self.device_text_end
            && !tokens.iter().any(is_for_host)
    }

    /// Records what a method means for its class's layout. Host methods are blanked, and so mean
    /// nothing, unless they are virtual.
    fn note_special_member(
        &mut self,
        class: Symbol,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_compiled: bool,
    ) {
        let stream = &self.model.stream;
        let (Some(body), Some(name), Some(parameters)) = (
            self.records.last_mut(),
            declarator.name,
            declarator.parameters,
        ) else {
            return;
        };
        let is_constructor = stream.symbol(name) == class && !declarator.is_destructor;
        let is_assignment =
            stream.symbol(name) == sym::OPERATOR && stream.symbol(name + 1) == sym::ASSIGN;
        let first = parameters.start + usize::from(stream.symbol(parameters.start) == sym::CONST);
        let takes_self = stream.symbol(first) == class
            && stream.split(parameters).len() == 1
            && (is_assignment
                || stream
                    .find(parameters, &[sym::AMPERSAND, sym::AND])
                    .is_some());
        let is_template = stream.symbol(specifiers.span.start.wrapping_sub(1)) == sym::GREATER;
        let definition = &mut body.definition;
        if specifiers.has(sym::VIRTUAL) {
            definition.defect = Some("has virtual functions");
        } else if is_compiled
            && (declarator.is_destructor
                || ((is_constructor || is_assignment) && takes_self && !is_template))
        {
            definition.defect =
                Some("is not trivially copyable (it has its own destructor or copy operation)");
        }
        definition.is_elaborate |= is_compiled && is_constructor;
    }

    // ending = (qualifier | "->" type | requires)* ("try"? initializers? body handler* | ("=" …)?
    //     ";")
    fn function_ending(&mut self) -> Ending {
        let mut is_in_type = false;
        loop {
            self.skip_attributes();
            match self.peek(0) {
                sym::OPEN_BRACE => return self.function_body(),
                sym::SEMICOLON => {
                    self.at += 1;
                    return Ending::Prototype;
                }
                sym::ASSIGN | sym::COMMA => {
                    let ending = if matches!(self.peek(1), sym::DEFAULT | sym::DELETE) {
                        Ending::Generated
                    } else {
                        Ending::Prototype
                    };
                    self.at = self
                        .model
                        .stream
                        .find(Span::new(self.at, self.end), &[sym::SEMICOLON])
                        .map_or(self.end, |at| at + 1);
                    return ending;
                }
                sym::COLON => self.skip_member_initializers(),
                sym::REQUIRES => {
                    self.at += 1;
                    self.skip_constraint();
                }
                sym::ARROW => (is_in_type, self.at) = (true, self.at + 1),
                sym::END | sym::GLOBAL | sym::CLOSE_BRACE => return Ending::Missing,
                sym::CONST..=sym::RESTRICT_SHORT
                | sym::AMPERSAND
                | sym::AND
                | sym::NOEXCEPT
                | sym::THROW
                | sym::TRY
                | sym::ASM
                | sym::GNU_ASM
                | sym::OPEN_PAREN
                | sym::CLOSE_PAREN => self.skip(),
                _ if is_in_type => self.at = self.model.stream.after_term(self.at),
                // `override`, or a macro that stands for it or for `noexcept`.
                _ if self.model.stream.token(self.at).is_name()
                    && matches!(
                        self.peek(1),
                        sym::OPEN_BRACE | sym::SEMICOLON | sym::ASSIGN | sym::FINAL | sym::OVERRIDE
                    ) =>
                {
                    self.at += 1
                }
                _ => return Ending::Missing,
            }
        }
    }

    // initializers = ":" path ("(" … ")" | "{" … "}") "..."? ("," …)*
    fn skip_member_initializers(&mut self) {
        loop {
            self.at += 1;
            let Some((_, end)) = self.model.stream.path(self.at) else {
                return;
            };
            self.at = self.model.stream.after(end);
            self.eat(sym::ELLIPSIS);
            if self.peek(0) != sym::COMMA {
                return;
            }
        }
    }

    fn function_body(&mut self) -> Ending {
        let start = self.at;
        self.skip();
        let body = Span::new(start, self.at);
        while self.eat(sym::CATCH) {
            self.skip();
            self.skip();
        }
        self.parsed.bodies.push(body);
        Ending::Body(body)
    }
}
