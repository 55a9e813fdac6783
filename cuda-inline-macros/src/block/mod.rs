//! `cuda!`: a function for each kernel and variable, and the types that they need.

mod export;
mod functions;
mod module;
mod parts;

use std::path::PathBuf;

use cuda_inline_compiler::Code;
use functions::Functions;
use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::check::Compiler;
use crate::describe::Description;
use crate::imports::Imported;
use crate::parcel::{Answers, Caller};
use crate::report::Report;
use crate::settings::{InstanceSetting, Settings};
use crate::source::{self, Source};
use crate::text::Text;
use crate::types::builtin::cpp_instance;
use crate::{environment, expand};

pub fn expand(answers: Answers, input: TokenStream) -> TokenStream {
    let mut report = Report::default();
    let (mut settings, body) = Settings::split(input.clone(), &mut report);
    let paths = settings.imports.iter().map(|it| &it.path);
    if let Some(request) = answers.request(paths, Caller::Block, &input) {
        return request;
    }
    let first = body.clone().into_iter().next();
    let root_dirs = source::root_dirs(first.map_or(Span::call_site(), |it| it.span()));
    let text = text(body, &answers, &mut settings, &mut report);
    let text = translate_instances(text, &mut settings, &root_dirs);
    let source = Source::read(text, &settings, root_dirs.clone(), &mut report);
    let hash = source.hash(&settings);
    let parts = parts::of(&source, &settings, &root_dirs, &hash);
    let items = module::empty(&source, &settings, &parts, &hash);
    let mut functions = Functions::all(&source, &settings, items, &mut report);
    let assertions = export::add_all(
        &source,
        &settings,
        &parts,
        &mut functions.types,
        &mut report,
    );
    functions.description.block.constant_assertions += &assertions;
    let block = compile(
        functions.description,
        &source,
        &settings,
        &hash,
        &mut report,
    );

    let mut items = functions.types.items;
    let is_silent = report.has_errors() || source.text.is_guessed;
    for unusable in functions.unusable {
        unusable.add_to(&mut items, is_silent);
    }
    let name = functions.static_name;
    items.push(
        &[],
        quote!(static #name: ::cuda_inline::__private::Block = #block;),
    );
    let tracking = expand::tracking(&source);
    let confirmations = expand::confirm_imports(&source, &settings);
    let items = module::wrap(items, &settings);
    quote!(#report #tracking #confirmations #items)
}

/// The block's C++, after that of its imports.
fn text(
    body: TokenStream,
    answers: &Answers,
    settings: &mut Settings,
    report: &mut Report,
) -> Text {
    let mut text = Text::default();
    text.push_body(body.clone());
    if !settings.imports.is_empty() {
        settings.imported = Imported::new(
            answers,
            &settings.imports,
            &text.text,
            &mut settings.flags,
            report,
        );
        text = settings.imported.text();
        text.push_body(body);
    }
    text
}

/// Lets an instance say `bf16` as a `#[kernel]`'s does, unless the C++ has such a name of its own.
fn translate_instances(text: Text, settings: &mut Settings, root_dirs: &[PathBuf]) -> Text {
    // `bool` and `half2` mean the same in both.
    let is_cpp = |word: &str| matches!(word, "bool" | "half2");
    let differs = |it: &InstanceSetting| cpp_instance(&it.text, is_cpp).value() != it.text.value();
    if !settings.instances.iter().any(differs) {
        return text;
    }
    let Source { text, unit, .. } =
        Source::read(text, settings, root_dirs.to_vec(), &mut Report::default());
    let files = Vec::from_iter(unit.files.iter().map(|file| Code::of(&file.original)));
    let is_taken =
        |word: &str| is_cpp(word) || files.iter().flat_map(Code::words).any(|it| it == word);
    for instance in &mut settings.instances {
        instance.text = cpp_instance(&instance.text, is_taken);
    }
    text
}

/// Checks and embeds the block, and gives an expression for the runtime's `Block`.
fn compile(
    description: Description,
    source: &Source,
    settings: &Settings,
    hash: &[u8; 32],
    report: &mut Report,
) -> TokenStream {
    let (mut block, origins) = description.finish();
    let compiler = Compiler {
        source,
        settings,
        origins: &origins,
    };
    let mut plan = block.plan_whole();
    plan.keeps_root_from = Some(source.own_start());
    compiler.check(&mut block, plan, report);
    let embedded = compiler.embed(&mut block, report);
    environment::export(&block, report);
    expand::block(&block, hash, &embedded)
}
