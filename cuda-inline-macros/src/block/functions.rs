//! Deciding which Rust function each kernel, instance and variable of a block gets.

use std::collections::HashMap;

use cuda_inline_syntax::{self as syntax, Argument, LibraryKind, TemplateParameterKind, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;

use crate::describe::Description;
use crate::expand::{Handle, Parameter, Unusable};
use crate::items::{Items, doc};
use crate::names::{handle_name, ident};
use crate::report::Report;
use crate::settings::{InstanceSetting, Named, Settings};
use crate::source::{Source, qualified};
use crate::text::Location;
use crate::types::generics::{Generic, uses_value};
use crate::types::{Scope, Types, can_be_mapped, holds_pointer};

pub struct Functions<'a> {
    source: &'a Source,
    pub description: Description<'a>,
    pub types: Types<'a>,
    pub unusable: Vec<Unusable>,
    pub static_name: Ident,
}

/// A kernel, a named instance or a variable, as its function is to show it.
struct Wanted<'a> {
    scope: &'a [String],
    function: Ident,
    doc: &'a str,
    generics: Vec<Generic>,
    parameters: &'a [syntax::Parameter],
}

impl Wanted<'_> {
    fn named(name: &syntax::Name) -> Wanted<'_> {
        Wanted {
            scope: &name.scope,
            function: ident(&name.identifier),
            doc: &name.doc,
            generics: Vec::new(),
            parameters: &[],
        }
    }

    fn type_scope(&self) -> Scope<'_> {
        Scope {
            depth: self.scope.len(),
            generics: &self.generics,
        }
    }
}

impl<'a> Functions<'a> {
    pub fn all(
        source: &'a Source,
        settings: &'a Settings,
        items: Items,
        report: &mut Report,
    ) -> Self {
        let unit = &source.unit;
        let mut functions = Functions {
            source,
            description: Description::new(source, settings, report),
            static_name: format_ident!("__CUDA_INLINE_{}", items.tag),
            types: Types::new(source, settings, items),
            unusable: Vec::new(),
        };
        functions.offer_types();

        let mut overloads: HashMap<_, Vec<_>> = HashMap::new();
        let is_own = |name: &syntax::Name| !source.is_borrowed(name.position);
        let kernels = (0..).zip(&unit.kernels).filter(|it| is_own(&it.1.name));
        for (index, kernel) in kernels.clone() {
            let name = qualified(&kernel.name);
            overloads.entry(name).or_default().push(index);
        }
        let named = settings.instances.iter().flat_map(|it| &it.name);
        let named: Vec<_> = named.map(|name| name.unraw().to_string()).collect();
        for (index, kernel) in kernels {
            let name = qualified(&kernel.name);
            // An instance may take over the name of its kernel.
            if overloads[&name][0] == index && !named.contains(&name) {
                functions.add_kernel(index, overloads[&name].len(), report);
            }
        }
        for (asked, answer) in settings.instances.iter().zip(&unit.instances) {
            functions.add_instance(asked, answer, report);
        }
        let is_exported = |variable: &syntax::Variable| {
            variable.is_const
                && settings
                    .exports
                    .iter()
                    .any(|it| it.name.unraw() == variable.name.identifier)
        };
        let variables = unit
            .variables
            .iter()
            .filter(|it| is_own(&it.name) && !is_exported(it));
        variables.for_each(|it| functions.add_variable(it));
        if !source.text.is_guessed && !report.has_errors() {
            let is_kernel = |name: &String| overloads.contains_key(name) || named.contains(name);
            check_names(unit, settings, is_kernel, report);
        }
        functions
    }

    /// Types that no signature names are wanted if the user wrote them in the block, if they are
    /// all that it has, or if a template could be given them.
    fn offer_types(&mut self) {
        let unit = &self.source.unit;
        let is_own = |name: &syntax::Name| !self.source.is_borrowed(name.position);
        let kernels = Vec::from_iter(unit.kernels.iter().filter(|it| is_own(&it.name)));
        let mut parameters = kernels.iter().flat_map(|it| &it.template).flatten();
        let wants_all = kernels.is_empty()
            || parameters
                .any(|it| !matches!(it.kind, TemplateParameterKind::Value(Type::Scalar(_))));
        let records = (0..).zip(&unit.records);
        let records = records.map(|(index, it)| (Type::Record(index, Vec::new()), it.is_kept));
        let enums = (0..).zip(&unit.enums);
        let enums = enums.map(|(index, it)| (Type::Enum(index), it.is_kept));
        for ((ty, is_kept), name) in records.chain(enums).zip(unit.type_names()) {
            let is_wanted = is_own(name) && (wants_all || name.position.file == 0);
            if is_kept && !name.identifier.is_empty() && is_wanted {
                self.types.offer(&ty);
            }
        }
    }

