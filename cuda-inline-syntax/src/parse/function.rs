//! Functions, from the end of their parameters on.

use super::declarator::{Declarator, Specifiers};
use super::{Function, ItemKind, KernelDeclaration, Parser, Parts};
use crate::library::{host, names};
use crate::model::{Entity, ScopeId, Template};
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

/// What is known of a function once its parameters have been read.
struct Head<'a> {
    specifiers: &'a Specifiers,
    name: Symbol,
    scope: ScopeId,
    /// The class that it is defined outside of.
    class: Option<Symbol>,
    /// The class that it stands in.
    enclosing: Option<Symbol>,
    is_specialisation: bool,
    has_arrow: bool,
}

impl Head<'_> {
    fn is_named_as_class(&self) -> bool {
        self.class.or(self.enclosing) == Some(self.name)
    }

    fn is_macro_call(&self) -> bool {
        !self.specifiers.has_type && self.name != sym::OPERATOR && !self.is_named_as_class()
    }

    fn is_kernel(&self) -> bool {
        self.specifiers.has(sym::GLOBAL) && self.enclosing.is_none()
    }

    fn is_deduction_guide(&self) -> bool {
        self.is_macro_call() && self.has_arrow && self.enclosing.is_none()
    }

    fn is_constexpr(&self) -> bool {
        self.specifiers.has_any(&[sym::CONSTEXPR, sym::CONSTEVAL])
    }
}

