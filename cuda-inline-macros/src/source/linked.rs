//! The source files that a block links, each read as a translation unit of its own.
//!
//! No kernel says what such a file must keep. So each unit keeps what any other's text names.

use std::collections::BTreeSet;
use std::path::Path;

use cuda_inline_compiler::Code;
use cuda_inline_model::block::{Mention, Position};
use cuda_inline_syntax::{Input, Unit};
use proc_macro2::Span;

use super::locate::shorten;
use super::search::{Search, is_source};
use crate::report::Report;
use crate::settings::Settings;

pub struct Linked {
    /// As the setting gives it.
    pub name: String,
    pub span: Span,
    pub unit: Unit,
}

/// `main` is the block's own unit, read from `input`. It learns what bears on its modules.
pub fn read_all(
    settings: &Settings,
    input: &Input,
    main: &mut Unit,
    search: &mut Search,
    report: &mut Report,
) -> Vec<Linked> {
    let mut all = Vec::new();
    for name in settings.links.iter().filter(|it| is_source(it)) {
        let (name, span) = (name.value().replace('\\', "/"), name.span());
        match search.find(&name, Path::is_file) {
            Ok(_) => all.push(Linked {
                unit: read(input, settings, &name, Vec::new()),
                name,
                span,
            }),
            Err(message) => report.error(span, message),
        }
    }
    let units = all.iter().map(|it| &it.unit).chain([&*main]);
    let words = Vec::from_iter(units.map(words));
    let launches_kernels = main.kernels.iter().any(|it| it.reaches.device_runtime);
    let wanted_of = |index: usize| {
        let others = words.iter().enumerate().filter(|it| it.0 != index);
        BTreeSet::from_iter(others.flat_map(|it| it.1 & &words[index]))
    };
    if !all.is_empty() {
        *main = read_main(input, main, wanted_of(all.len()));
    }
    for (index, linked) in all.iter_mut().enumerate() {
        let mut wanted = wanted_of(index);
        for kernel in linked.unit.kernels.iter().filter(|_| !launches_kernels) {
            wanted.remove(&kernel.name.identifier);
        }
        linked.unit = read(input, settings, &linked.name, wanted.into_iter().collect());
        linked.report_errors(report);
        linked.inform(main);
    }
    all
}

/// Its kernels and variables stay only in the modules that are for them.
fn read_main(input: &Input, unit: &Unit, mut wanted: BTreeSet<String>) -> Unit {
    let kernels = unit.kernels.iter().map(|it| &it.name);
    for name in kernels.chain(unit.variables.iter().map(|it| &it.name)) {
        wanted.remove(&name.identifier);
    }
    cuda_inline_syntax::read(&Input {
        mentions: input.mentions.iter().cloned().chain(wanted).collect(),
        is_linked: true,
        ..input.clone()
    })
}

fn read(main: &Input, settings: &Settings, name: &str, mentions: Vec<String>) -> Unit {
    // Another block's functions would be defined twice.
    let imported = Some(&settings.imported).filter(|it| it.lines() > 0 && !it.has_blocks());
    let shared = imported.map_or(String::new(), |it| it.text().text + "\n");
    cuda_inline_syntax::read(&Input {
        text: format!("{shared}#include \"{name}\"\n"),
        instances: Vec::new(),
        types: Vec::new(),
        exports: Vec::new(),
        borrowed_dirs: Vec::new(),
        imported_constants: imported.map(|it| it.constants.clone()).unwrap_or_default(),
        mentions,
        is_linked: true,
        ..main.clone()
    })
}

/// Those of all its text, since a name that is wanted may be declared where this unit cuts.
fn words(unit: &Unit) -> BTreeSet<String> {
    let expanded = BTreeSet::from_iter(unit.expanded_names());
    let mut words = BTreeSet::from_iter(expanded.into_iter().map(str::to_owned));
    for file in &unit.files {
        words.extend(Code::of(&file.original).words().map(str::to_owned));
    }
    // The preprocessor would act on these.
    words.retain(|it| {
        !["_Pragma", "__VA_", "__has_", "__COUNTER__"]
            .iter()
            .any(|start| it.starts_with(start))
    });
    words
}

impl Linked {
    fn report_errors(&self, report: &mut Report) {
        for error in &self.unit.errors {
            let Position { file, line, .. } = error.position;
            let path = self.unit.files[file].path.as_deref();
            let place = path.map_or(String::new(), |path| {
                format!("\n --> {}:{line}", shorten(path))
            });
            report.error(self.span, format!("{}{place}", error.message));
        }
    }

    /// A `define` reaches every unit, and a variable of any may be one that kernels share.
    fn inform(&self, main: &mut Unit) {
        let (own, at_block) = (
            &self.unit,
            Position {
                file: 0,
                line: 1,
                column: 0,
            },
        );
        let moved = |it: &Mention| Mention {
            name: it.name.clone(),
            position: at_block,
        };
        main.macros
            .tunable
            .extend(own.macros.tunable.iter().cloned());
        main.macros
            .frozen
            .extend(own.macros.frozen.iter().map(moved));
        (main.slicing.variable_names).extend(own.slicing.variable_names.iter().cloned());
    }
}
