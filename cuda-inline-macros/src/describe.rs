//! The block as the runtime will see it.

use cuda_inline_compiler::{Code, linked_unit};
use cuda_inline_model::block::{
    self, Block, File, Instance, LineMark, LinkedFile, Needs, Plan, Reach,
};
use cuda_inline_syntax::{
    self as syntax, Argument, Scalar, TemplateParameter, TemplateParameterKind, Type, Unit,
};
use proc_macro2::Span;

use crate::claims::Claims;
use crate::names::replace_words;
use crate::report::Report;
use crate::settings::Settings;
use crate::source::{Source, qualified};
use crate::text::Place;

/// A [`Block`] in the making.
pub struct Description<'a> {
    source: &'a Source,
    settings: &'a Settings,
    claims: Claims<'a>,
    /// Whether a linked source file launches a kernel.
    links_device_runtime: bool,
    pub block: Block,
    /// Where each of the block's kernels and variables is declared.
    pub origins: Origins,
}

#[derive(Default)]
pub struct Origins {
    pub kernels: Vec<syntax::Position>,
    pub variables: Vec<syntax::Position>,
    /// For each kernel, whether it only came with an included file.
    pub is_unasked: Vec<bool>,
    /// Architectures on which something exists that does not on the default one.
    pub example_archs: Vec<String>,
}

impl<'a> Description<'a> {
    pub fn new(source: &'a Source, settings: &'a Settings, report: &mut Report) -> Self {
        let unit = &source.unit;
        for (instance, answer) in settings.instances.iter().zip(&unit.instances) {
            if let Err(message) = answer {
                report.error(instance.text.span(), message);
            }
        }
        let block = Block {
            archs: settings.archs.iter().map(|(arch, _)| *arch).collect(),
            libraries: libraries(source),
            constant_assertions: settings.imported.assertions.clone(),
            imported_types: settings.imported.spellings(),
            ..unit_block(unit, source)
        };
        Description {
            source,
            settings,
            claims: Claims::new(unit),
            links_device_runtime: source
                .linked
                .iter()
                .any(|it| launches_kernel(&unit_block(&it.unit, source))),
            block,
            origins: Origins::default(),
        }
    }

    /// Adds kernel number `index` of the unit, and gives its number in the block.
    pub fn add_kernel(&mut self, index: usize) -> usize {
        let unit = &self.source.unit;
        let kernel = &unit.kernels[index];
        let name = qualified(&kernel.name);
        let Some(template) = &kernel.template else {
            return self.push(
                kernel,
                &kernel.parameters,
                block::Kernel {
                    spelling: format!("::{name}"),
                    name,
                    listed: vec![Instance::default()],
                    ..block::Kernel::default()
                },
            );
        };

        let answers = self.settings.instances.iter().zip(&unit.instances);
        let unnamed = answers
            .filter(|(asked, _)| asked.name.is_none())
            .flat_map(|(_, answer)| answer);
        let mut listed = Vec::new();
        let known = unnamed
            .chain(&unit.instantiations)
            .filter(|it| it.kernel == index);
        for instance in known.filter_map(|it| self.list(template, it)) {
            listed.extend((!listed.contains(&instance)).then_some(instance));
        }
        let value_name = |it: &TemplateParameter| {
            it.name
                .clone()
                .filter(|_| matches!(it.kind, TemplateParameterKind::Value(_)))
        };
        let placeholders: Vec<_> = template
            .iter()
            .enumerate()
            .map(|(at, it)| placeholder(unit, at, it))
            .collect();
        let described = block::Kernel {
            spelling: format!("::{name}<{}>", placeholders.join(", ")),
            name,
            template_arity: template.len(),
            value_parameters: template.iter().map(value_name).collect(),
            listed,
            ..block::Kernel::default()
        };
        self.push(kernel, &kernel.parameters, described)
    }

    /// Adds an instance that has a function of its own.
    pub fn add_instance(&mut self, name: String, instance: &syntax::Instance) -> usize {
        let kernel = &self.source.unit.kernels[instance.kernel];
        let described = block::Kernel {
            name,
            spelling: instance.spelling.clone(),
            listed: vec![Instance::default()],
            ..block::Kernel::default()
        };
        let index = self.push(kernel, &instance.parameters, described);
        let arguments = kernel.template.as_ref().and_then(|template| {
            let mut listed = self.list(template, instance)?;
            let written = template.iter().zip(&instance.written_arguments);
            for (argument, (parameter, written)) in listed.arguments.iter_mut().zip(written) {
                *argument = match parameter.kind {
                    TemplateParameterKind::Value(_) => format!("({written})"),
                    _ => written.clone(),
                };
            }
            Some(listed)
        });
        if let (Some(bytes), Some(arguments)) =
            (&mut self.block.kernels[index].shared_bytes, arguments)
        {
            *bytes = arguments.substitute(bytes);
        }
        index
    }

    pub fn add_variable(&mut self, variable: &syntax::Variable) -> usize {
        let needs = self.needs(&variable.guard, &variable.chunks, [&variable.ty]);
        self.origins.variables.push(variable.name.position);
        self.block.variables.push(block::Variable {
            name: qualified(&variable.name),
            spelling: self.source.unit.spell(&variable.ty),
            is_replicated: variable.in_constant_memory,
            needs,
        });
        self.block.variables.len() - 1
    }

    pub fn finish(mut self) -> (Block, Origins) {
        self.block.claims = self.claims.all;
        (self.block, self.origins)
    }

