//! Running NVRTC at build: to check a block, and to embed it.

mod hint;
mod relay;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use cuda_inline_compiler::block::{Block, Embedded, Plan};
use cuda_inline_compiler::{Arch, Error, Goal, Toolkit};
use proc_macro2::Span;
use relay::{Relay, is_error};

use crate::describe::Origins;
use crate::environment::{self, Check};
use crate::report::Report;
use crate::settings::Settings;
use crate::source::Source;

/// Only a full compile finds bad inline PTX, too much shared memory and unresolved symbols, but on
/// a large file it takes a hundred times as long as a syntax check.
const MOST_KERNELS_COMPILED: usize = 8;
const MOST_BYTES_COMPILED: usize = 32 << 10;

pub struct Compiler<'a> {
    pub source: &'a Source,
    pub settings: &'a Settings,
    pub origins: &'a Origins,
}

impl Compiler<'_> {
    fn should_run(&self, report: &Report) -> bool {
        !report.has_errors()
            && !self.source.text.is_guessed
            && !environment::is_docs_rs()
            && !environment::is_rust_analyzer()
    }

    /// Reports what NVRTC finds wrong with `plan`. The block must have no line marks yet.
    pub fn check(&self, block: &Block, plan: &Plan, report: &mut Report) {
        let mode = environment::check().unwrap_or_else(|message| {
            report.error(Span::call_site(), message);
            Check::Off
        });
        if mode == Check::Off || !self.should_run(report) {
            return;
        }
        let bytes: usize = block.files.iter().map(|file| file.text.len()).sum();
        let is_small =
            self.source.unit.kernels.len() <= MOST_KERNELS_COMPILED && bytes <= MOST_BYTES_COMPILED;
        let (cache, mut said) = (environment::cache(), HashSet::new());

        for (arch, named) in self.archs() {
            let mut request = block.request(plan, arch);
            let links = request.device_runtime || !request.libraries.is_empty();
            request.goal = if is_small || links {
                Goal::Cubin
            } else {
                Goal::Syntax
            };
            let diagnostics = match cache.fetch(&request, None) {
                Ok((artifact, _)) => artifact.warnings(),
                Err(Error::Failed { diagnostics, .. }) if diagnostics.iter().any(is_error) => {
                    diagnostics
                }
                Err(Error::Unsupported(_)) if named.is_none() && arch != default_arch() => continue,
                Err(Error::NoToolkit(why) | Error::Unsupported(why)) => {
                    return unchecked(mode, &why, named, report);
                }
                Err(error) => {
                    return report.error(self.settings.flag_in(&error.to_string()), error);
                }
            };
            let on = if self.settings.archs.len() > 1 || (named.is_none() && arch != default_arch())
            {
                format!(" (for {arch})")
            } else {
                String::new()
            };
            Relay {
                compiler: self,
                block,
                plan,
                arch,
                on,
            }
            .report(&diagnostics, &mut said, report);
            if report.has_errors() {
                return;
            }
        }
    }

    /// The encoded [`Embedded`]s that the settings and the environment ask for.
    pub fn embed(&self, block: &Block, report: &mut Report) -> Vec<Vec<u8>> {
        let everywhere = environment::embed().unwrap_or_else(|message| {
            report.error(Span::call_site(), message);
            Vec::new()
        });
        // The deployer's list is for every block, so one that is not meant for a GPU passes it over.
        let everywhere = everywhere
            .into_iter()
            .filter_map(|arch| Some((block.target(arch)?, Span::call_site())));
        let mut archs = Vec::new();
        for &(arch, span) in &self.settings.embed {
            match block.target(arch) {
                Some(arch) => archs.push((arch, span)),
                None => report.error(
                    span,
                    format!("the block's `#![arch]` does not run on {arch}"),
                ),
            }
        }
        archs.extend(everywhere);
        archs.sort_by_key(|(arch, _)| *arch);
        archs.dedup_by_key(|(arch, _)| *arch);

        let plan = block.plan_whole();
        let mut embedded = Vec::new();
        for (arch, span) in archs {
            if report.has_errors()
                || environment::is_docs_rs()
                || environment::is_rust_analyzer()
                || (plan.entries.is_empty() && plan.variables.is_empty())
            {
                break;
            }
            let compile = || {
                let (artifact, _) =
                    environment::cache().fetch(&block.request(&plan, arch), None)?;
                Ok::<_, Error>(Embedded::encode(
                    arch,
                    Toolkit::choose(arch, None)?.version().major,
                    &artifact,
                ))
            };
            match compile() {
                Ok(bytes) => embedded.push(bytes),
                Err(error) => report.error(
                    span,
                    format!("cannot embed the kernels for {arch}: {error}"),
                ),
            }
        }
        embedded
    }

    /// Each architecture to check, with its span if the user named it.
    fn archs(&self) -> Vec<(Arch, Option<Span>)> {
        if !self.settings.archs.is_empty() {
            return self
                .settings
                .archs
                .iter()
                .map(|&(arch, span)| (arch, Some(span)))
                .collect();
        }
        let others = self
            .origins
            .example_archs
            .iter()
            .filter_map(|name| name.parse().ok());
        let others = others.filter(|&arch| arch != default_arch());
        [default_arch()]
            .into_iter()
            .chain(others)
            .map(|arch| (arch, None))
            .collect()
    }
}

/// A block for any GPU is checked for this one: every CUDA 12 knows it, and it has nearly every
/// feature, so that a kernel is not refused for using one.
fn default_arch() -> Arch {
    Arch::of_device(9, 0)
}

fn unchecked(mode: Check, why: &str, named: Option<Span>, report: &mut Report) {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let span = named.unwrap_or_else(Span::call_site);
    if mode == Check::Required {
        report.error(
            span,
            format!("CUDA_INLINE_CHECK is `required`, but the kernels cannot be checked: {why}"),
        );
    } else if !HAS_WARNED.swap(true, Ordering::Relaxed) {
        report.notice(span, format!("kernel bodies are not checked in this build (CUDA_INLINE_CHECK=off silences this): {why}"));
    }
}
