//! `doctor`: what this machine has, and what to do about what it lacks.

use crate::bindings::{self, Unsuitable};
use crate::driver::{Driver, Unusable};
use crate::{cache, inspect, setup};
use anyhow::Result;
use cuda_inline_compiler::{Arch, Cache, Toolkit, Version};
use cuda_inline_model::chips;
use cuda_inline_model::toolkits::FIRST_AS_FAST_AS_NVCC;
use indicatif::BinaryBytes;
use std::io::{self, Write};
use std::process::ExitCode;
use std::{env, path::Path};

#[derive(clap::Args)]
pub struct Options {
    /// Print nothing, and succeed only if there is a usable driver with a GPU
    #[arg(long)]
    has_gpu: bool,
    /// Print nothing, and succeed only if NVRTC is found
    #[arg(long)]
    has_nvrtc: bool,
}

pub fn run(options: &Options, out: &mut dyn Write) -> Result<ExitCode> {
    let is_well = if options.has_gpu || options.has_nvrtc {
        let has_gpu = || Driver::query().is_ok_and(|driver| !driver.gpus.is_empty());
        (!options.has_gpu || has_gpu()) && (!options.has_nvrtc || !Toolkit::all().is_empty())
    } else {
        let mut report = Report {
            out,
            problems: Vec::new(),
            notes: Vec::new(),
        };
        let driver = report.driver()?;
        report.toolkits()?;
        report.choices(driver.as_ref())?;
        report.cache()?;
        report.note_unsuitable_nvcc();
        report.environment()?;
        report.conclude()?
    };
    Ok(if is_well {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

struct Report<'a> {
    out: &'a mut dyn Write,
    /// What stops kernels from compiling, or from running on a GPU that is there.
    problems: Vec<String>,
    /// What limits only some uses.
    notes: Vec<String>,
}

impl Report<'_> {
    fn driver(&mut self) -> io::Result<Option<Driver>> {
        writeln!(self.out, "Driver")?;
        let no_launch = "kernels can be checked and compiled here, but not launched";
        match Driver::query() {
            Ok(driver) => {
                self.row("CUDA", &driver.version.to_string())?;
                for (ordinal, gpu) in driver.gpus.iter().enumerate() {
                    let memory = BinaryBytes(gpu.memory_bytes);
                    self.row(
                        &format!("GPU {ordinal}"),
                        &format!("{}, {}, {memory}", gpu.name, gpu.arch),
                    )?;
                }
                if driver.gpus.is_empty() {
                    self.notes.push(format!(
                        "the driver sees no GPU, so {no_launch}: check CUDA_VISIBLE_DEVICES, and \
                         in a container, that it was given a GPU"
                    ));
                }
                return Ok(Some(driver));
            }
            Err(Unusable::Absent(reason)) => {
                self.row("none", &reason)?;
                self.notes
                    .push(format!("there is no NVIDIA driver, so {no_launch}"));
            }
            Err(Unusable::Faulty(problem)) => {
                self.row("unusable", "see below")?;
                self.problems.push(problem);
            }
        }
        Ok(None)
    }

    fn toolkits(&mut self) -> io::Result<()> {
        for toolkit in Toolkit::all() {
            writeln!(self.out, "\n{toolkit}")?;
            self.row("found by", toolkit.found_by())?;
            self.path_row("library", Some(toolkit.nvrtc_path()))?;
            for dir in toolkit.include_dirs() {
                self.path_row("headers", Some(dir))?;
            }
            if !toolkit.missing_headers().is_empty() {
                self.row(
                    "lacks",
                    &format!("the headers of {}", toolkit.missing_headers().join(", ")),
                )?;
            }
            if toolkit.bundled_headers().is_some() {
                self.row("carries", "the common headers, in place of those")?;
            }
            self.path_row("nvJitLink", toolkit.linker_path())?;
            self.path_row("cudadevrt", toolkit.device_runtime_path())?;
            self.path_row("nvdisasm", inspect::disassembler_of(&toolkit).as_deref())?;
        }
        Ok(())
    }

    /// Shows the toolkit that each GPU gets, and tries it.
    fn choices(&mut self, driver: Option<&Driver>) -> io::Result<()> {
        writeln!(self.out, "\nChosen toolkit")?;
        for (arch, version) in setup::targets(driver) {
            let tried = Toolkit::choose(arch, version).and_then(|toolkit| {
                setup::verify::compile_sample(arch, version, "")?;
                Ok(toolkit)
            });
            match tried {
                Ok(toolkit) => {
                    self.row(
                        &arch.to_string(),
                        &format!("{toolkit}; it compiled a test kernel"),
                    )?;
                    self.note_missing_parts(&toolkit);
                    self.note_slow_code(&toolkit, arch, version);
                }
                Err(error) => {
                    self.row(&arch.to_string(), "none that works; see below")?;
                    self.problems.push(error.to_string());
                }
            }
        }
        Ok(())
    }

    fn note_missing_parts(&mut self, toolkit: &Toolkit) {
        let has = |header| {
            toolkit
                .include_dirs()
                .iter()
                .any(|dir| dir.join(header).is_file())
        };
        let parts = [
            (
                toolkit.missing_headers().is_empty(),
                "some of CUDA's headers",
            ),
            (has("curand_kernel.h"), "cuRAND's headers"),
            (
                toolkit.linker_path().is_some(),
                "nvJitLink (for `#![link]`)",
            ),
            (
                toolkit.device_runtime_path().is_some(),
                "cudadevrt (for kernels that launch kernels)",
            ),
        ];
        let missing: Vec<_> = parts
            .iter()
            .filter(|part| !part.0)
            .map(|part| part.1)
            .collect();
        let note = format!(
            "{toolkit} lacks {}: `cargo cuda-inline setup` installs a complete toolkit",
            missing.join(", ")
        );
        if !missing.is_empty() {
            self.note_once(note);
        }
    }

    fn note_slow_code(&mut self, toolkit: &Toolkit, arch: Arch, driver: Option<Version>) {
        let fast = FIRST_AS_FAST_AS_NVCC;
        let has_no_remedy = arch.number() < chips::numbers_in(fast)[0];
        if toolkit.version() >= fast || has_no_remedy {
            return;
        }
        let first_step = match driver.is_some_and(|driver| driver.major < fast.major) {
            true => format!("update the driver to CUDA {}, ", fast.major),
            false => String::new(),
        };
        self.note_once(format!(
            "{toolkit} addresses shared memory with 64 bits, which can make a kernel about two times slower \
             than nvcc's build. NVRTC {fast} and later do not: {first_step}run `cargo cuda-inline setup`, \
             and set CUDA_INLINE_TOOLKIT to the folder that it prints"
        ));
    }

    /// Only a note, since a package may choose cudarc's version by a feature or in its `[env]`.
    fn note_unsuitable_nvcc(&mut self) {
        if let Some(Unsuitable { nvcc, remedy }) = bindings::unsuitable_nvcc() {
            self.notes.push(format!(
                "the nvcc on PATH is {nvcc}, and cudarc takes its bindings' version from that: if a \
                 build fails in cudarc, or for want of its functions, set {}={remedy}",
                bindings::VARIABLE
            ));
        }
    }

    fn note_once(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn cache(&mut self) -> io::Result<()> {
        writeln!(self.out, "\nCache")?;
        let info = Cache::from_env().info();
        cache::write_info(&info, "  ", self.out)?;
        // The cache makes its folder on first use, so what counts is the nearest one that exists.
        let existing = info
            .dir
            .iter()
            .flat_map(|dir| dir.ancestors())
            .find(|dir| dir.exists());
        if let Some(dir) = existing
            && let Err(error) = tempfile::tempfile_in(dir)
        {
            self.notes.push(format!(
                "cannot write to {} ({}), so new kernels are compiled on every run: set \
                 CUDA_INLINE_CACHE_DIR to a folder of your own",
                dir.display(),
                error.kind()
            ));
        }
        self.notes.extend(info.problem);
        Ok(())
    }

    fn environment(&mut self) -> io::Result<()> {
        let all =
            env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
        let prefixes = ["CUDA_INLINE_", "CUDA_VISIBLE_DEVICES=", bindings::VARIABLE];
        let mut set: Vec<_> = all
            .filter(|it| prefixes.iter().any(|prefix| it.starts_with(prefix)))
            .collect();
        set.sort();
        if !set.is_empty() {
            writeln!(self.out, "\nEnvironment\n  {}", set.join("\n  "))?;
        }
        Ok(())
    }

    /// Whether all is well.
    fn conclude(self) -> io::Result<bool> {
        writeln!(self.out)?;
        for note in &self.notes {
            writeln!(self.out, "note: {note}")?;
        }
        for problem in &self.problems {
            writeln!(self.out, "problem: {problem}")?;
        }
        if self.problems.is_empty() {
            writeln!(self.out, "no problems found")?;
        }
        Ok(self.problems.is_empty())
    }

    fn row(&mut self, name: &str, value: &str) -> io::Result<()> {
        writeln!(self.out, "  {name:<10}{value}")
    }

    fn path_row(&mut self, name: &str, path: Option<&Path>) -> io::Result<()> {
        self.row(name, &path.map_or("none".into(), Path::to_string_lossy))
    }
}
