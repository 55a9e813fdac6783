//! `cache info` and `cache clean`.

use anyhow::{Context, Result};
use cuda_inline_compiler::{Cache, CacheInfo, Usage};
use indicatif::BinaryBytes;
use std::io::{self, Write};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the folder, its limit, and what it holds for each architecture
    Info,
    /// Remove every entry, and no file that is not the cache's own
    Clean,
}

pub fn run(command: &Command, out: &mut dyn Write) -> Result<()> {
    let cache = Cache::from_env();
    match command {
        Command::Info => write_info(&cache.info(), "", out)?,
        Command::Clean => {
            let removed = cache.clean().context("cannot clean the cache")?;
            writeln!(out, "removed {}", describe(removed))?;
        }
    }
    Ok(())
}

pub fn write_info(info: &CacheInfo, indent: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut row = |name: &str, value: &str| writeln!(out, "{indent}{name:<10}{value}");
    let Some(dir) = &info.dir else {
        let reason = match info.max_size {
            0 => "CUDA_INLINE_CACHE_MAX_SIZE is 0",
            _ => "there is no home folder; set CUDA_INLINE_CACHE_DIR",
        };
        return row("off", reason);
    };
    row("folder", &dir.display().to_string())?;
    if let Some(problem) = &info.problem {
        row("not used", problem)?;
    }
    row("limit", &BinaryBytes(info.max_size).to_string())?;
    row("total", &describe(info.total))?;
    for (arch, usage) in &info.architectures {
        row(arch, &describe(*usage))?;
    }
    Ok(())
}

fn describe(usage: Usage) -> String {
    let noun = if usage.entries == 1 {
        "entry"
    } else {
        "entries"
    };
    format!("{} {noun}, {}", usage.entries, BinaryBytes(usage.bytes))
}
