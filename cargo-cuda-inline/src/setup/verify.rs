//! Proves that a toolkit works, by compiling a kernel with it.
//!
//! A process searches for toolkits once and never unloads one, so a folder that has just been
//! filled, and is about to move, is tried in a child process.

use anyhow::{Context, Result, ensure};
use cuda_inline_compiler::{Arch, Cache, Error, Request, Toolkit, Version};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Checks that `dir` holds a complete, working toolkit of this version.
pub fn in_folder(dir: &Path, version: Version) -> Result<()> {
    let (found, _) = ask_child(child()?.env("CUDA_INLINE_TOOLKIT", dir))?;
    ensure!(found == version, "their NVRTC is {found}, not {version}");
    Ok(())
}

/// The folder of the toolkit that a program started now would use, if that is a working one.
pub fn first_found() -> Option<PathBuf> {
    let (_, root) = ask_child(&mut child().ok()?).ok()?;
    Some(root)
}

/// The child's side: the version and the folder of the toolkit that it compiled with.
pub fn in_this_process() -> Result<String> {
    let arch = super::common_arch();
    let toolkit = Toolkit::choose(arch, None)?;
    let missing = toolkit.missing_headers().join(", ");
    ensure!(
        missing.is_empty(),
        "{toolkit} lacks the headers of {missing}"
    );
    compile_sample(arch, None, "#include <cuda_fp16.h>")?;
    Ok(format!(
        "{} {}",
        toolkit.version(),
        toolkit.root().display()
    ))
}

/// Compiles a small kernel after `includes`, bypassing the cache.
pub fn compile_sample(arch: Arch, driver: Option<Version>, includes: &str) -> Result<(), Error> {
    let source = format!("{includes}\n__global__ void twice(float* x) {{ x[threadIdx.x] *= 2; }}");
    Cache::off().fetch(&Request::new("test kernel", arch, source), driver)?;
    Ok(())
}

fn child() -> Result<Command> {
    let mut command = Command::new(env::current_exe().context("cannot find this program")?);
    command.arg("verify");
    Ok(command)
}

fn ask_child(command: &mut Command) -> Result<(Version, PathBuf)> {
    let output = command.output().context("cannot start the test compile")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    // The rest of a search's message is advice to run `setup`.
    let cause = errors
        .trim()
        .trim_start_matches("error: ")
        .split("; looked in")
        .next();
    ensure!(
        output.status.success(),
        "the test compile failed ({}): {}",
        output.status,
        cause.unwrap_or_default()
    );
    let answer = String::from_utf8_lossy(&output.stdout);
    let parts = answer.trim_end_matches('\n').split_once(' ');
    let parsed = parts.and_then(|(version, root)| Some((Version::parse(version)?, root.into())));
    parsed.with_context(|| format!("the test compile answered {answer:?}"))
}
