//! A block's text, read: its declarations, its files and its libraries.

mod borrowed;
mod linked;
mod locate;
mod search;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use borrowed::Borrowed;
use cuda_inline_compiler::{LinkedFile, sha256};
use cuda_inline_syntax::{File, Input, Name, Unit};
pub use linked::Linked;
pub use search::root_dirs;
use search::{Search, read_libraries, take_flags};

use crate::report::Report;
use crate::settings::Settings;
use crate::text::{Location, Text};
use crate::{editor, environment};

pub struct Source {
    pub text: Text,
    pub unit: Unit,
    /// The flags for NVRTC: all but `-I`, since includes are resolved here.
    pub flags: Vec<String>,
    pub libraries: Vec<(PathBuf, LinkedFile)>,
    /// The source files that it links.
    pub linked: Vec<Linked>,
    /// Every path at which a header, a library or an `-I` folder was looked for.
    pub tried_paths: BTreeSet<PathBuf>,
    borrowed: Borrowed,
}

/// The name with its scope, as in `ns::reduce`.
pub fn qualified(name: &Name) -> String {
    let parts = name.scope.iter().chain([&name.identifier]);
    parts.map(String::as_str).collect::<Vec<_>>().join("::")
}

impl Source {
    pub fn read(
        text: Text,
        settings: &Settings,
        root_dirs: Vec<PathBuf>,
        report: &mut Report,
    ) -> Source {
        let Some(root) = environment::package_root().filter(|_| environment::is_rust_analyzer())
        else {
            return Source::read_in(text, settings, root_dirs, report);
        };
        // An editor may not say which file the block is in, and shows none of our errors.
        let read = |text, dirs| Source::read_in(text, settings, dirs, &mut Report::default());
        let source = read(text, root_dirs.clone());
        match editor::folder_of_block(&root, &source.tried_paths) {
            Some(dir) if !root_dirs.contains(&dir) => {
                read(source.text, [root_dirs, vec![dir]].concat())
            }
            _ => source,
        }
    }

    fn read_in(
        text: Text,
        settings: &Settings,
        root_dirs: Vec<PathBuf>,
        report: &mut Report,
    ) -> Source {
        let imported = &settings.imported;
        let mapped = settings.maps.iter().map(|it| it.name.clone());
        let shared_bytes = settings.shared_bytes.iter().map(|it| it.value.value());
        let mut input = Input {
            text: text.text.clone(),
            root_dirs,
            borrowed_dirs: imported.borrowed_dirs.clone(),
            archs: settings.archs.iter().map(|it| it.0).collect(),
            instances: Vec::from_iter(settings.instances.iter().map(|it| it.text.value())),
            types: Vec::from_iter(mapped.chain(imported.types().map(|it| it.spelling.clone()))),
            exports: settings.exports.iter().map(|it| it.cpp.clone()).collect(),
            imported_constants: imported.constants.clone(),
            mentions: Vec::from_iter(
                shared_bytes.chain(imported.names().iter().map(|it| it.1.clone())),
            ),
            ..Input::default()
        };
        let mut search = Search {
            dirs: input.root_dirs.clone(),
            tried: BTreeSet::new(),
        };
        let flags = take_flags(settings, &mut input, &mut search, report);
        let libraries = read_libraries(settings, &mut search, report);
        let mut unit = cuda_inline_syntax::read(&input);
        let linked = linked::read_all(settings, &input, &mut unit, &mut search, report);
        let units = linked.iter().map(|it| &it.unit).chain([&unit]);
        search
            .tried
            .extend(units.flat_map(|it| it.tried_paths.clone()));
        let source = Source {
            text,
            tried_paths: search.tried,
            borrowed: Borrowed::of(&unit, settings),
            linked,
            unit,
            flags,
            libraries,
        };
        source.report_errors(report);
        source
    }

    fn report_errors(&self, report: &mut Report) {
        for &hash in &self.text.unclear_directives {
            let message = "cannot tell which of a macro's arguments are on this directive's line; \
                           pass its operands as one `$x:tt`, or start the next line with a token of the macro's own";
            report.error(hash, message);
        }
        if !self.text.is_guessed && self.text.unclear_directives.is_empty() {
            for error in &self.unit.errors {
                let Location { span, snippet } = self.locate_position(error.position);
                report.error(span, format!("{}{snippet}", error.message));
            }
            self.warn_of_guesses(report);
        }
    }

    /// Names each kernel that nvcc may build and that has no function here.
    fn warn_of_guesses(&self, report: &mut Report) {
        let is_read = |name: &str| {
            self.unit
                .kernels
                .iter()
                .any(|it| it.name.identifier == name)
        };
        let guessed = self.unit.files.iter().flat_map(|it| &it.guessed_away);
        for (name, position) in guessed.filter(|it| !is_read(&it.0)) {
            let message = format!(
                "`{name}` has no Rust function, as it depends on a header or a macro that only some \
                 toolkits have; put the condition inside its body, or test `CUDART_VERSION`"
            );
            report.warning(self.locate_position(*position).span, message);
        }
    }

    /// It depends on no path and no position.
    pub fn hash(&self, settings: &Settings) -> [u8; 32] {
        let archs = Vec::from_iter(settings.archs.iter().map(|it| it.0.to_string())).join("\n");
        let flags = self.flags.join("\n");
        let included = self.included().map(|file| &file.original);
        let texts = [&self.text.canonical, &flags, &archs].into_iter();
        let libraries = self.libraries.iter().map(|(_, library)| &library.bytes[..]);
        let parts = texts.chain(included).map(String::as_bytes).chain(libraries);
        sha256(&Vec::from_iter(parts))
    }

    /// The local files of the block, and then those of what it links.
    fn included(&self) -> impl Iterator<Item = &File> {
        let units = [&self.unit]
            .into_iter()
            .chain(self.linked.iter().map(|it| &it.unit));
        units.flat_map(|unit| unit.files.iter().skip(1))
    }

    /// Every file whose change must rebuild the crate.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let included = self.included().filter_map(|it| it.path.as_deref());
        included.chain(self.libraries.iter().map(|(path, _)| path.as_path()))
    }
}
