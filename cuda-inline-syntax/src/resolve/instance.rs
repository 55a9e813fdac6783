//! Kernel instances that are asked for by name.

use cuda_inline_model::Abi;
use cuda_inline_model::integers::in_keywords;

use super::{Binding, Context, Resolver, reason};
use crate::library::types;
use crate::limits::MAX_TEMPLATE_TOKENS;
use crate::model::{Takes, Template};
use crate::parse::KernelDeclaration;
use crate::symbol::sym;
use crate::token::{Span, print_as_written};
use crate::value::Outcome;
use crate::{Instance, Parameter, Type};

/// A kernel of the unit, with its prototypes, which may hold its default arguments.
pub struct Candidate<'a> {
    pub definition: &'a KernelDeclaration,
    pub prototypes: Vec<&'a KernelDeclaration>,
    /// Whether it also stands for templates with the same signature and other constraints.
    pub has_alternatives: bool,
}

impl Candidate<'_> {
    /// Its template parameters, with the defaults that its prototypes give.
    fn template(&self) -> Option<Template> {
        let mut template = self.definition.template.clone()?;
        let length = template.len();
        let prototypes = self.prototypes.iter().flat_map(|it| &it.template);
        for prototype in prototypes.filter(|it| it.len() == length) {
            for (own, other) in template.iter_mut().zip(prototype) {
                own.default = own.default.or(other.default);
            }
        }
        Some(template)
    }
}

/// The lists that follow the name of an instance.
#[derive(Clone, Copy)]
struct Written {
    arguments: Option<Span>,
    parameters: Option<Span>,
}

