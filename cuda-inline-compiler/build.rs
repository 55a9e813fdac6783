//! Builds the worker program, which the library holds and starts.
//!
//! Cargo cannot yet depend on a binary, so rustc is called here. The program uses only `std`. If it
//! does not build, say for want of the target's linker, the library compiles in its own process.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

/// The starts of the user's flags that linking for the target may need, or that hide paths. The
/// others are for the user's program: with coverage or a sanitizer, a worker would write reports.
const KEPT_FLAGS: [&str; 5] = [
    "-Clink",
    "-Ctarget-feature",
    "-L",
    "--remap-path-prefix",
    "--sysroot",
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=worker");
    println!("cargo::rerun-if-changed=src/native");
    // A linker for Windows would add the extension.
    let program = PathBuf::from(variable("OUT_DIR")).join("worker.exe");
    if !["linux", "windows"].contains(&&*variable("CARGO_CFG_TARGET_OS")) {
        return fs::write(program, []);
    }
    build(&program).or_else(|error| {
        let why = error.to_string().replace('\n', " ");
        println!("cargo::warning=kernels will compile without worker processes: {why}");
        fs::write(program, [])
    })
}

fn build(program: &Path) -> io::Result<()> {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc
        .args(["worker/main.rs", "--crate-name=worker", "--edition=2024"])
        .args(["--cap-lints=allow", "-Cpanic=abort", "-Cstrip=symbols"])
        .args(["-Ccodegen-units=1", "--target", &variable("TARGET")])
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .args(kept_flags())
        .arg("-o")
        .arg(program);
    let output = rustc.output()?;
    match output.status.success() {
        true => Ok(()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr))),
    }
}

fn kept_flags() -> Vec<String> {
    let all = variable("CARGO_ENCODED_RUSTFLAGS");
    let mut words = all.split('\x1f');
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let mut joined = |start: &str| start.to_owned() + words.next().unwrap_or_default();
        flags.push(match word {
            "-C" | "--codegen" => joined("-C"),
            "-L" => joined(word),
            "--remap-path-prefix" | "--sysroot" => joined(&format!("{word}=")),
            _ => word.replacen("--codegen=", "-C", 1),
        });
    }
    flags.retain(|flag| KEPT_FLAGS.iter().any(|start| flag.starts_with(start)));
    flags
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
