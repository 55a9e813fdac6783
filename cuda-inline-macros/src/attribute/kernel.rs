//! The items of a `#[kernel]`.

use cuda_inline_model::block::Block;
use cuda_inline_syntax::Type;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Error;

use syn::spanned::Spanned;

use super::parse::{Arguments, Function};
use super::signature::{Signature, cpp_name};
use crate::check::Compiler;
use crate::describe::Description;
use crate::environment;
use crate::expand::{self, Handle, Parameter};
use crate::names::{handle_name, ident};
use crate::report::Report;
use crate::source::{Source, qualified};
use crate::types::layout::{assert_mapped, assert_shared};
use crate::types::{BY_VALUE_ONLY, holds_pointer, innermost, is_value_only};

/// A `#[kernel]` whose C++ has been read.
pub struct KernelItems<'a> {
    pub function: &'a Function,
    pub arguments: &'a Arguments,
    pub source: &'a Source,
}

impl KernelItems<'_> {
    pub fn items(&self, signature: Signature, report: &mut Report) -> Option<TokenStream> {
        let function = self.function;
        let contract = self.arguments.contract.as_ref();
        let index = self.find(report)?;
        self.refuse_foreign_variables(index, report);
        let (assertions, dependent_types) = self.confirm_types(index, &signature, report);
        let block = self.block(index, !signature.spans.is_empty(), report);
        let attributes = &function.attributes;
        let handle = Handle {
            attributes: quote!(#(#attributes)*),
            visibility: function.visibility.to_token_stream(),
            function: function.name.clone(),
            name: ident(&handle_name(&function.name)),
            generics: signature.generics,
            bounds: bounds(&function.generics),
            parameters: self.note_pointers(index, signature.parameters),
            also_carries: contract.map(|it| it.tokens()).unwrap_or_default(),
            dependent_types,
            inner_items: quote!(static __BLOCK: ::cuda_inline::__private::Block = #block;),
            block: quote!(__BLOCK),
            index: 0,
        };
        let mut items = handle.items();
        items.extend(contract.map(|it| it.methods(function, &handle)));
        let allow = crate::items::allow_lints();
        let builtin = signature.assertions;
        // Naming the body's macro keeps the user's import of it from being unused.
        let body_macro = &function.body_macro;
        let is_named = (!body_macro.is_ident("cuda")).then(|| quote!(#allow use #body_macro as _;));
        Some(quote!(#(#allow #items)* #builtin #assertions #is_named))
    }

    /// A safe call refuses pointers, and needs every value's own type.
    fn note_pointers(&self, index: usize, mut parameters: Vec<Parameter>) -> Vec<Parameter> {
        let unit = &self.source.unit;
        for parameter in parameters
            .iter_mut()
            .filter(|_| self.arguments.contract.is_none())
        {
            let mut declared = unit.kernels[index].parameters.iter();
            let declared = declared.find(|it| it.name.as_ref() == Some(&parameter.name));
            parameter.has_pointers = declared.is_some_and(|it| holds_pointer(unit, &it.ty));
        }
        parameters
    }

    /// The kernel's index in the unit.
    fn find(&self, report: &mut Report) -> Option<usize> {
        let name = cpp_name(&self.function.name);
        let mut kernels = self.source.unit.kernels.iter();
        let index = kernels.rposition(|kernel| qualified(&kernel.name) == name);
        if index.is_none() && !report.has_errors() && !self.source.text.is_guessed {
            let message = "the kernel's C++ cannot be read; look for an unbalanced brace or `#if`";
            report.error(self.function.name.span(), message);
        }
        index
    }

    fn refuse_foreign_variables(&self, index: usize, report: &mut Report) {
        let is_foreign = |it: &cuda_inline_syntax::Variable| {
            it.name.position.file > 0 || self.source.is_borrowed(it.name.position)
        };
        if self.arguments.settings.imported.has_blocks()
            && let Err(message) = self.source.check_variables(index, is_foreign)
        {
            report.error(self.function.name.span(), message);
        }
    }

    /// Assertions about the structs in the signature, and the `TypeInfo`s of the generic ones.
    fn confirm_types(
        &self,
        index: usize,
        signature: &Signature,
        report: &mut Report,
    ) -> (TokenStream, Vec<TokenStream>) {
        let unit = &self.source.unit;
        let mut assertions = TokenStream::new();
        let mut dependent = Vec::new();
        let mut pointer = signature.pointer;
        // A template's arguments come before it, and are confirmed as part of it.
        let by_parameter = signature.declared_types.chunk_by(|a, b| a.0 == b.0);
        for (declaration, rust) in by_parameter.filter_map(<[_]>::last) {
            let Some(parameter) = unit.kernels[index].parameters.get(*declaration) else {
                continue;
            };
            let ty = innermost(&parameter.ty);
            let span = rust.span();
            pointer = pointer.or(holds_pointer(unit, ty).then_some(span));
            let is_value_only = is_value_only(unit, &self.arguments.settings.imported, ty);
            match unit.layout(ty) {
                _ if is_value_only && matches!(parameter.ty, Type::Pointer(..)) => {
                    report.push(Error::new_spanned(
                        rust,
                        format!("this type {BY_VALUE_ONLY}"),
                    ));
                }
                _ if ty.is_dependent() => dependent
                    .push(quote_spanned!(span=> <#rust as ::cuda_inline::DeviceType>::describe())),
                Ok(layout) if is_value_only => {
                    assertions.extend(assert_shared(unit, ty, &layout, &quote!(#rust), span))
                }
                Ok(layout) => {
                    assertions.extend(assert_mapped(unit, ty, &layout, &quote!(#rust), span))
                }
                Err(reason) => {
                    let message = format!("this type cannot cross to the device, since {reason}");
                    report.push(Error::new_spanned(rust, message));
                }
            }
        }
        if let (Some(pointer), Some(_)) = (pointer, &self.arguments.contract) {
            report.error(pointer, "a safe call cannot take a `Ptr`, since no condition can show that an address is valid; use a slice");
        }
        (assertions, dependent)
    }

    /// An expression for the runtime's `Block`.
    fn block(&self, index: usize, has_slices: bool, report: &mut Report) -> TokenStream {
        let source = self.source;
        let settings = &self.arguments.settings;
        let mut description = Description::new(source, settings, report);
        description.add_kernel(index);
        let (mut block, origins) = description.finish();
        for cuda_inline_model::block::Parameter { name, .. } in &mut block.kernels[0].parameters {
            *name = name.replace("__data", "").replace("__size", "_size");
        }
        let compiler = Compiler {
            source,
            settings,
            origins: &origins,
        };
        let mode = match has_slices {
            true => self.arguments.check_bounds,
            false => Some(false),
        };
        let mut unchecked = with_spans(&block, false);
        let plan = unchecked.plan_whole();
        compiler.check(&mut unchecked, plan, report);

        environment::export(&with_spans(&block, mode.unwrap_or(false)), report);
        let hash = source.hash(settings);
        let mut finish = |checks_bounds| {
            let mut block = with_spans(&block, checks_bounds);
            let embedded = compiler.embed(&mut block, report);
            expand::block(&block, &hash, &embedded)
        };
        match mode {
            Some(checks_bounds) => finish(checks_bounds),
            None => {
                let [checked, unchecked] = [true, false].map(finish);
                quote!(if ::core::cfg!(debug_assertions) { #checked } else { #unchecked })
            }
        }
    }
}

fn with_spans(block: &Block, checks_bounds: bool) -> Block {
    let switch = u8::from(checks_bounds);
    let spans = include_str!("span.cuh");
    Block {
        support: format!("#define __CUDA_INLINE_CHECKS_BOUNDS {switch}\n{spans}"),
        checks_bounds,
        ..block.clone()
    }
}

/// What the function asks of its generics, each bound with its comma.
fn bounds(generics: &syn::Generics) -> TokenStream {
    let bounded = generics.type_params().filter(|it| !it.bounds.is_empty());
    let bounds = bounded.map(|syn::TypeParam { ident, bounds, .. }| quote!(#ident: #bounds,));
    let predicates = generics.where_clause.iter().flat_map(|it| &it.predicates);
    quote!(#(#bounds)* #(#predicates,)*)
}
