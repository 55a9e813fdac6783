//! `#[kernel]`: writes the C++ signature from the Rust one, then goes the way of `cuda!`.

mod contract;
mod expression;
mod kernel;

mod parse;
mod signature;

use std::path::PathBuf;

use cuda_inline_syntax::Unit;
use kernel::KernelItems;

use parse::{Arguments, Function};
use proc_macro2::{Group, TokenStream};
use quote::quote;
use signature::{Signature, cpp_name};
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Result};

use crate::block_text::{self, BlockText};
use crate::expand::{self, Unusable};
use crate::report::Report;
use crate::source::{self, Source};
use crate::text::Text;
use crate::types::builtin::cpp_instance;
use crate::types::generics::Generic;

/// Reads what a type's macro passes on: the blocks so far, the attribute's arguments and the function.
pub fn resume(input: TokenStream) -> TokenStream {
    let state = |input: ParseStream| {
        let mut blocks = Vec::new();
        while input.peek(LitStr) {
            blocks.push(input.parse()?);
        }
        let arguments = input.parse::<Group>()?.stream();
        Ok(expand(blocks, arguments, input.parse()?))
    };
    state
        .parse2(input)
        .unwrap_or_else(Error::into_compile_error)
}

pub fn expand(blocks: Vec<BlockText>, arguments: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(blocks, arguments, item.clone()).unwrap_or_else(|error| {
        let error = error.into_compile_error();
        let stub = stub(item);
        quote!(#error #stub)
    })
}

/// Keeps the call sites of a function that was refused from adding errors of their own.
fn stub(item: TokenStream) -> Option<TokenStream> {
    let mut after_fn = item
        .into_iter()
        .skip_while(|token| token.to_string() != "fn")
        .skip(1);
    let name = syn::parse2(after_fn.next()?.into()).ok()?;
    let generics = |input: ParseStream| {
        let generics: syn::Generics = input.parse()?;
        input.parse::<TokenStream>()?;
        Ok(generics
            .params
            .iter()
            .filter_map(Generic::from_rust)
            .collect())
    };
    let unusable = Unusable {
        scope: Vec::new(),
        function: name,
        generics: generics.parse2(after_fn.collect()).unwrap_or_default(),
        reason: "it has an error".into(),
    };
    let items = unusable.items(&quote!(pub), true);
    let allow = crate::items::allow_lints();
    Some(quote!(#(#allow #items)*))
}

fn try_expand(
    blocks: Vec<BlockText>,
    written: TokenStream,
    item: TokenStream,
) -> Result<TokenStream> {
    let function: Function = syn::parse2(item.clone())?;
    let arguments = arguments(written.clone(), &function, &blocks)?;
    let mut root_dirs = source::root_dirs(function.name.span());
    root_dirs.extend(
        blocks
            .iter()
            .flat_map(|it| &it.root_dirs)
            .map(PathBuf::from),
    );
    let read =
        |text, report: &mut _| Source::read(text, &arguments.settings, root_dirs.clone(), report);

    let mut signature = Signature::of(&function, &Unit::default())?;
    let wanted = signature.unknown_types.len();
    if wanted > 0 {
        let (text, _) = preamble(&function, &arguments, &blocks, &signature);
        signature = Signature::of(&function, &read(text, &mut Report::default()).unit)?;
    }
    if let Some(unknown) = signature.unknown_types.first() {
        let message =
            "no C++ type has this name; use a struct under the name that its `cuda!` block gave it";
        let state = quote!(#(#blocks)* (#written) #item);
        let request = block_text::request(unknown, &function.name, blocks.len(), state);
        return (blocks.len() < wanted)
            .then_some(request)
            .ok_or(Error::new_spanned(unknown, message));
    }

    let mut report = Report::default();
    let (mut text, foreign_lines) = preamble(&function, &arguments, &blocks, &signature);
    write_kernel(&mut text, &function, &arguments, &signature);
    let source = read(text, &mut report);
    let kernel = KernelItems {
        function: &function,
        arguments: &arguments,
        source: &source,
        foreign_lines,
    };
    let items = kernel.items(signature, &mut report).or_else(|| stub(item));
    let tracking = expand::tracking(&source);
    Ok(quote!(#report #tracking #items))
}

/// The attribute's arguments, with instances in C++ and the flags of the other blocks.
fn arguments(written: TokenStream, function: &Function, blocks: &[BlockText]) -> Result<Arguments> {
    let parse = |input: ParseStream| Arguments::parse(input, &cpp_name(&function.name));
    let mut arguments = parse.parse2(written)?;
    for instance in &mut arguments.settings.instances {
        instance.text = cpp_instance(&instance.text, |_| false);
    }
    let flags = blocks.iter().flat_map(|it| &it.flags);
    let flags = flags.map(|flag| LitStr::new(flag, function.name.span()));
    arguments.settings.flags.extend(flags);
    Ok(arguments)
}

/// The text that comes before the kernel, and how many of its lines are other blocks'.
fn preamble(
    function: &Function,
    arguments: &Arguments,
    blocks: &[BlockText],
    signature: &Signature,
) -> (Text, usize) {
    let mut text = Text::default();
    let span = function.name.span();
    for block_text in blocks {
        text.push_generated(&block_text.text, span);
    }
    let foreign_lines = if blocks.is_empty() { 0 } else { text.line() };
    for header in &signature.headers {
        text.push_generated(&format!("#include <{header}>"), span);
    }
    for include in &arguments.includes {
        let name = include.value();
        let name = if name.starts_with('<') {
            name
        } else {
            format!("\"{name}\"")
        };
        text.push_generated(&format!("#include {name}"), include.span());
    }
    for helpers in &arguments.helpers {
        text.push_body(helpers.clone());
    }
    (text, foreign_lines)
}

fn write_kernel(
    text: &mut Text,
    function: &Function,
    arguments: &Arguments,
    signature: &Signature,
) {
    let template = match &signature.template[..] {
        [] => String::new(),
        parameters => format!("template <{}> ", parameters.join(", ")),
    };
    let head = format!(
        "{template}__global__ void {} {}({}) {{{}",
        arguments.qualifiers.join(" "),
        cpp_name(&function.name),
        signature.declarations.join(", "),
        signature.spans
    );
    text.push_generated(&head, function.name.span());
    text.push_body(function.body.clone());
    text.push_generated("}", function.body_end);
}
