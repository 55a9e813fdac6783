//! The environment, and the per-user folders that it names.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folder that `cargo cuda-inline setup` installs into, with one `<major.minor>` folder per
/// toolkit. `None` if the user has no home.
pub fn setup_dir() -> Option<PathBuf> {
    Some(ours_in(dirs::data_local_dir)?.join("toolkits"))
}

/// Where the headers that an NVRTC carries are written out.
pub(crate) fn unpacked_headers_dir() -> Option<PathBuf> {
    Some(ours_in(dirs::data_local_dir)?.join("headers"))
}

pub(crate) fn default_cache_dir() -> Option<PathBuf> {
    ours_in(dirs::cache_dir)
}

#[cfg(windows)]
pub(crate) fn program_dir() -> Option<PathBuf> {
    Some(ours_in(dirs::data_local_dir)?.join("programs"))
}

/// A relative `HOME` would let the current directory choose the code that runs.
fn ours_in(base: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    // On Windows both folders are this one, and `dirs` does not heed the variable.
    let named = env_path("LOCALAPPDATA").filter(|_| cfg!(windows));
    let base = named.or_else(base);
    Some(base.filter(|it| it.is_absolute())?.join("cuda-inline"))
}

/// The path in a variable. An empty variable counts as unset.
pub(crate) fn env_path(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// The names in a folder; none if it cannot be listed.
pub(crate) fn names_in(dir: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}
