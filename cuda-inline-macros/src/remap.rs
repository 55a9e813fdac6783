//! rustc's `--remap-path-prefix`, for the paths that we put into a binary.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

const FLAG: &str = "--remap-path-prefix";

/// `path` as rustc would write it into a binary.
pub fn remapped(path: &Path) -> String {
    static PREFIXES: LazyLock<Vec<(PathBuf, PathBuf)>> = LazyLock::new(|| prefixes(&arguments()));
    apply(&PREFIXES, path).display().to_string()
}

/// cargo passes a long command line in a file.
fn arguments() -> Vec<String> {
    let expand = |argument: String| match argument.strip_prefix('@').map(fs::read_to_string) {
        Some(Ok(file)) => file.lines().map(str::to_owned).collect(),
        _ => vec![argument],
    };
    let given = env::args_os().map(|it| it.to_string_lossy().into_owned());
    given.flat_map(expand).collect()
}

fn prefixes(arguments: &[String]) -> Vec<(PathBuf, PathBuf)> {
    let values = arguments.iter().enumerate().filter_map(|(at, argument)| {
        match argument.strip_prefix(FLAG)? {
            "" => arguments.get(at + 1).map(String::as_str),
            rest => rest.strip_prefix('='),
        }
    });
    let mut prefixes = Vec::new();
    for (from, to) in values.filter_map(|it| it.rsplit_once('=')) {
        // Our paths are absolute, and those of headers have their links resolved.
        let spellings = [fs::canonicalize(from), std::path::absolute(from)];
        prefixes.extend(
            spellings
                .into_iter()
                .flatten()
                .map(|from| (from, to.into())),
        );
    }
    prefixes
}

/// As in rustc, the last prefix that fits counts.
fn apply(prefixes: &[(PathBuf, PathBuf)], path: &Path) -> PathBuf {
    let replace = |(from, to): &(PathBuf, PathBuf)| Some(to.join(path.strip_prefix(from).ok()?));
    prefixes
        .iter()
        .rev()
        .find_map(replace)
        .unwrap_or(path.to_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn the_last_prefix_of_whole_folders_counts() {
        let line = "rustc --remap-path-prefix /absent=/a --remap-path-prefix=/absent/x=y= -O";
        let prefixes = prefixes(&Vec::from_iter(line.split(' ').map(str::to_owned)));
        let remap = |path: &str| apply(&prefixes, path.as_ref()).display().to_string();
        assert_eq!(remap("/absent/x/k.cu"), "/a/x/k.cu");
        assert_eq!(remap("/absent/x=y/k.cu"), "k.cu");
        assert_eq!(remap("/absently/k.cu"), "/absently/k.cu");
    }
}
