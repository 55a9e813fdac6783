//! Calls of `constexpr` functions over integers.

use super::{Binding, Context, Resolver};
use crate::model::{Declared, Entity, Template};
use crate::symbol::sym;
use crate::token::Span;
use crate::value::{Outcome, Value};
use crate::{Scalar, Type};

/// How a statement ended.
enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

struct Callee<'a> {
    template: &'a Template,
    result: Span,
    /// Each with its default.
    parameters: Vec<(Span, Option<Span>)>,
    body: Span,
}

const TOO_COMPLEX: &str = "a function that it calls is too complex";

impl Resolver<'_> {
    /// Calls the one overload that takes this many arguments.
    pub(super) fn call(
        &mut self,
        overloads: &[Declared],
        mut context: Context,
        written: Vec<Binding>,
        arguments: &[Value],
    ) -> Outcome<Value> {
        let mut viable = overloads
            .iter()
            .filter_map(|it| self.callee(it, arguments.len()));
        let (Some(callee), None) = (viable.next(), viable.next()) else {
            return Err("it calls an overloaded or specialised function".into());
        };
        let Callee {
            template,
            parameters,
            mut body,
            ..
        } = callee;
        self.memory.note_read(body);
        let mut deduced: Vec<Option<Binding>> = written.into_iter().map(Some).collect();
        deduced.resize(deduced.len().max(template.len()), None);
        let open = self.with_placeholders(template, context.clone());
        let given = parameters.iter().zip(arguments);
        for ((span, _), argument) in given.filter(|_| !template.is_empty()) {
            let pattern = Binding::Type(self.declared(*span, &open)?.0);
            self.deduce(&pattern, &Type::Scalar(argument.ty).into(), &mut deduced);
        }
        let deduced = deduced.into_iter().map_while(|it| it).collect();
        self.bind(template, deduced, &mut context)?;
        let result = self.specifiers(callee.result, &context)?.0;
        for (index, (span, default)) in parameters.into_iter().enumerate() {
            let value = match arguments.get(index) {
                Some(value) => *value,
                None => self.constant(default.unwrap_or_default(), &context)?,
            };
            self.declare_local(span, value, &mut context)?;
        }
        match self.statement(&mut body, &mut context, true)? {
            Flow::Return(value) => self.convert(value, &result.0),
            _ => Err("a function that it calls returns nothing".into()),
        }
    }

    /// The function, if it can be called with `count` arguments.
    fn callee<'b>(&self, declared: &'b Declared, count: usize) -> Option<Callee<'b>> {
        let Entity::Function(ref template, result, list, body) = declared.entity else {
            return None;
        };
        let stream = &self.model.stream;
        let is_void = |span| matches!(stream.slice(span), [only] if only.symbol == sym::VOID);
        let parameters = stream
            .split(list)
            .into_iter()
            .map(|it| stream.split_default(it));
        let parameters: Vec<_> = parameters.filter(|it| !is_void(it.0)).collect();
        let fits = parameters.get(count..)?.iter().all(|it| it.1.is_some());
        fits.then_some(Callee {
            template,
            result,
            parameters,
            body,
        })
    }

    fn declare_local(
        &mut self,
        declaration: Span,
        value: Value,
        context: &mut Context,
    ) -> Outcome<()> {
        let (ty, name) = self.declared(declaration, context)?;
        let value = self.convert(value, &ty.0)?;
        context
            .bindings
            .extend(name.map(|name| (self.model.stream.symbol(name), Binding::Value(value))));
        Ok(())
    }

    // statement = block | if | while | for | ("return" expression | "break" | "continue" | simple)
    //     ";"
    /// Takes the statement at the start of `rest`, and runs it if `live`.
    fn statement(&mut self, rest: &mut Span, context: &mut Context, live: bool) -> Outcome<Flow> {
        let outer_bindings = context.bindings.len();
        let first = self.model.stream.symbol(rest.start);
        let flow = self.deeper(|this| match first {
            sym::OPEN_BRACE => this.block(rest, context, live),
            sym::IF => this.branch(rest, context, live),
            sym::WHILE | sym::FOR => this.repeat(rest, context, live),
            _ => {
                let end = this.model.stream.find(*rest, &[sym::SEMICOLON]);
                let end = end.ok_or(TOO_COMPLEX)?;
                let statement = Span::new(std::mem::replace(&mut rest.start, end + 1), end);
                match first {
                    _ if !live => Ok(Flow::Next),
                    sym::RETURN => this
                        .constant(Span::new(statement.start + 1, end), context)
                        .map(Flow::Return),
                    sym::BREAK => Ok(Flow::Break),
                    sym::CONTINUE => Ok(Flow::Continue),
                    sym::STATIC_ASSERT => Ok(Flow::Next),
                    _ => this
                        .simple_statement(statement, context)
                        .map(|()| Flow::Next),
                }
            }
        });
        if matches!(first, sym::OPEN_BRACE | sym::FOR) {
            context.bindings.truncate(outer_bindings);
        }
        flow
    }

    fn block(&mut self, rest: &mut Span, context: &mut Context, live: bool) -> Outcome<Flow> {
        let mut inside = self.model.stream.inside(rest.start);
        rest.start = self.model.stream.after(rest.start);
        while live && !inside.is_empty() {
            match self.statement(&mut inside, context, true)? {
                Flow::Next => {}
                other => return Ok(other),
            }
        }
        Ok(Flow::Next)
    }

    fn branch(&mut self, rest: &mut Span, context: &mut Context, live: bool) -> Outcome<Flow> {
        let stream = &self.model.stream;
        let open = rest.start + 1 + usize::from(stream.symbol(rest.start + 1) == sym::CONSTEXPR);
        let holds = live && self.constant(stream.inside(open), context)?.is_true();
        rest.start = stream.after(open);
        let flow = self.statement(rest, context, holds)?;
        if stream.symbol(rest.start) != sym::ELSE {
            return Ok(flow);
        }
        rest.start += 1;
        let otherwise = self.statement(rest, context, live && !holds)?;
        Ok(if holds { flow } else { otherwise })
    }

    fn repeat(&mut self, rest: &mut Span, context: &mut Context, live: bool) -> Outcome<Flow> {
        let stream = &self.model.stream;
        let mut test = stream.inside(rest.start + 1);
        let body = Span::new(stream.after(rest.start + 1), rest.end);
        *rest = body;
        self.statement(rest, context, false)?;
        let mut advance = Span::default();
        if let Some(first) = stream.find(test, &[sym::SEMICOLON]).filter(|_| live) {
            self.simple_statement(Span::new(test.start, first), context)?;
            let second = stream
                .find(Span::new(first + 1, test.end), &[sym::SEMICOLON])
                .unwrap_or(test.end);
            advance = Span::new(second + 1, test.end);
            test = Span::new(first + 1, second);
        }
        while live && (test.is_empty() || self.constant(test, context)?.is_true()) {
            match self.statement(&mut { body }, context, true)? {
                Flow::Break => break,
                Flow::Return(value) => return Ok(Flow::Return(value)),
                Flow::Next | Flow::Continue => self.simple_statement(advance, context)?,
            }
        }
        Ok(Flow::Next)
    }

    // simple = (type name "=" expression | name assignment expression | ("++" | "--") name | name
    //     ("++" | "--")) ("," simple)?
    fn simple_statement(&mut self, list: Span, context: &mut Context) -> Outcome<()> {
        let stream = &self.model.stream;
        for span in stream.split(list) {
            let is_prefix = matches!(stream.symbol(span.start), sym::INCREMENT | sym::DECREMENT);
            let name = stream.symbol(span.start + usize::from(is_prefix));
            let Some(&Binding::Value(old)) = context.binding(name) else {
                let (declaration, initializer) = stream.split_default(span);
                let value = self.constant(initializer.ok_or(TOO_COMPLEX)?, context)?;
                self.declare_local(declaration, value, context)?;
                continue;
            };
            let operator = span.start + usize::from(!is_prefix);
            let new = self.assigned(old, Span::new(operator, span.end), context)?;
            if let Some(variable) = context.bindings.iter_mut().rfind(|bound| bound.0 == name) {
                variable.1 = Binding::Value(new.to(old.ty));
            }
        }
        Ok(())
    }

    /// What the operator at the start of `rest` makes of a variable's value.
    fn assigned(&mut self, old: Value, rest: Span, context: &Context) -> Outcome<Value> {
        let model = self.model;
        let mut operand =
            |skipped| self.constant(Span::new(rest.start + skipped, rest.end), context);
        let one = Value::new(1, Scalar::Int);
        match model.stream.symbol(rest.start) {
            sym::INCREMENT => old.binary(sym::PLUS, one),
            sym::DECREMENT => old.binary(sym::MINUS, one),
            sym::ASSIGN => operand(1),
            sym::GREATER => old.binary(sym::SHIFT_RIGHT, operand(2)?),
            _ => {
                let plain = model.text(rest.start).strip_suffix('=');
                let plain = plain.and_then(|plain| model.symbols.find(plain));
                old.binary(plain.unwrap_or(sym::END), operand(1)?)
            }
        }
    }
}
