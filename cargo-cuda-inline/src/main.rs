//! `cargo cuda-inline`: installs NVRTC, diagnoses a machine, and shows what kernels compile to.
//!
//! Results go to stdout, and progress and errors to stderr, so that scripts can read the former.

mod bindings;
mod cache;
mod doctor;
mod driver;
mod inspect;
mod setup;

use anyhow::Result;
use clap::Parser;
use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

/// Sets up, inspects and diagnoses cuda-inline
#[derive(Parser)]
#[command(bin_name = "cargo cuda-inline", version)]
enum Command {
    /// Install NVRTC and the CUDA headers from NVIDIA's pip wheels
    Setup(setup::Options),
    /// Report the driver, GPUs, toolkits and cache, and what to do about anything missing
    Doctor(doctor::Options),
    /// List a package's kernels with their signatures, registers, spills and shared memory
    List(inspect::ListOptions),
    /// Show a kernel's PTX, with its source lines
    Ptx(inspect::ShowOptions),
    /// Show a kernel's machine code, with its source lines
    Sass(inspect::ShowOptions),
    /// Inspect or empty the cache of compiled kernels
    #[command(subcommand)]
    Cache(cache::Command),
    #[command(hide = true)]
    Verify,
    #[command(hide = true)]
    CudarcVersion,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name first; `cargo run` and a direct call do not.
    let arguments = env::args_os().enumerate();
    let arguments = arguments.filter(|(index, word)| *index != 1 || word != "cuda-inline");
    let command = Command::parse_from(arguments.map(|(_, word)| word));
    match run(command, &mut io::stdout()) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, out: &mut dyn Write) -> Result<ExitCode> {
    match command {
        Command::Setup(options) => setup::run(&options, out)?,
        Command::Doctor(options) => return doctor::run(&options, out),
        Command::List(options) => inspect::list(&options, out)?,
        Command::Ptx(options) => inspect::show(&options, inspect::Code::Ptx, out)?,
        Command::Sass(options) => inspect::show(&options, inspect::Code::Sass, out)?,
        Command::Cache(command) => cache::run(&command, out)?,
        Command::Verify => writeln!(out, "{}", setup::verify::in_this_process()?)?,
        Command::CudarcVersion => {
            if let Some(unsuitable) = bindings::unsuitable_nvcc() {
                writeln!(out, "{}", unsuitable.remedy)?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A reader such as `head` may stop early, which is no failure of ours.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let kind = error.downcast_ref().map(io::Error::kind);
    kind == Some(io::ErrorKind::BrokenPipe)
}
