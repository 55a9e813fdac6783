//! `#[kernel]`: writes the C++ signature from the Rust one, then goes the way of `cuda!`.

mod contract;
mod expression;
mod kernel;

mod parse;
mod signature;

use kernel::KernelItems;

use parse::{Arguments, Function};
use proc_macro2::{Group, TokenStream};
use quote::quote;
use signature::{Known, Signature, cpp_name};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result};

use crate::expand::{self, Unusable};
use crate::imports::Imported;
use crate::parcel::{Answers, Caller};
use crate::report::Report;
use crate::source::{self, Source};
use crate::text::Text;
use crate::types::builtin::cpp_instance;
use crate::types::generics::Generic;

/// `input` has the attribute's arguments in parentheses, and then the function.
pub fn resume(answers: Answers, input: TokenStream) -> TokenStream {
    let state = |input: ParseStream| {
        let arguments = input.parse::<Group>()?.stream();
        Ok(expand(answers, arguments, input.parse()?))
    };
    state
        .parse2(input)
        .unwrap_or_else(Error::into_compile_error)
}

pub fn expand(answers: Answers, arguments: TokenStream, item: TokenStream) -> TokenStream {
    try_expand(&answers, arguments, item.clone()).unwrap_or_else(|error| {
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
    let items = unusable.items(&syn::parse_quote!(pub), true);
    let allow = crate::items::allow_lints();
    Some(quote!(#(#allow #items)*))
}

fn try_expand(answers: &Answers, written: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let function: Function = syn::parse2(item.clone())?;
    let mut arguments = arguments(written.clone(), &function)?;
    let input = quote!((#written) #item);
    let listed = arguments.settings.imports.iter().map(|it| &it.path);
    if let Some(request) = answers.request(listed, Caller::Kernel, &input) {
        return Ok(request);
    }
    let mut report = Report::default();
    import(answers, &function, &mut arguments, &mut report);
    let root_dirs = source::root_dirs(function.name.span());
    let read =
        |text, report: &mut _| Source::read(text, &arguments.settings, root_dirs.clone(), report);

    let imported = &arguments.settings.imported;
    let known = |unit| Known {
        unit,
        answers,
        imported,
    };
    let mut signature = Signature::of(&function, known(None))?;
    if signature.needs_unit {
        let preamble = read(
            preamble(&function, &arguments, &signature.headers),
            &mut Report::default(),
        );
        signature = Signature::of(
            &function,
            Known {
                unit: Some(&preamble.unit),
                ..known(None)
            },
        )?;
    }
    // One at a time, since the first one's block may declare the others.
    if let Some(request) = answers.request(signature.missing.first(), Caller::Kernel, &input) {
        return Ok(request);
    }

    let mut text = preamble(&function, &arguments, &signature.headers);
    write_kernel(&mut text, &function, &arguments, &signature);
    let source = read(text, &mut report);
    let kernel = KernelItems {
        function: &function,
        arguments: &arguments,
        source: &source,
    };
    let items = kernel.items(signature, &mut report).or_else(|| stub(item));
    let tracking = expand::tracking(&source);
    let confirmations = expand::confirm_imports(&source, &arguments.settings);
    Ok(quote!(#report #tracking #confirmations #items))
}

/// The attribute's arguments, with instances in C++.
fn arguments(written: TokenStream, function: &Function) -> Result<Arguments> {
    let parse = |input: ParseStream| Arguments::parse(input, &cpp_name(&function.name));
    let mut arguments = parse.parse2(written)?;
    for instance in &mut arguments.settings.instances {
        instance.text = cpp_instance(&instance.text, |_| false);
    }
    Ok(arguments)
}

fn import(answers: &Answers, function: &Function, arguments: &mut Arguments, report: &mut Report) {
    let mut own = preamble(function, arguments, &[]).text;
    own += &format!("\n__global__ void {}(", cpp_name(&function.name));
    let settings = &mut arguments.settings;
    settings.imported = Imported::new(
        answers,
        &settings.imports,
        &own,
        &mut settings.flags,
        report,
    );
}

/// The text that comes before the kernel.
fn preamble(function: &Function, arguments: &Arguments, headers: &[&str]) -> Text {
    let mut text = arguments.settings.imported.text();
    for header in headers {
        text.push_generated(&format!("#include <{header}>"), function.name.span());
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
    text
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
