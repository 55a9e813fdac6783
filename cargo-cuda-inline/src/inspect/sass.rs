//! Disassembles a cubin with NVIDIA's `nvdisasm`.

use super::listing::Listing;
use anyhow::{Context, Result, ensure};
use cuda_inline_compiler::{Arch, Toolkit, ptx_file, restore_names};
use std::env::consts::EXE_SUFFIX;
use std::path::PathBuf;
use std::process::Command;
use std::{fs, io};

/// Directives that describe the ELF file rather than the code.
const BOOKKEEPING: &[&str] = &[
    ".align",
    ".elftype",
    ".global",
    ".headerflags",
    ".other",
    ".section",
    ".sectionflags",
    ".sectioninfo",
    ".size",
    ".type",
    ".weak",
];

/// The `nvdisasm` that came with `toolkit`.
pub fn disassembler_of(toolkit: &Toolkit) -> Option<PathBuf> {
    toolkit.program("nvdisasm").or_else(|| {
        // Its wheel may be of a later major than NVRTC's, and so have a prefix of its own.
        let prefixes = fs::read_dir(toolkit.root().join("nvidia")).ok()?.flatten();
        let file = format!("nvdisasm{EXE_SUFFIX}");
        prefixes
            .map(|prefix| prefix.path().join("bin").join(&file))
            .find(|path| path.is_file())
    })
}

pub fn disassemble(cubin: &[u8], arch: Arch) -> Result<String> {
    let toolkits = Toolkit::choose(arch, None)
        .into_iter()
        .chain(Toolkit::all());
    let program = toolkits
        .filter_map(|toolkit| disassembler_of(&toolkit))
        .next();
    let program = program.unwrap_or("nvdisasm".into());

    let dir = tempfile::tempdir().context("cannot make a temporary folder")?;
    let path = dir.path().join("kernel.cubin");
    fs::write(&path, cubin).with_context(|| format!("cannot write {}", path.display()))?;
    let output = Command::new(&program)
        .args(["--print-code", "--print-line-info"])
        .arg(&path)
        .output();
    let output = output.with_context(|| {
        format!(
            "cannot run {}; put it on PATH, or use the toolkit of `cargo cuda-inline setup`",
            program.display()
        )
    })?;
    ensure!(
        output.status.success(),
        "{} cannot read code for {arch}; use a CUDA toolkit whose own nvdisasm knows it: {}",
        program.display(),
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `ptx` is what the code was assembled from.
pub fn annotate(sass: &str, ptx: &str, listing: &mut Listing) -> io::Result<()> {
    let paths = Vec::from_iter(ptx.lines().filter_map(ptx_file).map(|(_, path)| path));
    for line in sass.lines() {
        if let Some((path, number)) = position(line) {
            listing.move_to(&real_path(path, &paths), number);
        } else if let Some(word) = line.split_whitespace().next()
            && !BOOKKEEPING.contains(&word)
            && !word.starts_with("//---")
        {
            listing.write(line)?;
        }
    }
    Ok(())
}

/// The one of `paths` that nvdisasm prints as `printed`.
///
/// The assembler keeps PTX's escapes. But it makes a `/` of the last backslash, whether that is
/// Windows' separator or starts the escape of a non-ASCII letter.
fn real_path(printed: &str, paths: &[String]) -> String {
    let (before, after) = printed.rsplit_once('/').unwrap_or_default();
    let mut readings = ["/", r"\\", r"\"].into_iter().filter_map(|last| {
        let directive = restore_names(&format!(".file 0 \"{before}{last}{after}\"\n"));
        Some(ptx_file(directive.trim_end())?.1)
    });
    let known = readings.find(|it| paths.contains(it));
    known.unwrap_or_else(|| restore_names(printed))
}

/// `//## File "PATH", line NUMBER`
fn position(line: &str) -> Option<(&str, usize)> {
    let (path, rest) = line
        .trim_start()
        .strip_prefix("//## File \"")?
        .split_once("\", line ")?;
    Some((path, rest.split(' ').next()?.parse().ok()?))
}