impl Parser<'_> {
    pub(super) fn function(
        &mut self,
        start: usize,
        template: Option<Template>,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) {
        let (Some(name), Some(parameters)) = (declarator.name, declarator.parameters) else {
            return self.finish(start, ItemKind::Unparsed, Vec::new());
        };
        let (scope, class) = self.owner(declarator);
        let head = Head {
            specifiers,
            name: self.model.stream.symbol(name),
            scope,
            class,
            enclosing: self.records.last().map(|body| body.name),
            is_specialisation: self.is_specialisation(&template, declarator),
            has_arrow: self.peek(0) == sym::ARROW,
        };
        let goes_on =
            head.has_arrow || matches!(self.peek(0), sym::OPEN_BRACE | sym::SEMICOLON | sym::COLON);
        if head.is_macro_call() && !head.is_kernel() && !goes_on {
            // A macro from a header that is not read, which needs no `;`.
            self.item(start, ItemKind::Unparsed, Vec::new());
            return;
        }
        let (ending, ending_start) = self.function_ending();
        let kind = self.function_kind(start, &head, ending);
        let function = Function {
            name,
            path: declarator.path,
            parameters,
            ending: Span::new(ending_start, self.at),
            has_body: matches!(ending, Ending::Body(_)),
            is_specialisation: head.is_specialisation,
            is_virtual: specifiers.has(sym::VIRTUAL),
            is_destructor: declarator.is_destructor,
            is_special: head.is_named_as_class()
                || (head.name == sym::OPERATOR && !specifiers.has_type),
        };
        self.note_method(&head, &function, kind, ending);
        self.declare_function(&head, &function, &template, kind, ending);
        if head.is_kernel() {
            self.parsed.kernels.push(KernelDeclaration {
                span: Span::new(start, self.at),
                name,
                scope,
                template,
                parameters,
                has_body: function.has_body,
            });
        }
        self.function_item(start, &head, function, kind, ending);
    }

    fn function_kind(&self, start: usize, head: &Head, ending: Ending) -> ItemKind {
        let Head {
            specifiers, name, ..
        } = *head;
        let is_member = head.enclosing.is_some();
        let is_unmarked = !specifiers.has(sym::HOST);
        let constexpr =
            || ItemKind::ConstexprFunction(self.model.stream.find(specifiers.span, &[sym::HOST]));
        // A specialisation runs where its template does, and a definition where its declaration does.
        let specialises_device_code =
            head.is_specialisation && self.device_templates.get(&name) == Some(&true);
        let defines_device_code =
            (head.class).is_some_and(|it| self.device_methods.contains(&(it, name)));
        let is_malformed =
            head.is_macro_call() || specifiers.has_stray_word || ending == Ending::Missing;
        let is_implicit = name == sym::OPERATOR || head.enclosing == Some(name);
        match () {
            _ if head.is_kernel() => ItemKind::Kernel,
            _ if specifiers.has(sym::DEVICE) => ItemKind::DeviceFunction,
            _ if head.is_deduction_guide() => constexpr(),
            _ if specialises_device_code && is_unmarked => ItemKind::DeviceFunction,
            _ if specifiers.has(sym::GLOBAL) => ItemKind::Statement,
            _ if ending == Ending::Generated && is_unmarked && is_member => ItemKind::Statement,
            _ if defines_device_code && is_unmarked && !head.is_constexpr() => {
                ItemKind::DeviceFunction
            }
            _ if is_malformed && !is_member => ItemKind::Unparsed,
            _ if head.is_constexpr() => constexpr(),
            _ if is_implicit && is_unmarked && self.is_meant_for_device(start) => {
                ItemKind::DeviceFunction
            }
            _ => ItemKind::HostFunction,
        }
    }

    fn declare_function(
        &mut self,
        head: &Head,
        function: &Function,
        template: &Option<Template>,
        kind: ItemKind,
        ending: Ending,
    ) {
        let is_device = kind == ItemKind::DeviceFunction;
        *self.model.stream.templates.entry(head.name) |= template.is_some();
        if template.is_some() && !head.is_specialisation {
            *self.device_templates.entry(head.name).or_insert(true) &= is_device;
        }
        let entity = match ending {
            _ if head.class.is_some() => return,
            Ending::Body(body) if head.is_constexpr() => {
                let template = template.clone().unwrap_or_default();
                Entity::Function(template, head.specifiers.span, function.parameters, body)
            }
            _ if is_device && head.enclosing.is_none() && head.name != sym::OPERATOR => {
                Entity::Opaque
            }
            _ => return,
        };
        self.declare(head.scope, head.name, function.name, entity);
    }

    fn function_item(
        &mut self,
        start: usize,
        head: &Head,
        parts: Function,
        kind: ItemKind,
        ending: Ending,
    ) {
        let name = head
            .class
            .filter(|_| !head.is_kernel())
            .unwrap_or(head.name);
        let item = self.item(start, kind, vec![name]);
        if !head.is_kernel() {
            item.is_out_of_line = head.class.is_some() || head.is_deduction_guide();
            item.is_implicit |= head.name == sym::OPERATOR && head.class.is_none();
        }
        if ending != Ending::Missing && !(head.is_macro_call() && kind == ItemKind::Unparsed) {
            item.parts = Parts::Function(parts);
        }
    }

    /// Whether an operator, constructor or destructor without `__device__` has merely lost it.
    fn is_meant_for_device(&self, start: usize) -> bool {
        let tokens = self.model.stream.slice(Span::new(start, self.at));
        let is_for_host = |token: &Token| {
            let text = self.model.symbols.text(token.symbol);
            matches!(token.symbol, sym::LAUNCH | sym::STD | sym::THROW)
                || names::is_device_runtime(text)
                || host::is_host_name(text)
        };
        self.model.stream.token(start).start < self.device_text_end
            && !tokens.iter().any(is_for_host)
    }

    /// Records what a method means for its class.
    fn note_method(&mut self, head: &Head, method: &Function, kind: ItemKind, ending: Ending) {
        let Some(body) = self.records.last_mut() else {
            return;
        };
        if kind == ItemKind::DeviceFunction {
            self.device_methods.insert((body.name, head.name));
        }
        let stream = &self.model.stream;
        let list = method.parameters;
        let is_constructor = head.name == body.name && !method.is_destructor;
        let is_assignment =
            head.name == sym::OPERATOR && stream.symbol(method.name + 1) == sym::ASSIGN;
        let first = list.start + usize::from(stream.symbol(list.start) == sym::CONST);
        let takes_self = stream.symbol(first) == body.name
            && stream.split(list).len() == 1
            && (is_assignment || stream.find(list, &[sym::AMPERSAND, sym::AND]).is_some());
        let is_template = stream.symbol(head.specifiers.span.start.wrapping_sub(1)) == sym::GREATER;
        let is_copy_or_destructor = method.is_destructor
            || ((is_constructor || is_assignment) && takes_self && !is_template);
        let is_users = ending != Ending::Generated;
        let definition = &mut body.definition;
        if method.is_virtual {
            definition.defect = Some("has virtual functions");
        }
        definition.has_own_copying |=
            is_copy_or_destructor && is_users && kind != ItemKind::HostFunction;
        definition.is_elaborate |= is_users && (is_constructor || is_copy_or_destructor);
    }

    // ending = (qualifier | "->" type | requires)* ("try"? initializers? body handler* | ("=" …)?
    //     ";")
    /// Also gives where the qualifiers, the result type and the constraint end.
    fn function_ending(&mut self) -> (Ending, usize) {
        const AFTER_OVERRIDE: [Symbol; 5] = [
            sym::OPEN_BRACE,
            sym::SEMICOLON,
            sym::ASSIGN,
            sym::FINAL,
            sym::OVERRIDE,
        ];
        let mut is_in_type = false;
        let mut body_start = None;
        loop {
            self.skip_attributes();
            let start = body_start.unwrap_or(self.at);
            if matches!(self.peek(0), sym::TRY | sym::COLON) {
                body_start = Some(start);
            }
            match self.peek(0) {
                sym::OPEN_BRACE => return (self.function_body(), start),
                sym::SEMICOLON | sym::ASSIGN | sym::COMMA => {
                    return (self.bodiless_ending(), start);
                }
                sym::COLON => self.skip_member_initializers(),
                sym::REQUIRES => self.skip_requires(),
                sym::ARROW => (is_in_type, self.at) = (true, self.at + 1),
                sym::END | sym::GLOBAL | sym::CLOSE_BRACE => return (Ending::Missing, start),
                sym::CONST..=sym::RESTRICT_SHORT | sym::AMPERSAND | sym::AND => self.skip(),
                sym::NOEXCEPT | sym::THROW | sym::TRY | sym::ASM | sym::GNU_ASM => self.skip(),
                sym::OPEN_PAREN | sym::CLOSE_PAREN => self.skip(),
                _ if is_in_type => self.at = self.model.stream.after_term(self.at),
                // `override`, or a macro that stands for it or for `noexcept`.
                _ if self.is_at_name() && AFTER_OVERRIDE.contains(&self.peek(1)) => self.at += 1,
                _ => return (Ending::Missing, start),
            }
        }
    }

    fn bodiless_ending(&mut self) -> Ending {
        let is_generated =
            self.peek(0) != sym::SEMICOLON && matches!(self.peek(1), sym::DEFAULT | sym::DELETE);
        self.skip_to(&[sym::SEMICOLON]);
        self.eat(sym::SEMICOLON);
        if is_generated {
            Ending::Generated
        } else {
            Ending::Prototype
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
