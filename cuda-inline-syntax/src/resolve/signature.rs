//! The types of kernels and variables.

use super::reason::PACK;
use super::{Context, Resolver};
use crate::model::{Takes, TemplateParameterDeclaration};
use crate::parse::{KernelDeclaration, VariableDeclaration};
use crate::symbol::sym;
use crate::token::{Kind, Span};
use crate::value::{Outcome, unescape};
use crate::{Argument, Parameter, TemplateParameter, TemplateParameterKind, Type};

impl Resolver<'_> {
    /// A kernel's template parameters and its parameters.
    pub fn signature(
        &mut self,
        kernel: &KernelDeclaration,
    ) -> (Option<Vec<TemplateParameter>>, Vec<Parameter>) {
        let context =
            self.with_placeholders(kernel.template.iter().flatten(), Context::new(kernel.scope));
        let template = kernel.template.as_ref().map(|template| {
            let chosen = &template[..self.chosen_parameters(kernel)];
            chosen
                .iter()
                .map(|parameter| self.template_parameter(parameter, &context))
                .collect()
        });
        (template, self.parameters(kernel.parameters, &context))
    }

    /// How many template parameters come before those that only constrain them.
    pub(super) fn chosen_parameters(&self, kernel: &KernelDeclaration) -> usize {
        let template = kernel.template.as_deref().unwrap_or_default();
        let only_constrains = |parameter: &&TemplateParameterDeclaration| {
            let Some(default) = parameter.default else {
                return false;
            };
            let stream = &self.model.stream;
            let whole = stream.slice(Span::new(parameter.span.start, default.end));
            let mut words = whole.iter().map(|it| self.model.symbols.text(it.symbol));
            let is_condition = words.any(|word| word.contains("enable_if"));
            let is_used = |name| stream.contains(Span::new(default.end, kernel.span.end), name);
            (parameter.name).is_none_or(|name| is_condition && !is_used(name))
        };
        template.len() - template.iter().rev().take_while(only_constrains).count()
    }

    pub(super) fn template_parameter(
        &mut self,
        parameter: &TemplateParameterDeclaration,
        context: &Context,
    ) -> TemplateParameter {
        let other = |reason: &str| TemplateParameterKind::Other(reason.into());
        let kind = match parameter.takes {
            _ if parameter.is_pack => other(PACK),
            Takes::Type => TemplateParameterKind::Type,
            Takes::Template => other("it takes a template"),
            Takes::Value => match self.declared(parameter.span, context).map(|(ty, _)| ty.0) {
                Ok(Type::Scalar(scalar)) if scalar.is_integral() => {
                    TemplateParameterKind::Value(Type::Scalar(scalar))
                }
                Ok(ty @ Type::Enum(_)) => TemplateParameterKind::Value(ty),
                Ok(Type::Unknown { reason, .. }) | Err(reason) => other(&reason),
                Ok(Type::Parameter(_)) => other("its type is another parameter"),
                Ok(_) => other("it is not an integer, a `bool` or an enum"),
            },
        };
        TemplateParameter {
            name: parameter
                .name
                .map(|name| self.model.symbols.text(name).into()),
            kind,
        }
    }

    pub(super) fn parameters(&mut self, list: Span, context: &Context) -> Vec<Parameter> {
        let stream = &self.model.stream;
        let mut parameters = Vec::new();
        for span in stream.split(list) {
            let (span, _) = stream.split_default(span);
            if stream.find(span, &[sym::ELLIPSIS]).is_none() {
                parameters.push(self.parameter(span, context));
            } else if let Some(elements) = self.pack_elements(span, context) {
                for (index, element) in elements.iter().enumerate() {
                    let mut parameter = self.parameter(span, element);
                    parameter.name = parameter.name.map(|name| format!("{name}{index}"));
                    parameters.push(parameter);
                }
            } else {
                let mut parameter = self.parameter(span, context);
                parameter.ty = Type::unknown(self.spell(&parameter.ty) + "...", PACK);
                parameters.push(parameter);
            }
        }
        if matches!(&parameters[..], [only] if only.name.is_none() && only.ty == Type::Void) {
            parameters.clear();
        }
        parameters
    }

    fn parameter(&mut self, span: Span, context: &Context) -> Parameter {
        let declared = self
            .declared(span, context)
            .and_then(|(ty, name)| Ok((self.decay(ty)?, name)));
        let (ty, name) = declared.unwrap_or_else(|reason| {
            let last = span.end.wrapping_sub(1);
            let name =
                (last > span.start && self.model.stream.token(last).is_name()).then_some(last);
            let spelling =
                self.spell_tokens(Span::new(span.start, name.unwrap_or(span.end)), context);
            (Type::Unknown { spelling, reason }, name)
        });
        let pointer = self.as_pointer(&ty);
        Parameter {
            name: name.map(|name| self.model.text(name).into()),
            is_reference: pointer.is_some(),
            ty: pointer.unwrap_or(ty),
        }
    }

    pub fn variable_type(&mut self, variable: &VariableDeclaration) -> Type {
        let declared = self.typed(variable.typed, &Context::new(variable.scope));
        let ty = declared.and_then(|ty| match ty.0 {
            Type::Array(element, length) if *length == Argument::Value(0) => {
                let list = (variable.initializer).ok_or("the length of the array is not given")?;
                let length = self.initializer_length(&element, list)?;
                Ok(Type::array(*element, length as i128))
            }
            ty => Ok(ty),
        });
        ty.unwrap_or_else(|reason| {
            let scope = self.spell_scope(variable.scope, &[]);
            let name = self.model.text(variable.name);
            Type::unknown(format!("decltype({scope}::{name})"), reason)
        })
    }

    fn initializer_length(&mut self, mut element: &Type, initializer: Span) -> Outcome<usize> {
        let stream = &self.model.stream;
        let list = stream.unbraced(initializer);
        let first = stream.token(list.start);
        if first.kind == Kind::String && matches!(element, Type::Scalar(_)) {
            let inside = |at| self.model.text(at).split_once('"')?.1.strip_suffix('"');
            let bytes = |at| unescape(inside(at).unwrap_or_default()).len();
            return Ok((list.start..list.end).map(bytes).sum::<usize>() + 1);
        }
        // Without inner braces, the values fill one row after another.
        let is_flat = first.symbol != sym::OPEN_BRACE && first.kind != Kind::String;
        let mut per_element = 1_usize;
        while is_flat && let Type::Array(next, length) = element {
            let Argument::Value(length @ 1..) = **length else {
                return Err("the length of a row is not known".into());
            };
            per_element = per_element.saturating_mul(length.try_into().unwrap_or(usize::MAX));
            element = next;
        }
        Ok(stream.split(list).len().div_ceil(per_element))
    }
}
