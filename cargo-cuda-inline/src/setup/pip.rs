//! Runs pip, which already knows the user's index, proxy and certificates.

use anyhow::{Context, Result, bail};
use cuda_inline_compiler::Version;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

/// The ways to start pip, in order of preference.
const LAUNCHERS: &[&[&str]] = &[
    &["python3", "-m", "pip"],
    &["python", "-m", "pip"],
    &["py", "-m", "pip"],
    &["pip3"],
    &["pip"],
];

/// How much of pip's output a failure shows.
const TAIL_LINES: usize = 15;

pub struct Pip(&'static [&'static str]);

impl Pip {
    pub fn find() -> Result<Pip> {
        let works = |pip: &Pip| {
            let output = pip.command().arg("--version").output();
            output.is_ok_and(|output| output.status.success())
        };
        LAUNCHERS.iter().copied().map(Pip).find(works).context(
            "cannot find pip, which downloads NVIDIA's wheels: install it (on Debian and Ubuntu, \
             `apt install python3-pip`; on Windows, it comes with Python), or \
             install a CUDA toolkit and set CUDA_INLINE_TOOLKIT",
        )
    }

    /// Installs the wheels of `version` into `target`, keeping temporary files in `scratch`.
    pub fn install(&self, version: Version, target: &Path, scratch: &Path) -> Result<()> {
        let (output, writer) = io::pipe()?;
        let mut child = self
            .command()
            .args(["install", "--disable-pip-version-check", "--no-compile"])
            // NVIDIA's source packages are only placeholders.
            .args(["--only-binary=:all:", "--progress-bar=off", "--target"])
            .arg(target)
            .args(requirements(version))
            // Either setting in a user's configuration would make pip refuse `--target`.
            .envs([("PIP_USER", "0"), ("PIP_REQUIRE_VIRTUALENV", "0")])
            .env("PYTHONUNBUFFERED", "1")
            .env("TMPDIR", scratch)
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .context("cannot start pip")?;
        let lines = show_progress(BufReader::new(output));
        let status = child.wait()?;
        if !status.success() {
            bail!(
                "pip failed ({status}), so nothing was installed:\n  {}\ncheck the network and \
                 pip's configuration, and that NVIDIA has wheels of CUDA {version} for this \
                 platform (Linux or Windows)",
                lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n  ")
            );
        }
        Ok(())
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.0[0]);
        command.args(&self.0[1..]).stdin(Stdio::null());
        command
    }
}

fn requirements(version: Version) -> [String; 4] {
    // CUDA 12 has the `crt` headers in nvcc's wheel, and a suffix on its packages' names.
    let (crt, suffix) = match version.major {
        12 => ("nvcc", "-cu12"),
        _ => ("crt", ""),
    };
    // Before 12.3 the wheel lacks every file without an extension, which is all of libcu++.
    let cccl = version.max(Version::new(12, 3));
    [
        format!("cuda-toolkit[nvrtc,cudart,{crt},curand]=={version}.*"),
        match cccl == version {
            true => format!("cuda-toolkit[cccl]=={version}.*"),
            false => format!("nvidia-cuda-cccl{suffix}=={cccl}.*"),
        },
        // `cuda-toolkit` would take any later nvJitLink of the same major.
        format!("nvidia-nvjitlink{suffix}=={version}.*"),
        // Most releases have no wheel of this, and a later one reads their code.
        "nvidia-cuda-nvdisasm".to_owned(),
    ]
}

/// Shows pip's steps as it takes them, and gives all that it printed.
fn show_progress(output: impl BufRead) -> Vec<String> {
    let style = ProgressStyle::with_template("{spinner} [{elapsed}] {wide_msg}");
    let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    spinner.enable_steady_tick(Duration::from_millis(100));
    let mut lines = Vec::new();
    for line in output.split(b'\n').map_while(Result::ok) {
        let line = String::from_utf8_lossy(&line).trim().to_owned();
        if let Some(step) = step(&line) {
            spinner.suspend(|| eprintln!("  {step}"));
        }
        spinner.set_message(line.clone());
        lines.push(line);
    }
    spinner.finish_and_clear();
    lines
}

/// A short form of the lines that mark progress.
fn step(line: &str) -> Option<String> {
    if line.starts_with("Installing collected packages") {
        return Some("unpacking".to_owned());
    }
    let rest = line
        .strip_prefix("Downloading ")
        .or(line.strip_prefix("Using cached "))?;
    let (location, size) = rest.split_once(' ')?;
    let wheel = location.strip_suffix(".whl")?.rsplit('/').next()?;
    let mut fields = wheel.split('-');
    Some(format!(
        "fetching {} {} {size}",
        fields.next()?,
        fields.next()?
    ))
}