impl Resolver<'_> {
    // instance = path ("(" parameters ")")?
    pub fn instance(
        &mut self,
        span: Span,
        global: &Context,
        kernels: &[Candidate],
    ) -> Outcome<Instance> {
        let stream = &self.model.stream;
        let malformed =
            "write an instance as `name<arguments>` or `name<arguments>(parameter types)`";
        let (last, end) = self.instance_path(span).ok_or(malformed)?;
        let has_list = stream.symbol(end) == sym::OPEN_PAREN
            && stream.after(end) == span.end
            && stream.symbol(span.end - 1) == sym::CLOSE_PAREN;
        if end != span.end && !has_list {
            return Err(malformed.into());
        }
        let written = Written {
            arguments: (end > last + 1).then(|| Span::new(last + 2, end - 1)),
            parameters: has_list.then(|| stream.inside(end)),
        };
        let name = stream.slice(Span::new(span.start, last + 1));
        let name = print_as_written(name, &self.model.symbols);
        let named = self.kernels_named(span.start, last, kernels);
        let mut failure = format!("there is no kernel `{name}`; check its name and its namespace");
        let mut found = Vec::new();
        for &index in &named {
            match self.instantiate_kernel(index, &kernels[index], written, global) {
                Ok(instance) => found.push(instance),
                Err(why) if named.len() == 1 => failure = why,
                Err(_) => failure = format!("no overload of `{name}` takes these arguments"),
            }
        }
        let is_plain = |it: &Instance| kernels[it.kernel].definition.template.is_none();
        if has_list && found.iter().any(is_plain) {
            found.retain(is_plain);
        }
        if found.len() > 1 {
            return Err(format!(
                "`{name}` is ambiguous; add its namespace, or its parameter types in parentheses"
            ));
        }
        found.pop().ok_or(failure)
    }

    /// As `Stream::path`, with arguments of any length, as a demangled name has them.
    fn instance_path(&self, span: Span) -> Option<(usize, usize)> {
        let stream = &self.model.stream;
        let (last, end) = stream.path(span.start)?;
        if stream.symbol(end) != sym::LESS || span.end - end <= MAX_TEMPLATE_TOKENS {
            return Some((last, end));
        }
        let terms = std::iter::successors(Some(end), |&at| Some(stream.after(at)));
        let closers = terms
            .take_while(|&at| at < span.end)
            .filter(|&at| stream.symbol(at) == sym::GREATER);
        Some((last, closers.last()? + 1))
    }

    /// The kernels that the path from `start` to the name at `last` may mean.
    fn kernels_named(&self, start: usize, last: usize, kernels: &[Candidate]) -> Vec<usize> {
        let stream = &self.model.stream;
        let names = (start..last).filter(|&at| stream.token(at).is_name());
        let scope: Vec<String> = names.map(|at| self.model.text(at).into()).collect();
        let path = |index: usize| &self.model.scopes[kernels[index].definition.scope].path;
        let has_name =
            |it: usize| stream.symbol(kernels[it].definition.name) == stream.symbol(last);
        let named = (0..kernels.len()).filter(|&it| has_name(it) && path(it).ends_with(&scope));
        let mut named: Vec<usize> = named.collect();
        if named.iter().any(|&index| *path(index) == scope) {
            named.retain(|&index| *path(index) == scope);
        }
        named
    }

    fn instantiate_kernel(
        &mut self,
        index: usize,
        candidate: &Candidate,
        written: Written,
        global: &Context,
    ) -> Outcome<Instance> {
        let kernel = candidate.definition;
        let mut context = Context::new(kernel.scope);
        // Names are looked up as in the kernel's own namespace, if they are not global.
        let is_global = self.model.scopes[kernel.scope].path.is_empty();
        let outside = if is_global { global } else { &context }.clone();
        let wanted = written.parameters.map(|it| self.parameters(it, &outside));
        let scope = self.spell_scope(kernel.scope, &[]);
        let mut spelling = format!("{scope}::{}", self.model.text(kernel.name));
        let (mut all, mut written_arguments) = (Vec::new(), Vec::new());
        if let Some(template) = candidate.template() {
            let mut given = self.arguments(written.arguments.unwrap_or_default(), &outside)?;
            if let Some(wanted) = &wanted {
                given = self.deduce_from(kernel, given, wanted);
            }
            all = self.bind(&template, given, &mut context)?;
            let constraints = template.len() - self.chosen_parameters(kernel);
            all.truncate(all.len().saturating_sub(constraints));
            if !candidate.has_alternatives && !self.meets_constraints(kernel, &context) {
                return Err("its `enable_if` condition is false".into());
            }
            let list = match written.arguments {
                Some(list) if self.is_computed(list) => {
                    let each = self.model.stream.split(list).into_iter();
                    written_arguments
                        .extend(each.map(|it| self.spell_as_written(it, &outside, global)));
                    self.spell_as_written(list, &outside, global)
                }
                _ => self.spell_arguments(&template, &all, Context::new(kernel.scope)),
            };
            spelling += &format!("<{list}>");
        } else if written.arguments.is_some() {
            return Err("the kernel is not a template; remove the `<…>`".into());
        }
        let arguments = all.into_iter().map(|it| self.argument_of(it)).collect();
        let mut parameters = self.parameters(kernel.parameters, &context);
        match wanted {
            Some(wanted) => self.reconcile(&mut parameters, wanted)?,
            None if kernel.template.is_some() => self.leave_to_compiler(&mut parameters, &spelling),
            None => {}
        }
        Ok(Instance {
            kernel: index,
            written_arguments,
            arguments,
            spelling,
            parameters,
        })
    }

    /// Whether a list names anything of the user's. What we make of such a name may be wrong, and
    /// must not choose another instance than the one that was asked for.
    fn is_computed(&self, list: Span) -> bool {
        let mut names = self
            .model
            .stream
            .slice(list)
            .iter()
            .filter(|it| it.is_name());
        names.any(|it| types::named(self.model.symbols.text(it.symbol)).is_none())
    }

    /// Spells each parameter that we cannot lay out as the compiler's own answer for it.
    fn leave_to_compiler(&mut self, parameters: &mut [Parameter], instance: &str) {
        for (position, parameter) in parameters.iter_mut().enumerate() {
            if let Err(reason) = self.placement(&parameter.ty)
                && reason::is_only_unseen(&reason)
            {
                let spelling =
                    format!("::__cuda_inline::__parameter<decltype({instance}), {position}>");
                parameter.ty = Type::Unknown { spelling, reason };
            }
        }
    }

    /// Checks a kernel's parameters against those that were written. Where its own could not be worked
    /// out, these stand in for them, and the compiler confirms it.
    fn reconcile(&mut self, own: &mut [Parameter], wanted: Vec<Parameter>) -> Outcome<()> {
        let mut spell = |list: &[Parameter]| {
            let spellings = list.iter().map(|it| self.spell_parameter(it));
            in_keywords(
                &Vec::from_iter(spellings).join(", "),
                Abi::target().int64_type(),
            )
        };
        let actual = spell(own);
        let is_known = own.iter().all(|it| it.ty.is_known());
        if is_known && spell(&wanted) != actual || wanted.len() != own.len() {
            return Err(format!(
                "the kernel takes `({actual})`; correct the parameter types, or leave them out"
            ));
        }
        for (own, wanted) in own.iter_mut().zip(wanted).filter(|_| !is_known) {
            (own.ty, own.is_reference) = (wanted.ty, wanted.is_reference);
        }
        Ok(())
    }

    /// Adds the template arguments that follow from the parameter types.
    fn deduce_from(
        &mut self,
        kernel: &KernelDeclaration,
        written: Vec<Binding>,
        wanted: &[Parameter],
    ) -> Vec<Binding> {
        let template = kernel.template.as_deref().unwrap_or_default();
        let count = written.len();
        let mut deduced: Vec<Option<Binding>> = written.into_iter().map(Some).collect();
        deduced.resize(count.max(template.len()), None);
        let patterns = self.signature(kernel).1;
        let binding = |it: &Parameter| Binding::from(it.ty.clone());
        for (pattern, actual) in patterns.iter().zip(wanted) {
            self.deduce(&binding(pattern), &binding(actual), &mut deduced);
        }
        let mut all: Vec<Binding> = deduced.into_iter().map_while(|binding| binding).collect();
        if all.len() + 1 == template.len() && template[all.len()].is_pack {
            let pack = wanted.iter().skip(patterns.len().saturating_sub(1));
            all.extend(pack.map(binding));
        }
        all
    }

    /// Whether no `enable_if` among the template parameters is known to be false.
    fn meets_constraints(&mut self, kernel: &KernelDeclaration, context: &Context) -> bool {
        let template = kernel.template.as_deref().unwrap_or_default();
        template[self.chosen_parameters(kernel)..]
            .iter()
            .all(|parameter| {
                let span = parameter
                    .default
                    .filter(|_| parameter.takes == Takes::Type)
                    .unwrap_or(parameter.span);
                let Ok((ty, _)) = self.declared(span, context) else {
                    return true;
                };
                !ty.0.any_part(&mut |part| match part {
                    Type::Unknown { reason, .. } => reason.contains("`enable_if`"),
                    _ => false,
                })
            })
    }
}
