//! The environment, and the per-user folders that it names.

use std::env;
use std::path::PathBuf;

/// The folder that `cargo cuda-inline setup` installs into, with one `<major.minor>` folder per
/// toolkit. `None` if the user has no home.
pub fn setup_dir() -> Option<PathBuf> {
    let base = user_dir("XDG_DATA_HOME", ".local/share")?;
    Some(base.join("cuda-inline").join("toolkits"))
}

pub(crate) fn default_cache_dir() -> Option<PathBuf> {
    Some(user_dir("XDG_CACHE_HOME", ".cache")?.join("cuda-inline"))
}

/// The path in a variable. An empty variable counts as unset.
pub(crate) fn env_path(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

fn user_dir(variable: &str, below_home: &str) -> Option<PathBuf> {
    let absolute = |path: &PathBuf| path.is_absolute();
    if cfg!(windows) {
        return env_path("LOCALAPPDATA").filter(absolute);
    }
    let in_home = || Some(env::home_dir().filter(absolute)?.join(below_home));
    env_path(variable).filter(absolute).or_else(in_home)
}