    /// Completes `described` with what a kernel and its named instances have in common.
    fn push(
        &mut self,
        kernel: &syntax::Kernel,
        parameters: &[syntax::Parameter],
        described: block::Kernel,
    ) -> usize {
        let unit = &self.source.unit;
        let names = [described.name.clone(), qualified(&kernel.name)];
        let shared_bytes = names.iter().find_map(|name| {
            self.settings
                .shared_bytes
                .iter()
                .find(|it| it.name == *name)
        });
        let template = kernel.template.as_deref().unwrap_or_default();
        let needs = self.needs(
            &kernel.guard,
            &kernel.chunks,
            parameters.iter().map(|it| &it.ty),
        );
        let parameter = |it: &syntax::Parameter| block::Parameter {
            name: it.name.clone().unwrap_or_default(),
            spelling: unit.spell_parameter(it),
            is_unseen: unit.is_unseen(&it.ty),
        };
        self.origins.kernels.push(kernel.name.position);
        let mut asked = unit.instances.iter().flatten();
        let is_asked =
            names[0] != names[1] || asked.any(|it| std::ptr::eq(&unit.kernels[it.kernel], kernel));
        self.origins
            .is_unasked
            .push(!is_asked && kernel.name.position.file != 0);
        self.block.kernels.push(block::Kernel {
            parameters: parameters.iter().map(parameter).collect(),
            shared_bytes: shared_bytes
                .map(|it| with_placeholders(unit, &it.value.value(), template)),
            reaches: Reach {
                device_runtime: kernel.reaches.device_runtime || self.links_device_runtime,
                ..kernel.reaches
            },
            needs,
            ..described
        });
        self.block.kernels.len() - 1
    }

    fn needs<'t>(
        &mut self,
        guard: &Option<syntax::Guard>,
        chunks: &[usize],
        types: impl IntoIterator<Item = &'t Type>,
    ) -> Needs {
        if let Some(guard) = guard
            && !self.origins.example_archs.contains(&guard.example_arch)
        {
            self.origins.example_archs.push(guard.example_arch.clone());
        }
        // A body may use an imported type that no signature has.
        let imported = self
            .source
            .imported_types(self.settings)
            .filter_map(|it| it.1);
        let types = Vec::from_iter(types.into_iter().cloned().chain(imported.cloned()));
        Needs {
            guard: guard.as_ref().map(|guard| guard.condition.clone()),
            chunks: chunks.to_vec(),
            claims: self.claims.about(&types),
        }
    }

    /// An instance, spelled as the runtime spells it from Rust generics.
    fn list(
        &mut self,
        template: &[TemplateParameter],
        instance: &syntax::Instance,
    ) -> Option<Instance> {
        let arguments = instance.arguments.as_ref()?.get(..template.len())?;
        let spell = |(parameter, argument): (&TemplateParameter, &Argument)| match (
            argument,
            &parameter.kind,
        ) {
            (Argument::Type(ty), _) => Some(self.source.unit.spell(ty)),
            (Argument::Value(value), TemplateParameterKind::Value(Type::Scalar(Scalar::Bool))) => {
                Some((*value != 0).to_string())
            }
            (Argument::Value(value), _) => Some(value.to_string()),
            (Argument::Parameter(_), _) => None,
        };
        let spelled = template
            .iter()
            .zip(arguments)
            .map(spell)
            .collect::<Option<_>>()?;
        let types = arguments.iter().filter_map(|argument| match argument {
            Argument::Type(ty) => Some(ty),
            _ => None,
        });
        let claims = self
            .claims
            .about(types.chain(instance.parameters.iter().map(|it| &it.ty)));
        Some(Instance {
            arguments: spelled,
            claims: claims
                .into_iter()
                .map(|it| self.claims.all[it].clone())
                .collect(),
        })
    }
}

/// A unit's text, with no kernels yet.
fn unit_block(unit: &Unit, source: &Source) -> Block {
    Block {
        label: Place::of(Span::call_site()).file.to_string(),
        files: unit.files.iter().map(|file| marked(file, source)).collect(),
        slicing: unit.slicing.clone(),
        macros: unit.macros.clone(),
        flags: source.flags.clone(),
        ..Block::default()
    }
}

fn libraries(source: &Source) -> Vec<LinkedFile> {
    let units = source.linked.iter().map(|it| {
        let mut block = unit_block(&it.unit, source);
        // Its root is only an `#include`, and must not move with the Rust around the block.
        block.files[0].marks.clear();
        linked_unit(it.name.clone(), &block)
    });
    source
        .libraries
        .iter()
        .map(|it| it.1.clone())
        .chain(units)
        .collect()
}

fn launches_kernel(linked: &Block) -> bool {
    let texts = linked.texts(&Plan::default());
    texts.iter().any(|text| Code::of(text).launches_kernel())
}

fn placeholder(unit: &Unit, position: usize, parameter: &TemplateParameter) -> String {
    match &parameter.kind {
        TemplateParameterKind::Value(ty @ Type::Enum(_)) => {
            format!("static_cast<{}>(${position})", unit.spell(ty))
        }
        _ => format!("${position}"),
    }
}

/// `expression` with the names of template parameters replaced by their placeholders.
fn with_placeholders(unit: &Unit, expression: &str, template: &[TemplateParameter]) -> String {
    replace_words(&expression.replace('\n', " "), |word| {
        let at = template
            .iter()
            .position(|it| it.name.as_deref() == Some(word))?;
        Some(placeholder(unit, at, &template[at]))
    })
}

/// The file, with marks that say where its lines really are.
fn marked(file: &syntax::File, source: &Source) -> File {
    let whole = file.path.as_ref().map(|path| LineMark {
        at: 1,
        path: crate::remap::remapped(path),
        line: 1,
    });
    File {
        name: file.name.clone(),
        text: file.text.clone(),
        marks: whole.map_or_else(|| source.text.marks.clone(), |mark| vec![mark]),
    }
}
