//! Running a test again, on a machine whose driver is of the test's making.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

/// Builds a driver in `folder` from the Rust `source`.
pub fn build(folder: &Path, source: &str) {
    fs::write(folder.join("cuda.rs"), source).unwrap();
    // `scripts/test-platforms` sets this where rustc is not of this platform.
    let for_target = env::var("TARGET_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new("rustc");
    rustc.args(for_target.split_whitespace());
    rustc.args(["--crate-type=cdylib", "-Awarnings", "cuda.rs"]);
    assert!(rustc.current_dir(folder).status().unwrap().success());
}

/// The calling test, in a process that looks for libraries in `folder` before anywhere else.
pub fn this_test_with(folder: Option<&Path>) -> Command {
    static COPIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    let mut program = env::current_exe().unwrap();
    // On Windows, only the program's own folder comes before the system's.
    if let Some(folder) = folder.filter(|_| cfg!(windows)) {
        let (copy, mut made) = (folder.join("test.exe"), COPIES.lock().unwrap());
        if !made.contains(&copy) {
            fs::copy(program, &copy).unwrap();
            made.push(copy.clone());
        }
        program = copy;
    }
    let mut child = Command::new(program);
    child.args(["--exact", "--nocapture", thread::current().name().unwrap()]);
    child.envs(folder.map(|it| ("LD_LIBRARY_PATH", it)));
    child
}
