//! What the macro learns from the process that runs it.

use std::path::PathBuf;
use std::{env, fs};

use cuda_inline_compiler::{Arch, Cache, hex};
use cuda_inline_model::block::{Block, EXPORT_DIR, EXPORT_EXTENSION};
use proc_macro2::{Span, TokenStream};
use quote::quote;

pub use crate::editor::is_rust_analyzer;
use crate::report::Report;

const CHECK: &str = "CUDA_INLINE_CHECK";
const EMBED: &str = "CUDA_INLINE_EMBED";

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Auto,
    Required,
    Off,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn check() -> Result<Check, String> {
    match variable(CHECK).as_deref() {
        None | Some("auto") => Ok(Check::Auto),
        Some("required") => Ok(Check::Required),
        Some("off") => Ok(Check::Off),
        Some(other) => Err(format!(
            "{CHECK} is `{other}`; use `auto`, `required` or `off`"
        )),
    }
}

pub fn embed() -> Result<Vec<Arch>, String> {
    let list = variable(EMBED).unwrap_or_default();
    let names = list.split([',', ';', ' ']).filter(|name| !name.is_empty());
    names
        .map(|name| name.parse().map_err(|error| format!("{EMBED}: {error}")))
        .collect()
}

pub fn is_docs_rs() -> bool {
    variable("DOCS_RS").is_some()
}

/// What tells the crate from any other of a build, and is the same in any checkout.
pub fn crate_identity() -> String {
    let names = [
        "CARGO_PKG_NAME",
        "CARGO_PKG_VERSION",
        "CARGO_CRATE_NAME",
        "CARGO_BIN_NAME",
    ];
    names.map(|it| variable(it).unwrap_or_default()).join(" ")
}

pub fn package_root() -> Option<PathBuf> {
    variable("CARGO_MANIFEST_DIR").map(PathBuf::from)
}

/// Where rustc was told to put its output.
pub fn out_dir() -> Option<PathBuf> {
    let mut from_flag = env::args_os().skip_while(|argument| argument != "--out-dir");
    from_flag.nth(1).map(PathBuf::from)
}

/// Build-time compiles are cached beside rustc's output, where `cargo clean` removes them.
pub fn cache() -> Cache {
    out_dir().map_or_else(Cache::off, |dir| Cache::at(dir.join("cuda-inline-checks")))
}

/// Makes cargo expand again when one of the variables changes. It adds nothing to the binary.
pub fn tracking() -> TokenStream {
    let names = [CHECK, EMBED, EXPORT_DIR, "CUDA_INLINE_TOOLKIT"];
    quote!(#(const _: ::core::option::Option<&str> = ::core::option_env!(#names);)*)
}

pub fn export(block: &Block, report: &mut Report) {
    let (Some(dir), Some(package)) = (variable(EXPORT_DIR), variable("CARGO_PKG_NAME")) else {
        return;
    };
    let dir = PathBuf::from(dir).join(package);
    let bytes = block.encode();
    let name = hex(&cuda_inline_compiler::sha256(&[&bytes]));
    let path = dir.join(name).with_extension(EXPORT_EXTENSION);
    if let Err(error) = fs::create_dir_all(&dir).and_then(|()| fs::write(&path, bytes)) {
        report.error(
            Span::call_site(),
            format!("cannot write {}: {error}", path.display()),
        );
    }
}
