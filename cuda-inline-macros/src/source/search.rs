//! Finding the folders and the libraries that a block's settings name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use cuda_inline_compiler::LinkedFile;
use cuda_inline_model::{Abi, Dialect, flags};
use cuda_inline_syntax::Input;
use proc_macro2::Span;

use super::locate::shorten;
use crate::report::Report;
use crate::settings::Settings;
use crate::{environment, text};

/// Where a block's paths are looked up: the package root, then beside the Rust file.
pub fn root_dirs(span: Span) -> Vec<PathBuf> {
    let beside = text::local_file(span).and_then(|file| Some(file.parent()?.to_owned()));
    let mut dirs: Vec<_> = environment::package_root()
        .into_iter()
        .chain(beside)
        .collect();
    dirs.dedup();
    dirs
}

/// Gives our preprocessor its share of the flags, and returns NVRTC's.
pub fn take_flags(
    settings: &Settings,
    input: &mut Input,
    search: &mut Search,
    report: &mut Report,
) -> Vec<String> {
    let arguments: Vec<_> = settings.flags.iter().map(syn::LitStr::value).collect();
    let given = flags::parse(&arguments).unwrap_or_else(|error| {
        report.error(
            settings.flags[error.argument()].span(),
            error.describe(&arguments),
        );
        Vec::new()
    });
    input.dialect = Dialect::new(Abi::target(), &given);
    if !settings.links.is_empty() {
        input.dialect.make_relocatable();
    }
    let mut kept = BTreeSet::new();
    for flag in given {
        match flag.value.filter(|_| flag.name == flags::INCLUDE_PATH) {
            Some(folder) => match search.find(&folder, Path::is_dir) {
                Ok(dir) => input.include_dirs.push(dir),
                Err(message) => report.error(settings.flags[flag.arguments.start].span(), message),
            },
            None => kept.extend(flag.arguments),
        }
    }
    kept.into_iter().map(|at| arguments[at].clone()).collect()
}

/// Whether a linked file is C++, rather than code that has been compiled.
pub fn is_source(name: &syn::LitStr) -> bool {
    let name = name.value().to_ascii_lowercase();
    [".cu", ".cuh", ".cpp", ".cc", ".cxx"]
        .iter()
        .any(|it| name.ends_with(it))
}

pub fn read_libraries(
    settings: &Settings,
    search: &mut Search,
    report: &mut Report,
) -> Vec<(PathBuf, LinkedFile)> {
    let mut read = |name: String| {
        let path = search.find(&name, Path::is_file)?;
        let bytes = std::fs::read(&path)
            .map_err(|error| format!("cannot read {}: {error}", shorten(&path)))?;
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok::<_, String>((path, LinkedFile { name, bytes }))
    };
    let libraries = settings
        .links
        .iter()
        .filter(|name| !is_source(name))
        .map(|name| read(name.value()).map_err(|message| report.error(name.span(), message)));
    libraries.flatten().collect()
}

/// Looks up the paths that settings name.
pub struct Search {
    pub dirs: Vec<PathBuf>,
    pub tried: BTreeSet<PathBuf>,
}

impl Search {
    pub fn find(&mut self, name: &str, exists: fn(&Path) -> bool) -> Result<PathBuf, String> {
        for dir in &self.dirs {
            let path = dir.join(name.replace('\\', "/"));
            self.tried.insert(path.clone());
            if exists(&path) {
                return Ok(path);
            }
        }
        Err(format!(
            "cannot find `{name}`; paths are looked up from the package root, then beside this file"
        ))
    }
}
