//! `list`, `ptx` and `sass`: compile a package's kernels as its program would, with no GPU.

mod export;
mod list;
mod listing;
mod ptx;
mod sass;
mod select;

pub use list::list;
pub use sass::disassembler_of;

use crate::driver::Driver;
use crate::setup::common_arch;
use anyhow::{Context, Result, bail};
use cuda_inline_compiler::block::Symbols;
use cuda_inline_compiler::{Arch, Cache, Request};
use cuda_inline_model::block::Block;
use listing::Listing;
use std::io::Write;
use std::sync::LazyLock;

#[derive(clap::Args)]
pub struct ListOptions {
    /// The GPU to compile for, such as sm_90 [default: this machine's first, or else sm_80]
    #[arg(long)]
    arch: Option<Arch>,
    #[command(flatten)]
    cargo: export::CargoOptions,
}

#[derive(clap::Args)]
pub struct ShowOptions {
    /// A kernel, or an instance of a template in C++ spelling: saxpy, 'ns::reduce<float, 256>'
    kernel: String,
    /// Print the code as the tools wrote it, without source lines
    #[arg(long)]
    raw: bool,
    #[command(flatten)]
    package: ListOptions,
}

#[derive(Clone, Copy)]
pub enum Code {
    Ptx,
    Sass,
}

/// Prints the code of every kernel that has the name asked for.
pub fn show(options: &ShowOptions, code: Code, out: &mut dyn Write) -> Result<()> {
    let blocks = export::blocks(&options.package.cargo)?;
    for (block, plan) in select::plans(&blocks, &options.kernel)? {
        let entry = &plan.entries[0];
        let kernel = &block.kernels[entry.kernel];
        let name = kernel.display(&entry.instance);
        let failure = || format!("cannot compile `{name}` in {}", block.label);
        let arch = arch_for(block, options.package.arch).with_context(failure)?;
        let request = Request::of(block, &plan, arch);
        let (artifact, _) = Cache::from_env()
            .fetch(&request, None)
            .with_context(failure)?;
        if Symbols::of(block, &plan, &artifact).entries[0].is_none() {
            let guard = kernel.needs.guard.as_deref().unwrap_or_default();
            bail!(
                "`{name}` is compiled out for {arch}, as it needs `{guard}`: pass another --arch"
            );
        }

        let text = match code {
            Code::Ptx => artifact.ptx.clone(),
            Code::Sass => sass::disassemble(&artifact.cubin, arch)?,
        };
        let signature = kernel.signature(&entry.instance);
        writeln!(out, "// {name}({signature}) in {}, for {arch}", block.label)?;
        match code {
            _ if options.raw => out.write_all(text.as_bytes())?,
            Code::Ptx => ptx::annotate(&text, &mut Listing::new(block, out))?,
            Code::Sass => sass::annotate(&text, &artifact.ptx, &mut Listing::new(block, out))?,
        }
    }
    Ok(())
}

/// The target for `block`. As in a launch, `sm_90` gives `sm_90a` to a block that is for that.
fn arch_for(block: &Block, asked: Option<Arch>) -> Result<Arch> {
    static FIRST_GPU: LazyLock<Option<Arch>> =
        LazyLock::new(|| Some(Driver::query().ok()?.gpus.first()?.arch));
    let Some(asked) = asked else {
        let device = FIRST_GPU.unwrap_or_else(common_arch);
        return Ok(block.arch_for(device).unwrap_or_else(|| block.archs[0]));
    };
    let Some(chosen) = block.arch_for(asked) else {
        let archs: Vec<_> = block.archs.iter().map(Arch::to_string).collect();
        bail!("its block is for {}, not {asked}", archs.join(", "));
    };
    Ok(if asked.is_portable() { chosen } else { asked })
}