    fn add_kernel(&mut self, index: usize, overloads: usize, report: &mut Report) {
        let unit = &self.source.unit;
        let kernel = &unit.kernels[index];
        let is_size = |at| kernel.parameters.iter().any(|it| uses_value(&it.ty, at));
        let generics = Generic::of(
            unit,
            kernel.template.as_deref().unwrap_or_default(),
            is_size,
        );
        let wanted = Wanted {
            generics: generics.clone().unwrap_or_default(),
            parameters: &kernel.parameters,
            ..Wanted::named(&kernel.name)
        };
        if let Err(reason) = can_be_compiled(kernel) {
            return self.refuse(wanted, reason);
        }
        if let Err(reason) = self.check_imports(index, &kernel.parameters) {
            // One that merely came with an included file is an error only if it is used.
            if kernel.name.position.file == 0 && !self.source.text.is_guessed {
                let Location { span, snippet } = self.source.locate_position(kernel.name.position);
                report.error(span, format!("{reason}{snippet}"));
            }
            return self.refuse(wanted, reason);
        }
        let added = match generics {
            _ if overloads > 1 => Err(format!("it has {overloads} overloads")),
            Err(reason) => Err(reason),
            Ok(_) => self.add_handle(&wanted, |description| description.add_kernel(index)),
        };
        let Err(mut reason) = added else { return };
        if overloads > 1 || kernel.template.is_some() {
            let name = qualified(&kernel.name);
            let form = if overloads > 1 { "(…)" } else { "<…>" };
            reason += &format!(
                "; give the one that you want a name, with `#![instance(name = \"{name}{form}\")]`"
            );
        }
        self.refuse(wanted, reason);
    }

    /// Refuses a kernel for what it makes of the imports.
    fn check_imports(&self, kernel: usize, parameters: &[syntax::Parameter]) -> Result<(), String> {
        let is_borrowed = |it: &syntax::Variable| self.source.is_borrowed(it.name.position);
        if self.source.unit.variables.iter().any(is_borrowed) {
            self.source.check_variables(kernel, is_borrowed)?;
        }
        (parameters.iter()).try_for_each(|it| self.types.check_parameter(&it.ty))
    }

    fn refuse(&mut self, wanted: Wanted, reason: String) {
        self.unusable.push(Unusable {
            scope: wanted.scope.to_vec(),
            function: wanted.function,
            generics: wanted.generics,
            reason,
        });
    }

    fn add_instance(
        &mut self,
        asked: &InstanceSetting,
        answer: &Result<syntax::Instance, String>,
        report: &mut Report,
    ) {
        let kernels = &self.source.unit.kernels;
        if let Ok(instance) = answer
            && let Err(reason) = can_be_compiled(&kernels[instance.kernel])
        {
            let message = format!("this instance cannot be compiled: {reason}");
            report.error(asked.text.span(), message);
        }
        let Some(function) = &asked.name else {
            if !report.has_errors() && answer.as_ref().is_ok_and(|it| !self.is_listed(it)) {
                report.error(asked.text.span(), "Rust generics cannot express this instance; give it a function of its own, as in `#![instance(name = \"…\")]`");
            }
            return;
        };
        let mut wanted = Wanted {
            scope: &[],
            function: function.clone(),
            doc: "",
            generics: Vec::new(),
            parameters: &[],
        };
        let added = answer.as_ref().map_err(Clone::clone).and_then(|instance| {
            wanted.doc = &kernels[instance.kernel].name.doc;
            wanted.parameters = &instance.parameters;
            self.check_imports(instance.kernel, &instance.parameters)?;
            let name = function.unraw().to_string();
            self.add_handle(&wanted, |it| it.add_instance(name, instance))
        });
        added.unwrap_or_else(|reason| self.refuse(wanted, reason));
    }

    /// Whether the instance is one of a generic function's.
    fn is_listed(&self, instance: &syntax::Instance) -> bool {
        let name = qualified(&self.source.unit.kernels[instance.kernel].name);
        let mut described = self.description.block.kernels.iter();
        // In Rust a complex number is a vector, which as a generic stands for the C++ vector.
        let is_complex = |it: &Argument| matches!(it, Argument::Type(Type::Library(it)) if matches!(it.kind, LibraryKind::Complex(_)));
        instance
            .arguments
            .as_ref()
            .is_some_and(|it| !it.iter().any(is_complex))
            && described.any(|kernel| kernel.name == name)
    }

