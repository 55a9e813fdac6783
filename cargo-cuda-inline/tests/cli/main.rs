//! Runs the built tool as a user would: with real NVRTC and cargo, and a mock pip and driver.

mod cache;
mod doctor;
mod inspect;
mod setup;

use cuda_inline_compiler::{Arch, Toolkit};
use std::env::{self, consts};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use tempfile::TempDir;

const MOCKS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/mock");

/// Where the system looks for a library.
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// A user's folders, empty at first, on a machine with a real toolkit and a driver with no GPU.
struct Machine(TempDir);

impl Machine {
    fn new() -> Machine {
        Machine(TempDir::with_prefix("Zoë 日本 ").unwrap())
    }

    fn path(&self, below: &str) -> PathBuf {
        below
            .split('/')
            .fold(self.0.path().to_owned(), |path, it| path.join(it))
    }

    /// The tool, called as cargo calls it.
    fn tool(&self, arguments: &[&str]) -> Command {
        let inherited = env::var_os(LIBRARY_PATH).unwrap_or_default();
        let libraries = [MOCK_DRIVER.clone()]
            .into_iter()
            .chain(env::split_paths(&inherited));
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-cuda-inline"));
        command
            .arg("cuda-inline")
            .args(arguments)
            .current_dir(self.0.path())
            .env("XDG_DATA_HOME", self.path("data"))
            .env("LOCALAPPDATA", self.path("data"))
            .env("CUDA_INLINE_CACHE_DIR", self.path("cache"))
            .env("CUDA_INLINE_TOOLKIT", toolkit().root())
            .env_remove("CUDA_INLINE_CACHE_MAX_SIZE")
            .env(LIBRARY_PATH, env::join_paths(libraries).unwrap())
            .env("MOCK_DRIVER", "99000 100");
        command
    }
}

fn toolkit() -> Arc<Toolkit> {
    Toolkit::choose(Arch::of_device(8, 0), None).unwrap()
}

/// The folder of a driver built from `mock/driver.rs`.
static MOCK_DRIVER: LazyLock<PathBuf> = LazyLock::new(|| build_driver("whole"));

fn build_driver(variant: &str) -> PathBuf {
    let name = format!("{}cuda{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    build_mock("driver", variant, &name, "cdylib")
}

/// Builds one of the mocks as the file `name`, and gives its folder.
fn build_mock(mock: &str, variant: &str, name: &str, kind: &str) -> PathBuf {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("mock-{mock}-{variant}"));
    std::fs::create_dir_all(&dir).unwrap();
    // `scripts/test-platforms` sets this where rustc is not of this platform.
    let for_target = env::var("TARGET_RUSTFLAGS").unwrap_or_default();
    Command::new("rustc")
        .args(for_target.split_whitespace())
        .args([
            "--edition=2024",
            "--crate-type",
            kind,
            "--cfg",
            variant,
            "-o",
        ])
        .args([dir.join(name), Path::new(MOCKS).join(format!("{mock}.rs"))])
        .succeeds();
    dir
}

trait Run {
    /// The stdout of a run that exits with 0.
    fn succeeds(&mut self) -> String;
    /// The stdout and stderr of a run that reports a failure, and does not panic.
    fn fails(&mut self) -> String;
}

impl Run for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let output = self.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(output.status.success(), "{stdout}{stderr}");
        stdout
    }

    #[track_caller]
    fn fails(&mut self) -> String {
        let output = self.output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{}: {text}",
            output.status
        );
        text
    }
}

#[track_caller]
/// A path in a part may be written with `/` for the platform's separator.
fn assert_has(text: &str, parts: &[&str]) {
    let with_slashes = text.replace(std::path::MAIN_SEPARATOR, "/");
    for part in parts {
        let is_there = text.contains(part) || with_slashes.contains(part);
        assert!(is_there, "no `{part}` in:\n{text}");
    }
}
