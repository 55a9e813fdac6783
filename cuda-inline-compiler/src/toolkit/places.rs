//! The folders where toolkits are looked for, in order.

use super::platform::Platform;
use crate::folders::{env_path, names_in, setup_dir};
use cuda_inline_model::Abi;
use std::env;
use std::path::{Path, PathBuf};

const IS_WINDOWS: bool = !Abi::NATIVE.is_linux();
pub(super) const PINNED: &str = "CUDA_INLINE_TOOLKIT";

/// A folder that may hold a toolkit.
pub(super) struct Place {
    pub root: PathBuf,
    pub found_by: &'static str,
}

type Finder = fn() -> Vec<PathBuf>;

/// Each runs only when those before it have given no suitable toolkit.
const FINDERS: &[(&str, Finder)] = &[
    ("CUDA_HOME", || variable("CUDA_HOME")),
    ("CUDA_PATH", || variable("CUDA_PATH")),
    ("CUDA_ROOT", || variable("CUDA_ROOT")),
    ("CUDA_TOOLKIT_ROOT_DIR", || {
        variable("CUDA_TOOLKIT_ROOT_DIR")
    }),
    ("system", default_install),
    ("system", other_installs),
    ("conda", conda),
    ("LD_LIBRARY_PATH", library_path),
    ("PATH", || prefixes_of("nvcc")),
    ("pip", active_python),
    ("cargo cuda-inline setup", set_up),
    ("pip", other_pythons),
];

/// All the places, lazily.
pub(super) fn all() -> impl Iterator<Item = Place> + Send {
    const ONLY_PINNED: &[(&str, Finder)] = &[(PINNED, pinned)];
    let finders = if is_pinned() { ONLY_PINNED } else { FINDERS };
    let mut seen = Vec::new();
    let places = finders
        .iter()
        .flat_map(|&(found_by, find)| find().into_iter().map(move |root| Place { root, found_by }));
    places.filter(move |place| {
        let is_new = !seen.contains(&place.root);
        seen.push(place.root.clone());
        is_new
    })
}

/// The folder itself, or as a conda prefix or a virtual environment.
fn pinned() -> Vec<PathBuf> {
    let mut roots = variable(PINNED);
    if let Some(root) = roots.first().cloned() {
        roots.extend(IS_WINDOWS.then(|| root.join("Library")));
        roots.extend(
            root.join("pyvenv.cfg")
                .exists()
                .then(|| site_packages(&root))
                .into_iter()
                .flatten(),
        );
    }
    roots
}

pub(super) fn is_pinned() -> bool {
    env_path(PINNED).is_some()
}

fn variable(name: &str) -> Vec<PathBuf> {
    Vec::from_iter(env_path(name).and_then(|path| std::path::absolute(path).ok()))
}

/// The folders in a search path. Relative ones would let the current directory choose the compiler.
fn search_path(name: &str) -> Vec<PathBuf> {
    let value = env::var_os(name).unwrap_or_default();
    env::split_paths(&value)
        .filter(|dir| dir.is_absolute())
        .collect()
}

fn default_install() -> Vec<PathBuf> {
    Vec::from_iter((!IS_WINDOWS).then(|| "/usr/local/cuda".into()))
}

fn other_installs() -> Vec<PathBuf> {
    if IS_WINDOWS {
        let base =
            env_path("ProgramFiles").map(|dir| dir.join(r"NVIDIA GPU Computing Toolkit\CUDA"));
        return base.map_or(Vec::new(), |base| newest_first(&base, "v"));
    }
    let mut roots = newest_first(Path::new("/usr/local"), "cuda-");
    roots.extend(["/opt/cuda", "/usr"].map(PathBuf::from));
    roots
}

fn conda() -> Vec<PathBuf> {
    let prefixes = variable("CONDA_PREFIX").into_iter();
    prefixes
        .map(|prefix| {
            if IS_WINDOWS {
                prefix.join("Library")
            } else {
                prefix
            }
        })
        .collect()
}

/// Environment modules on clusters often set nothing else.
fn library_path() -> Vec<PathBuf> {
    let prefix_of = |dir: PathBuf| {
        let below = Platform::HOST
            .library_dirs()
            .iter()
            .rev()
            .find(|below| dir.ends_with(below))?;
        dir.ancestors()
            .nth(below.split('/').count())
            .map(Path::to_owned)
    };
    search_path("LD_LIBRARY_PATH")
        .into_iter()
        .filter_map(prefix_of)
        .collect()
}

/// The prefix of each folder on `PATH` that has `program`.
fn prefixes_of(program: &str) -> Vec<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let dirs = search_path("PATH")
        .into_iter()
        .filter(|dir| dir.join(&file).is_file());
    let prefix = |dir: PathBuf| match dir.parent() {
        Some(parent) if dir.ends_with("bin") || dir.ends_with("Scripts") => parent.to_owned(),
        _ => dir,
    };
    dirs.map(prefix).collect()
}

fn active_python() -> Vec<PathBuf> {
    let prefixes = [variable("VIRTUAL_ENV"), variable("CONDA_PREFIX")].concat();
    let mut roots: Vec<_> = prefixes
        .iter()
        .flat_map(|prefix| site_packages(prefix))
        .collect();
    roots.extend(search_path("PYTHONPATH"));
    roots
}

fn other_pythons() -> Vec<PathBuf> {
    let mut prefixes = prefixes_of(if IS_WINDOWS { "python" } else { "python3" });
    if IS_WINDOWS {
        let users = env_path("APPDATA").map(|dir| newest_first(&dir.join("Python"), "Python"));
        prefixes.extend(users.into_iter().flatten());
    } else {
        prefixes.extend(
            env::home_dir()
                .filter(|home| home.is_absolute())
                .map(|home| home.join(".local")),
        );
        prefixes.push("/usr/local".into());
    }
    prefixes
        .iter()
        .flat_map(|prefix| site_packages(prefix))
        .collect()
}

fn site_packages(prefix: &Path) -> Vec<PathBuf> {
    let pythons = match IS_WINDOWS {
        true => vec![prefix.join("Lib"), prefix.to_owned()],
        false => newest_first(&prefix.join("lib"), "python"),
    };
    let dirs = pythons
        .iter()
        .flat_map(|dir| ["site-packages", "dist-packages"].map(|d| dir.join(d)));
    dirs.filter(|dir| dir.is_dir()).collect()
}

fn set_up() -> Vec<PathBuf> {
    let Some(dir) = setup_dir() else {
        return Vec::new();
    };
    // With nothing installed, the folder itself shows in the list of places searched.
    Some(newest_first(&dir, ""))
        .filter(|roots| !roots.is_empty())
        .unwrap_or(vec![dir])
}

/// The entries of `dir` that are named `stem` and a version, such as `cuda-12.9`.
fn newest_first(dir: &Path, stem: &str) -> Vec<PathBuf> {
    let versioned = names_in(dir).filter_map(|name| {
        let parts = name
            .strip_prefix(stem)?
            .split('.')
            .map(|part| part.parse().ok());
        Some((parts.collect::<Option<Vec<u32>>>()?, dir.join(&name)))
    });
    let mut versioned: Vec<_> = versioned.collect();
    versioned.sort();
    versioned.into_iter().rev().map(|(_, path)| path).collect()
}
