//! Template arguments: reading, binding and deducing them.

use cuda_inline_model::Abi;
use cuda_inline_model::integers::in_keywords;

use super::name::Meaning;
use super::{Binding, Context, Qualified, Resolver, check_size};
use crate::model::{Takes, TemplateParameterDeclaration};
use crate::symbol::sym;
use crate::token::Span;
use crate::value::{Outcome, Value};
use crate::{Argument, Qualifiers, Scalar, Type};

impl Resolver<'_> {
    /// The arguments in a list, packs expanded.
    pub(super) fn arguments(&mut self, list: Span, context: &Context) -> Outcome<Vec<Binding>> {
        let mut arguments = Vec::new();
        for span in self.model.stream.split(list) {
            if self.model.stream.symbol(span.end.wrapping_sub(1)) != sym::ELLIPSIS {
                arguments.push(self.argument(span, context)?);
                continue;
            }
            let pattern = Span::new(span.start, span.end - 1);
            for element in self
                .pack_elements(pattern, context)
                .ok_or("it expands a parameter pack")?
            {
                arguments.push(self.argument(pattern, &element)?);
            }
        }
        Ok(arguments)
    }

    /// A context for each element of the packs that `pattern` names.
    pub(super) fn pack_elements(&self, pattern: Span, context: &Context) -> Option<Vec<Context>> {
        let names = self.model.stream.slice(pattern).iter().map(|it| it.symbol);
        let packs = names.filter_map(|name| match context.binding(name)? {
            Binding::Pack(pack) => Some((name, pack)),
            _ => None,
        });
        let packs: Vec<_> = packs.collect();
        let element = |index: usize| {
            let mut context = context.clone();
            let elements = packs.iter().map(|(name, it)| (*name, it[index].clone()));
            context.bindings.extend(elements);
            context
        };
        let count = packs.iter().map(|(_, pack)| pack.len()).min()?;
        Some((0..count).map(element).collect())
    }

    pub(super) fn argument(&mut self, span: Span, context: &Context) -> Outcome<Binding> {
        self.step()?;
        let stream = &self.model.stream;
        let path_end = stream.path(span.start).map(|path| path.1);
        if path_end == Some(span.end) {
            match self.path(span, context, false) {
                Ok(Meaning::Bound(binding)) => return Ok(binding),
                _ => return self.opaque(span, context),
            }
        }
        let is_call = path_end
            .is_some_and(|end| matches!(stream.symbol(end), sym::OPEN_PAREN | sym::OPEN_BRACE));
        if !is_call
            && stream
                .find(span, &[sym::OPEN_PAREN])
                .is_none_or(|open| open > span.start + 1)
            && let Ok(ty) = self.type_id(span, context)
        {
            return Ok(Binding::Type(ty));
        }
        self.constant(span, context)
            .map(Binding::Value)
            .or_else(|_| self.opaque(span, context))
    }

    fn opaque(&mut self, span: Span, context: &Context) -> Outcome<Binding> {
        let spelling = self.spell_tokens(span, context);
        check_size(&Type::unknown(&spelling, ""))?;
        Ok(Binding::Opaque(spelling))
    }

    /// Binds `parameters` in `context`, and gives all their arguments, defaults filled in.
    pub(super) fn bind(
        &mut self,
        parameters: &[TemplateParameterDeclaration],
        written: Vec<Binding>,
        context: &mut Context,
    ) -> Outcome<Vec<Binding>> {
        let mut written = written.into_iter();
        let mut all = Vec::new();
        for parameter in parameters {
            let binding = if parameter.is_pack {
                all.extend(written.clone());
                Binding::Pack(written.by_ref().collect())
            } else {
                let given = match (written.next(), parameter.default) {
                    (Some(given), _) => given,
                    (None, Some(default)) => self.deeper(|this| this.argument(default, context))?,
                    (None, None) => return Err("a template argument is missing".into()),
                };
                all.push(self.fit(given, parameter, context)?);
                all[all.len() - 1].clone()
            };
            context
                .bindings
                .push((parameter.name.unwrap_or(sym::ELLIPSIS), binding));
        }
        if written.next().is_some() {
            Err("there are too many template arguments".into())
        } else {
            Ok(all)
        }
    }

    /// Makes an argument what its parameter takes.
    fn fit(
        &mut self,
        argument: Binding,
        parameter: &TemplateParameterDeclaration,
        context: &Context,
    ) -> Outcome<Binding> {
        match (argument, parameter.takes) {
            (Binding::Value(value), Takes::Value) => {
                let converted = self
                    .declared(parameter.span, context)
                    .and_then(|(ty, _)| self.convert(value, &ty.0));
                Ok(Binding::Value(converted.unwrap_or(value)))
            }
            (Binding::Value(_) | Binding::Placeholder(_), _) if parameter.takes != Takes::Value => {
                Err("a value is given where the template takes a type".into())
            }
            (
                Binding::Type(Qualified(Type::Unknown { spelling, .. }, _)),
                Takes::Value | Takes::Template,
            ) => Ok(Binding::Opaque(spelling)),
            (Binding::Type(_), Takes::Value) => {
                Err("a type is given where the template takes a value".into())
            }
            (Binding::Opaque(spelling), Takes::Type) => {
                let reason = if spelling.contains('$') {
                    "it depends on a template parameter".into()
                } else {
                    format!("`{spelling}` is not a type that the block declares")
                };
                Ok(Binding::Type(Type::Unknown { spelling, reason }.into()))
            }
            (argument, _) => Ok(argument),
        }
    }

    pub(super) fn record_type(
        &mut self,
        record: usize,
        written: Option<Vec<Binding>>,
        mut found_in: Context,
        context: &Context,
    ) -> Outcome<Type> {
        let template = &self.model.records[record].template;
        if written.is_none() && !template.is_empty() {
            // Inside a template, its bare name is the instance in hand.
            let is_inside = self.model.scopes[context.scope].record == Some(record);
            return if is_inside {
                Ok(Type::Record(record, context.arguments.clone()))
            } else {
                Err("it is a template without arguments".into())
            };
        }
        let mut arguments = found_in.arguments.clone();
        for binding in self.bind(template, written.unwrap_or_default(), &mut found_in)? {
            arguments.push(
                self.argument_of(binding)
                    .ok_or("one of its template arguments is neither a type nor an integer")?,
            );
        }
        let ty = Type::Record(record, arguments);
        check_size(&ty)?;
        Ok(ty)
    }

    pub(super) fn argument_of(&mut self, binding: Binding) -> Option<Argument> {
        Some(match binding {
            Binding::Type(Qualified(ty, qualifiers)) if qualifiers == Qualifiers::default() => {
                Argument::Type(ty)
            }
            Binding::Type(qualified) => {
                let spelling = self.spell_qualified(&qualified);
                self.memory.qualified.insert(spelling.clone(), qualified);
                let reason = "it is a qualified template argument";
                Argument::Type(Type::unknown(spelling, reason))
            }
            Binding::Value(value) => Argument::Value(value.number),
            Binding::Placeholder(position) => Argument::Parameter(position),
            Binding::Pack(_) | Binding::Opaque(_) => return None,
        })
    }

    pub(super) fn binding_of(&self, argument: &Argument) -> Binding {
        match argument {
            Argument::Type(ty @ Type::Unknown { spelling, .. }) => {
                let known = self.memory.qualified.get(spelling);
                let known = known.filter(|known| known.1 != Qualifiers::default());
                Binding::Type(known.cloned().unwrap_or(ty.clone().into()))
            }
            Argument::Type(ty) => ty.clone().into(),
            Argument::Value(number) => Binding::Value(Value {
                number: *number,
                ty: Scalar::Int128,
            }),
            Argument::Parameter(position) => Binding::Placeholder(*position),
        }
    }

    /// Binds each parameter to a stand-in for itself.
    pub(super) fn with_placeholders<'b>(
        &self,
        parameters: impl IntoIterator<Item = &'b TemplateParameterDeclaration>,
        mut context: Context,
    ) -> Context {
        for (position, parameter) in parameters.into_iter().enumerate() {
            let binding = match parameter.takes {
                Takes::Type if !parameter.is_pack => {
                    Binding::Type(Type::Parameter(position).into())
                }
                Takes::Value if !parameter.is_pack => Binding::Placeholder(position),
                _ => Binding::Opaque(format!("${position}")),
            };
            context
                .bindings
                .push((parameter.name.unwrap_or(sym::ELLIPSIS), binding));
        }
        context
    }

    /// Fills in the placeholders of `pattern` from the same places in `actual`. Whether the two
    /// then agree is for the caller to check.
    pub(super) fn deduce(
        &self,
        pattern: &Binding,
        actual: &Binding,
        deduced: &mut [Option<Binding>],
    ) {
        let mut set = |position: usize, binding: Binding| {
            if let Some(slot @ None) = deduced.get_mut(position) {
                *slot = Some(binding);
            }
        };
        let inner =
            |ty: &Type, qualifiers: Qualifiers| Binding::Type(Qualified(ty.clone(), qualifiers));
        let (Binding::Type(Qualified(pattern, written)), Binding::Type(Qualified(ty, qualifiers))) =
            (pattern, actual)
        else {
            if let Binding::Placeholder(position) = pattern {
                set(*position, actual.clone());
            }
            return;
        };
        match (pattern, ty) {
            (Type::Parameter(position), _) => {
                let rest = Qualifiers {
                    is_const: qualifiers.is_const && !written.is_const,
                    is_volatile: qualifiers.is_volatile && !written.is_volatile,
                    ..*qualifiers
                };
                set(*position, inner(ty, rest));
            }
            (Type::Pointer(pattern, written), Type::Pointer(ty, qualifiers)) => {
                self.deduce(&inner(pattern, *written), &inner(ty, *qualifiers), deduced)
            }
            (Type::Array(pattern, expected), Type::Array(ty, length)) => {
                self.deduce(&inner(pattern, *written), &inner(ty, *qualifiers), deduced);
                self.deduce_argument(expected, length, deduced);
            }
            (Type::Record(_, patterns), Type::Record(_, arguments)) => {
                for (pattern, argument) in patterns.iter().zip(arguments) {
                    self.deduce_argument(pattern, argument, deduced);
                }
            }
            _ => {}
        }
    }

    fn deduce_argument(
        &self,
        pattern: &Argument,
        actual: &Argument,
        deduced: &mut [Option<Binding>],
    ) {
        self.deduce(&self.binding_of(pattern), &self.binding_of(actual), deduced);
    }

    /// Compares types by spelling, which sees that `size_t` is `unsigned long`.
    pub(super) fn is_same(&mut self, left: &Binding, right: &Binding) -> bool {
        match (left, right) {
            (Binding::Value(left), Binding::Value(right)) => left.number == right.number,
            (Binding::Type(left), Binding::Type(right)) => {
                let mut spell =
                    |ty| in_keywords(&self.spell_qualified(ty), Abi::target().int64_type());
                left == right || spell(left) == spell(right)
            }
            _ => left == right,
        }
    }
}
