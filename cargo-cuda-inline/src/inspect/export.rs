//! Gets a package's blocks from the macro, by running `cargo check`.
//!
//! Only a real expansion knows which blocks exist, given features, `cfg` and other macros. When
//! `CUDA_INLINE_EXPORT_DIR` is set, the macro writes each to `<that>/<package>/<hash>.block`. Cargo
//! tracks the variable, so a new folder makes it expand again just the crates that hold blocks.

use anyhow::{Context, Result, ensure};
use cuda_inline_model::block::{Block, EXPORT_DIR, EXPORT_EXTENSION};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

#[derive(clap::Args)]
#[command(next_help_heading = "Passed to cargo")]
pub struct CargoOptions {
    /// The package, which may be a dependency
    #[arg(short, long, value_name = "NAME")]
    package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    workspace: bool,
    /// The library only
    #[arg(long)]
    lib: bool,
    /// This binary
    #[arg(long, value_name = "NAME")]
    bin: Vec<String>,
    /// This example
    #[arg(long, value_name = "NAME")]
    example: Vec<String>,
    /// Every example
    #[arg(long)]
    examples: bool,
    /// This integration test
    #[arg(long, value_name = "NAME")]
    test: Vec<String>,
    /// This benchmark
    #[arg(long, value_name = "NAME")]
    bench: Vec<String>,
    /// Every target
    #[arg(long)]
    all_targets: bool,
    /// Features to turn on
    #[arg(short = 'F', long)]
    features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    no_default_features: bool,
    /// The kernels of a release build
    #[arg(short, long)]
    release: bool,
    /// Hide cargo's progress
    #[arg(short, long)]
    quiet: bool,
    /// The package's Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Leave Cargo.lock as it is
    #[arg(long)]
    locked: bool,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
}

/// The blocks of the selected packages, by file and line. There is at least one.
pub fn blocks(options: &CargoOptions) -> Result<Vec<Block>> {
    let metadata = options.metadata()?;
    let target = metadata["target_directory"]
        .as_str()
        .context("cargo names no target folder")?;
    let exported = tempfile::tempdir().context("cannot make a temporary folder")?;
    options.export(Path::new(target), exported.path())?;

    let packages = options.selected_packages(&metadata);
    let folders = packages
        .iter()
        .flat_map(|it| fs::read_dir(exported.path().join(it)));
    let mut blocks = Vec::new();
    for file in folders.flatten() {
        let path = file?.path();
        if path.extension().is_some_and(|it| it == EXPORT_EXTENSION) {
            blocks.push(read(&path)?);
        }
    }
    ensure!(
        !blocks.is_empty(),
        "found no kernels in {}: try -p, --example, --all-targets or --features",
        packages.join(", ")
    );
    blocks.sort_by_cached_key(|block| {
        let first_mark = block.files.first().and_then(|root| root.marks.first());
        (block.label.clone(), first_mark.map(|mark| mark.line))
    });
    Ok(blocks)
}

fn read(path: &Path) -> Result<Block> {
    Block::decode(&fs::read(path)?).context(concat!(
        "the package uses another version of cuda-inline than this tool's ",
        env!("CARGO_PKG_VERSION"),
        ": install the cargo-cuda-inline of that version"
    ))
}

impl CargoOptions {
    fn metadata(&self) -> Result<Value> {
        let mut cargo = self.cargo("metadata");
        cargo
            .args(["--no-deps", "--format-version=1"])
            .stderr(Stdio::inherit());
        let output = cargo.output().context("cannot run cargo")?;
        ensure!(
            output.status.success(),
            "cargo cannot read the package: run this inside one, or pass --manifest-path"
        );
        serde_json::from_slice(&output.stdout).context("cannot read the output of `cargo metadata`")
    }

    fn export(&self, target: &Path, to: &Path) -> Result<()> {
        // With a target folder of its own, the changed variables do not spoil the user's builds.
        let status = self
            .check()
            .arg("--target-dir")
            .arg(target.join("cuda-inline"))
            .env(EXPORT_DIR, to)
            .env("CUDA_INLINE_CHECK", "off")
            .env_remove("CUDA_INLINE_EMBED")
            .stdout(io::stderr())
            .status()
            .context("cannot run cargo")?;
        ensure!(
            status.success(),
            "`cargo check` failed: fix the errors above"
        );
        Ok(())
    }

    fn check(&self) -> Command {
        let mut cargo = self.cargo("check");
        cargo.args(present([
            ("--workspace", self.workspace),
            ("--lib", self.lib),
            ("--examples", self.examples),
            ("--all-targets", self.all_targets),
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
            ("--release", self.release),
            ("--quiet", self.quiet),
        ]));
        for (flag, values) in [
            ("--package", &self.package),
            ("--bin", &self.bin),
            ("--example", &self.example),
            ("--test", &self.test),
            ("--bench", &self.bench),
            ("--features", &self.features),
        ] {
            cargo.args(values.iter().map(|value| format!("{flag}={value}")));
        }
        cargo
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.arg(subcommand);
        cargo.args(present([
            ("--locked", self.locked),
            ("--offline", self.offline),
        ]));
        if let Some(path) = &self.manifest_path {
            cargo.arg("--manifest-path").arg(path);
        }
        cargo
    }

    /// The packages that cargo selects. Their dependencies export blocks too, which are not wanted.
    fn selected_packages<'a>(&'a self, metadata: &'a Value) -> Vec<&'a str> {
        let list = |key| metadata[key].as_array().map_or(&[][..], Vec::as_slice);
        let mut names: Vec<_> = if self.workspace || self.package.is_empty() {
            let is_selected = |id| self.workspace || list("workspace_default_members").contains(id);
            let selected = list("packages")
                .iter()
                .filter(|package| is_selected(&package["id"]));
            selected
                .filter_map(|package| package["name"].as_str())
                .collect()
        } else {
            self.package
                .iter()
                .filter_map(|spec| spec.split('@').next())
                .collect()
        };
        names.sort_unstable();
        names.dedup();
        names
    }
}

fn present<const N: usize>(switches: [(&str, bool); N]) -> impl Iterator<Item = &str> {
    switches
        .into_iter()
        .filter_map(|(flag, is_on)| is_on.then_some(flag))
}
