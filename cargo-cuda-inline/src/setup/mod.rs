//! `setup`: installs NVIDIA's wheels where toolkit discovery finds them.

mod pip;
mod staging;
pub mod verify;

use crate::driver::Driver;
use anyhow::{Context, Result, ensure};
use cuda_inline_compiler::{Arch, Toolkit, Version, setup_dir};
use cuda_inline_model::chips;
use cuda_inline_model::toolkits::NEWEST;
use pip::Pip;
use staging::Staging;
use std::fs;
use std::io::Write;
use std::path::{self, Path, PathBuf};

/// The last release for CUDA 12 drivers, and for GPUs before Turing.
const LAST_OF_12: Version = Version::new(12, 9);

#[derive(clap::Args)]
pub struct Options {
    /// The CUDA version [default: the newest that suits this machine's driver and GPUs]
    #[arg(long, value_name = "MAJOR.MINOR", value_parser = parse_version)]
    cuda: Option<Version>,
    /// Install nothing if a suitable toolkit is found, and print that one's folder
    #[arg(long)]
    if_missing: bool,
    /// Install into this new or empty folder, for use as CUDA_INLINE_TOOLKIT
    #[arg(long)]
    dir: Option<PathBuf>,
}

pub fn run(options: &Options, out: &mut dyn Write) -> Result<()> {
    let driver = Driver::query().ok();
    let found = match options.if_missing {
        true => find_suitable(options.cuda, driver.as_ref())?,
        false => None,
    };
    let dir = match found {
        Some(dir) => dir,
        None => install(options, driver.as_ref())?,
    };
    Ok(writeln!(out, "{}", dir.display())?)
}

/// What a toolkit must compile for here: each kind of GPU with its driver, or else a common GPU.
pub fn targets(driver: Option<&Driver>) -> Vec<(Arch, Option<Version>)> {
    let version = driver.map(|driver| driver.version);
    let gpus = driver.iter().flat_map(|driver| &driver.gpus);
    let mut targets: Vec<_> = gpus.map(|gpu| (gpu.arch, version)).collect();
    if targets.is_empty() {
        targets.push((common_arch(), None));
    }
    targets.sort();
    targets.dedup();
    targets
}

/// Every supported NVRTC compiles for this, and it has bf16 and asynchronous copies.
pub fn common_arch() -> Arch {
    Arch::of_device(8, 0)
}

fn find_suitable(wanted: Option<Version>, driver: Option<&Driver>) -> Result<Option<PathBuf>> {
    let is_complete = |toolkit: &Toolkit| toolkit.missing_headers().is_empty();
    let found = if let Some(wanted) = wanted {
        let mut all = Toolkit::all().into_iter();
        all.find(|toolkit| toolkit.version() == wanted && is_complete(toolkit))
    } else {
        let (arch, driver) = targets(driver)[0];
        let chosen = Toolkit::choose(arch, driver);
        // Nothing that we install would be used in place of a pinned toolkit.
        match Toolkit::is_pinned() {
            true => Some(chosen?),
            false => chosen.ok().filter(|toolkit| is_complete(toolkit)),
        }
    };
    Ok(found.map(|toolkit| toolkit.root().to_owned()))
}

fn install(options: &Options, driver: Option<&Driver>) -> Result<PathBuf> {
    let version = options.cuda.unwrap_or_else(|| default_version(driver));
    let dir = match &options.dir {
        // A canonical path there begins with `\\?\`, which neither pip nor NVRTC can use.
        Some(dir) if cfg!(windows) => path::absolute(dir)?,
        Some(dir) => dir.canonicalize().or_else(|_| path::absolute(dir))?,
        None => setup_dir()
            .context("there is no home folder to install into: pass --dir")?
            .join(version.to_string()),
    };
    let works = || verify::in_folder(&dir, version).is_ok();
    // Looking first needs no right to write; looking again sees a run that we waited for.
    let staging = match works() {
        true => None,
        false => Some(Staging::beside(&dir)?).filter(|_| !works()),
    };
    if let Some(staging) = staging {
        // A broken install in our own folder is replaced, but never a user's files.
        ensure!(
            options.dir.is_none() || is_vacant(&dir),
            "{} is not empty, and holds no working CUDA {version}: choose another --dir",
            dir.display()
        );
        let pip = Pip::find()?;
        eprintln!("installing CUDA {version} from NVIDIA's wheels, under NVIDIA's licence");
        pip.install(version, &staging.content(), staging.scratch())?;
        verify::in_folder(&staging.content(), version)
            .context("the wheels do not work here, so nothing was installed")?;
        staging.commit()?;
        eprintln!("installed CUDA {version}, and compiled a test kernel with it");
    } else {
        eprintln!("CUDA {version} is already installed");
    }
    advise(&dir, version, driver);
    Ok(dir)
}

/// Says so if kernels would not be compiled by what is now in `dir`.
fn advise(dir: &Path, version: Version, driver: Option<&Driver>) {
    if let Some(driver) = driver.filter(|driver| driver.version.major < version.major) {
        eprintln!(
            "warning: this machine's driver supports only CUDA {}, and cannot run code from CUDA \
             {version}: update it, or run setup without --cuda",
            driver.version
        );
    } else if verify::first_found().is_none_or(|root| root != dir) {
        eprintln!("note: to use it, set CUDA_INLINE_TOOLKIT={}", dir.display());
    }
}

/// A cubin runs on any driver of its major version, so the driver's minor one does not matter.
fn default_version(driver: Option<&Driver>) -> Version {
    let oldest = chips::numbers_in(NEWEST)[0];
    let is_old = |driver: &Driver| {
        driver.version.major < NEWEST.major
            || driver.gpus.iter().any(|gpu| gpu.arch.number() < oldest)
    };
    if driver.is_some_and(is_old) {
        LAST_OF_12
    } else {
        NEWEST
    }
}

fn is_vacant(dir: &Path) -> bool {
    match fs::read_dir(dir) {
        Ok(mut entries) => entries.next().is_none(),
        Err(_) => dir.symlink_metadata().is_err(),
    }
}

fn parse_version(text: &str) -> Result<Version> {
    let version = Version::parse(text).filter(|version| version.to_string() == text);
    let version = version.context("write it like 12.9 or 13.0")?;
    ensure!(
        version >= Version::OLDEST,
        "cuda-inline needs CUDA {} or later",
        Version::OLDEST
    );
    Ok(version)
}
