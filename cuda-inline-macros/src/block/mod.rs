//! `cuda!`: a function for each kernel and variable, and the types that they need.

mod functions;
mod module;

use std::path::PathBuf;

use cuda_inline_compiler::Code;
use functions::Functions;
use proc_macro2::{Span, TokenStream};
use quote::quote;

use crate::block_text::BlockText;
use crate::check::Compiler;
use crate::describe::Description;
use crate::report::Report;
use crate::settings::{InstanceSetting, Settings};
use crate::source::{self, Source};
use crate::text::Text;
use crate::types::builtin::cpp_instance;
use crate::{environment, expand};

pub fn expand(input: TokenStream) -> TokenStream {
    let mut report = Report::default();
    let (mut settings, body) = Settings::split(input, &mut report);
    let first = body.clone().into_iter().next();
    let root_dirs = source::root_dirs(first.map_or(Span::call_site(), |it| it.span()));
    let mut text = Text::default();
    text.push_body(body);
    let block_text = BlockText::new(&text, &settings, &root_dirs);

    let text = translate_instances(text, &mut settings, &root_dirs);
    let source = Source::read(text, &settings, root_dirs, &mut report);
    let hash = source.hash(&settings);
    let items = module::empty(&source, &settings, &hash);
    let functions = Functions::all(&source, &settings, items, &mut report);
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
    let items = module::wrap(items, &block_text, &source, &settings);
    quote!(#report #tracking #items)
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
    plan.keeps_root_text = true;
    compiler.check(&mut block, plan, report);
    let embedded = compiler.embed(&mut block, report);
    environment::export(&block, report);
    expand::block(&block, hash, &embedded)
}