    fn add_handle(
        &mut self,
        wanted: &Wanted,
        describe: impl FnOnce(&mut Description) -> usize,
    ) -> Result<(), String> {
        let scope = wanted.type_scope();
        let parameters = (1..).zip(wanted.parameters);
        let parameters = parameters.map(|(position, it)| self.parameter(position, it, scope));
        let parameters = parameters.collect::<Result<_, _>>()?;
        let is_seen = |it: &&syntax::Parameter| !self.source.unit.is_unseen(&it.ty);
        let dependent = wanted.parameters.iter().filter(|it| it.ty.is_dependent());
        let dependent = Vec::from_iter(dependent.filter(is_seen)).into_iter();
        let dependent_types =
            Vec::from_iter(dependent.map(|it| self.types.type_info(&it.ty, scope)));
        let index = describe(&mut self.description);
        let root = scope.root();
        let static_name = &self.static_name;
        let handle = Handle {
            attributes: self.kernel_doc(wanted, index),
            visibility: self.types.items.visibility.to_token_stream(),
            name: (self.types.items).reserve_type(wanted.scope, handle_name(&wanted.function)),
            function: wanted.function.clone(),
            generics: wanted.generics.clone(),
            bounds: TokenStream::new(),
            parameters,
            also_carries: TokenStream::new(),
            dependent_types,
            inner_items: TokenStream::new(),
            block: quote!(#root #static_name),
            index,
        };
        for item in handle.items() {
            self.types.items.push(wanted.scope, item);
        }
        Ok(())
    }

    fn parameter(
        &mut self,
        position: usize,
        parameter: &syntax::Parameter,
        scope: Scope,
    ) -> Result<Parameter, String> {
        let name = (parameter.name.clone()).unwrap_or_else(|| format!("argument{position}"));
        match self.types.passing(&parameter.ty, scope) {
            Ok(passing) => Ok(Parameter {
                name,
                passing,
                has_pointers: holds_pointer(&self.source.unit, &parameter.ty),
            }),
            Err(why) => Err(format!(
                "its parameter `{name}` has no Rust type, since {why}"
            )),
        }
    }

    fn kernel_doc(&self, wanted: &Wanted, index: usize) -> TokenStream {
        let described = &self.description.block.kernels[index];
        let names = cuda_inline_model::block::Instance {
            arguments: Vec::from_iter(wanted.generics.iter().map(|it| it.name.to_string())),
            claims: Vec::new(),
        };
        let doc = doc(wanted.doc, "A CUDA kernel.");
        let name = described.display(&names);
        let parameters = described.signature(&names);
        let signature = format!("\n```text\n__global__ void {name}({parameters})\n```");
        quote!(#doc #[doc = #signature])
    }

    fn add_variable(&mut self, variable: &syntax::Variable) {
        let wanted = Wanted::named(&variable.name);
        let ty = match self.variable_type(variable, wanted.type_scope()) {
            Ok(ty) => ty,
            Err(reason) => return self.refuse(wanted, reason),
        };
        let index = self.description.add_variable(variable);
        let otherwise = format!("The device variable `{}`.", variable.name.identifier);
        let doc = doc(wanted.doc, &otherwise);
        let function = &wanted.function;
        let root = wanted.type_scope().root();
        let static_name = &self.static_name;
        let visibility = &self.types.items.visibility;
        let item = quote! {
            #doc
            #[must_use]
            #visibility fn #function() -> ::cuda_inline::Variable<#ty> {
                unsafe { #root #static_name.variable(#index) }
            }
        };
        self.types.items.push(wanted.scope, item);
    }

    fn variable_type(
        &mut self,
        variable: &syntax::Variable,
        scope: Scope,
    ) -> Result<TokenStream, String> {
        let reason = if variable.is_managed {
            "NVRTC gives no name to a `__managed__` variable; declare it `__device__`"
        } else if variable.is_const {
            "it is `const`, so the compiler folds it into the kernels; take the `const` off"
        } else {
            let ty = self.types.value(&variable.ty, scope);
            return ty.map_err(|reason| format!("it has no Rust type, since {reason}"));
        };
        Err(reason.into())
    }
}

/// Reports the settings that name something which the block lacks.
fn check_names(
    unit: &syntax::Unit,
    settings: &Settings,
    is_kernel: impl Fn(&String) -> bool,
    report: &mut Report,
) {
    for (map, ty) in settings.maps.iter().zip(&unit.types) {
        if !ty.as_ref().is_ok_and(can_be_mapped) {
            report.error(map.span, unmappable(unit, &map.name));
        }
    }
    for Named { name, span, .. } in &settings.shared_bytes {
        if !is_kernel(name) {
            report.error(*span, format!("the block has no kernel named `{name}`"));
        }
    }
}

fn can_be_compiled(kernel: &syntax::Kernel) -> Result<(), String> {
    match &kernel.host_library {
        Some(name) => Err(format!(
            "it uses `{name}::`, whose headers are for a host compiler"
        )),
        None if kernel.is_tile => {
            Err("it is a Tile kernel, and only `__global__` ones can be launched".into())
        }
        None => Ok(()),
    }
}

fn unmappable(unit: &syntax::Unit, name: &str) -> String {
    let mut templates = unit.records.iter().filter(|it| !it.template.is_empty());
    match templates.any(|it| qualified(&it.name) == name) {
        true => format!("`{name}` is a template; map each instance, as in `{name}<float> = …`"),
        false => format!("the block has no struct or enum named `{name}`"),
    }
}
