//! One run of the benchmark: its scratch folder, its processes and their figures.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::Result;
use tempfile::TempDir;

use crate::child::{Child, MEASURE};
use crate::figures::Figures;
use crate::lane::SAXPY;
use crate::machine::Machine;
use crate::workload::Workload;

const RUST_LIMIT: Duration = Duration::from_secs(40);
const PYTHON_LIMIT: Duration = Duration::from_secs(120);

/// Settings that would change what is measured.
const CLEARED: [&str; 9] = [
    "CUDA_CACHE_DISABLE",
    "CUDA_INLINE_CACHE_DIR",
    "CUDA_INLINE_CACHE_MAX_SIZE",
    "CUDA_INLINE_DUMP_DIR",
    "CUDA_INLINE_LOG",
    "CUDA_INLINE_PROFILE",
    "CUDA_INLINE_SYNC",
    "CUDA_INLINE_TUNE",
    "CUDA_INLINE_TUNING_FILE",
];

pub struct Run<'a> {
    pub machine: &'a Machine,
    pub figures: Figures,
    scratch: TempDir,
}

impl<'a> Run<'a> {
    pub fn new(machine: &'a Machine) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        fs::write(scratch.path().join("peers.py"), include_str!("peers.py"))?;
        fs::write(
            scratch.path().join("compiles.py"),
            include_str!("compiles.py"),
        )?;
        fs::write(scratch.path().join("saxpy.cu"), SAXPY)?;
        Ok(Run {
            machine,
            figures: Figures::default(),
            scratch,
        })
    }

    /// The folder that holds every cache of a process. A new name makes a start cold.
    pub fn home(&self, name: &str) -> PathBuf {
        self.scratch.path().join("homes").join(name)
    }

    /// Runs a measurement that interleaves its contestants itself.
    pub fn section(&mut self, name: &str) {
        eprintln!("measuring {name}");
        self.collect(name, self.rust(name, &self.home(name)));
    }

    /// The second process finds what the first has left.
    pub fn tuning(&mut self) {
        eprintln!("measuring tuning");
        for round in 0..3 {
            for name in ["tuning", "tuned"] {
                self.collect(
                    name,
                    self.rust(name, &self.home(&format!("tuning {round}"))),
                );
            }
        }
        self.section("tuning by hand");
    }

    /// Waits for a process and keeps its figures, unless it fails.
    pub fn collect(&mut self, label: &str, child: Result<Child>) {
        match child.and_then(Child::finish) {
            Ok(output) => self.figures.read(label, &output),
            Err(error) => self.figures.fail(label, format!("{error:#}")),
        }
    }

    pub fn rust(&self, measurement: &str, home: &Path) -> Result<Child> {
        let mut command = Command::new(env::current_exe()?);
        command.args([MEASURE, measurement]);
        if measurement.ends_with("cudarc") {
            // cudarc takes no path to NVRTC.
            let toolkit = self.machine.toolkit()?;
            let folder = toolkit.nvrtc_path().parent().map(Path::to_owned);
            let others = env::var_os("LD_LIBRARY_PATH");
            let others = others.iter().flat_map(env::split_paths);
            let path = env::join_paths(folder.into_iter().chain(others))?;
            command.env("LD_LIBRARY_PATH", path);
        }
        Child::spawn(at_home(command, home)?, RUST_LIMIT)
    }

    pub fn python(&self, peer: &str, home: &Path) -> Result<Child> {
        let file = |name| self.scratch.path().join(name);
        let mut command = Command::new("python3");
        command
            .arg(file("peers.py"))
            .arg(peer)
            .arg(file("saxpy.cu"));
        Child::spawn(at_home(command, home)?, PYTHON_LIMIT)
    }

    pub fn python_compiles(&self, workload: Workload, home: &Path) -> Result<Child> {
        let sources = self.scratch.path().join("sources.cu");
        fs::write(&sources, workload.sources().join("\x0c"))?;
        let mut command = Command::new("python3");
        command
            .arg(self.scratch.path().join("compiles.py"))
            .arg(sources);
        Child::spawn(at_home(command, home)?, PYTHON_LIMIT)
    }
}

pub fn has_python() -> bool {
    Command::new("python3").arg("--version").output().is_ok()
}

fn at_home(mut command: Command, home: &Path) -> Result<Command> {
    fs::create_dir_all(home)?;
    for name in CLEARED {
        command.env_remove(name);
    }
    command
        // A backtrace would push an error's message out of the lines that are shown.
        .env("RUST_BACKTRACE", "0")
        // cuda-inline's default folder, which is checked more than a named one, lies below this.
        .env("XDG_CACHE_HOME", home)
        // The driver and NVRTC share this one.
        .env("CUDA_CACHE_PATH", home.join("driver"))
        .env("CUPY_CACHE_DIR", home.join("cupy"))
        .env("TORCH_EXTENSIONS_DIR", home.join("torch"));
    Ok(command)
}
