//! What makes up for rust-analyzer's telling a macro neither its file nor its tokens' positions.
//!
//! Both can be found in the package's Rust files, as they were last saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

/// Keeps a keystroke quick in a package that holds a large tree of other files.
const MOST_ENTRIES: usize = 20_000;

/// Whether the macro runs in rust-analyzer's macro server, and not in rustc.
pub fn is_rust_analyzer() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        let program = env::current_exe().unwrap_or_default();
        let name = program.file_name().unwrap_or_default();
        name.to_string_lossy().starts_with("rust-analyzer")
    });
    *ANSWER
}

/// The Rust files of the package in `root`, nearest to it first.
pub fn rust_files(root: &Path) -> Vec<PathBuf> {
    let list = |dir: &Path| fs::read_dir(dir).into_iter().flatten().flatten();
    let mut entries = Vec::from_iter(list(root));
    let mut next = 0;
    while let Some(entry) = entries.get(next).filter(|_| entries.len() < MOST_ENTRIES) {
        let path = entry.path();
        if entry.file_type().is_ok_and(|it| it.is_dir()) && may_hold_modules(&path) {
            entries.extend(list(&path));
        }
        next += 1;
    }
    let paths = entries.iter().map(fs::DirEntry::path);
    paths
        .filter(|path| path.extension().is_some_and(|it| it == "rs"))
        .collect()
}

/// Not if it is hidden, another package, or a target folder.
fn may_hold_modules(dir: &Path) -> bool {
    let name = dir.file_name().unwrap_or_default().to_string_lossy();
    let marks = ["Cargo.toml", "CACHEDIR.TAG"];
    !name.starts_with('.') && !marks.iter().any(|mark| dir.join(mark).exists())
}

/// The folder of the Rust file whose block `tried` these paths, if only one can be it: one that
/// has what `root` lacks.
pub fn folder_of_block(root: &Path, tried: &BTreeSet<PathBuf>) -> Option<PathBuf> {
    let missing = tried.iter().filter(|path| !path.exists());
    let names = Vec::from_iter(missing.filter_map(|path| path.strip_prefix(root).ok()));
    if names.is_empty() {
        return None;
    }
    let files = rust_files(root);
    let pairs = files.iter().flat_map(|file| {
        let is_beside = |name: &&&Path| file.with_file_name("").join(name).exists();
        Vec::from_iter(names.iter().filter(is_beside).map(|name| (file, *name)))
    });
    let pairs = Vec::from_iter(pairs);
    // A name that has just been typed is in no saved file, so mentions only break a tie.
    only_folder(pairs.iter()).or_else(|| {
        only_folder(pairs.iter().filter(|(file, name)| {
            let text = fs::read_to_string(file).unwrap_or_default();
            text.contains(&format!("{}\"", name.display()))
        }))
    })
}

fn only_folder<'a>(pairs: impl Iterator<Item = &'a (&'a PathBuf, &'a Path)>) -> Option<PathBuf> {
    let folders = BTreeSet::from_iter(pairs.filter_map(|(file, _)| file.parent()));
    let only = folders.first().filter(|_| folders.len() == 1);
    only.map(|folder| folder.to_path_buf())
}
