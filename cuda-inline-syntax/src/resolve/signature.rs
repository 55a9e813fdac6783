//! The types of kernels and variables.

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
            let whole = self
                .model
                .stream
                .slice(Span::new(parameter.span.start, default.end));
            let is_condition = whole
                .iter()
                .any(|token| self.model.symbols.text(token.symbol).contains("enable_if"));
            let is_used = |name| {
                self.model
                    .stream
                    .contains(Span::new(default.end, kernel.span.end), name)
            };
            parameter
                .name
                .is_none_or(|name| is_condition && !is_used(name))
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
            _ if parameter.is_pack => other("it is a parameter pack"),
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
                    let Parameter { name, ty } = self.parameter(span, element);
                    parameters.push(Parameter {
                        name: name.map(|name| format!("{name}{index}")),
                        ty,
                    });
                }
            } else {
                let Parameter { name, ty } = self.parameter(span, context);
                let ty = Type::Unknown {
                    spelling: self.spell(&ty) + "...",
                    reason: "it is a parameter pack".into(),
                };
                parameters.push(Parameter { name, ty });
            }
        }
        if matches!(
            parameters[..],
            [Parameter {
                name: None,
                ty: Type::Void
            }]
        ) {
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
            (
                Type::Unknown {
                    spelling: self
                        .spell_tokens(Span::new(span.start, name.unwrap_or(span.end)), context),
                    reason,
                },
                name,
            )
        });
        Parameter {
            name: name.map(|name| self.model.text(name).into()),
            ty,
        }
    }

    pub fn variable_type(&mut self, variable: &VariableDeclaration) -> Type {
        let ty = self
            .typed(variable.typed, &Context::new(variable.scope))
            .and_then(|ty| match (ty.0, variable.initializer) {
                (Type::Array(element, length), initializer) if *length == Argument::Value(0) => {
                    let length = self.initializer_length(
                        &element,
                        initializer.ok_or("the length of the array is not given")?,
                    )?;
                    Ok(Type::Array(
                        element,
                        Box::new(Argument::Value(length as i128)),
                    ))
                }
                (ty, _) => Ok(ty),
            });
        ty.unwrap_or_else(|reason| {
            let scope = self.spell_scope(variable.scope, &[]);
            Type::Unknown {
                spelling: format!("decltype({scope}::{})", self.model.text(variable.name)),
                reason,
            }
        })
    }

    fn initializer_length(&mut self, element: &Type, initializer: Span) -> Outcome<usize> {
        let stream = &self.model.stream;
        let list = if stream.symbol(initializer.start) == sym::OPEN_BRACE {
            stream.inside(initializer.start)
        } else {
            initializer
        };
        let first = stream.token(list.start);
        if first.kind == Kind::String && matches!(element, Type::Scalar(_)) {
            let bytes = |at| {
                unescape(
                    self.model
                        .text(at)
                        .split_once('"')
                        .and_then(|(_, rest)| rest.strip_suffix('"'))
                        .unwrap_or_default(),
                )
                .len()
            };
            return Ok((list.start..list.end).map(bytes).sum::<usize>() + 1);
        }
        // Without inner braces, the values fill one row after another.
        let (mut per_element, mut inner) = (1_usize, element);
        while let (Type::Array(next, length), true) = (
            inner,
            first.symbol != sym::OPEN_BRACE && first.kind != Kind::String,
        ) {
            let Argument::Value(length @ 1..) = **length else {
                return Err("the length of a row is not known".into());
            };
            (per_element, inner) = (
                per_element.saturating_mul(length.try_into().unwrap_or(usize::MAX)),
                next,
            );
        }
        Ok(stream.split(list).len().div_ceil(per_element))
    }
}
