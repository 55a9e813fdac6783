//! Running NVRTC at build: to check a block, and to embed it.

mod gap;
mod hint;
mod relay;
mod side_by_side;
mod variants;

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use cuda_inline_compiler::{Arch, Diagnostic, Error, Goal, Request};
use cuda_inline_model::block::{Block, Plan};
use proc_macro2::Span;
use relay::Relay;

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
    /// Reports what NVRTC finds wrong with `plan`.
    pub fn check(&self, block: &mut Block, mut plan: Plan, report: &mut Report) {
        let mode = environment::check().unwrap_or_else(|message| {
            report.error(Span::call_site(), message);
            Check::Off
        });
        if !report.has_errors() && !self.source.text.is_guessed {
            self.refuse_unsettable(block, report);
        }
        if mode == Check::Off || !may_compile(report) || self.source.text.is_guessed {
            return;
        }
        plan.is_check = true;
        let requests = self
            .archs()
            .into_iter()
            .map(|it| self.request(block, &plan, it.0));
        side_by_side::compile_ahead(&Vec::from_iter(requests));
        let mut said = HashSet::new();
        for (arch, named) in self.archs() {
            let is_example = named.is_none() && arch != default_arch();
            let diagnostics = match self.diagnose_sparing(block, &mut plan, arch, report) {
                Ok(diagnostics) => diagnostics,
                Err(Error::Unsupported(_)) if is_example => continue,
                Err(Error::NoToolkit(why) | Error::Unsupported(why)) => {
                    return unchecked(mode, &why, named, report);
                }
                Err(error) => {
                    return report.error(self.settings.flag_in(&error.to_string()), error);
                }
            };
            let names_arch = is_example || self.settings.archs.len() > 1;
            let relay = Relay {
                compiler: self,
                block,
                plan: &plan,
                arch,
                names_arch,
            };
            relay.report(&diagnostics, &mut said, report);
            if report.has_errors() {
                return;
            }
        }
        self.check_variants(block, report);
        self.warn_of_unlisted(block, report);
    }

    fn diagnose_sparing(
        &self,
        block: &mut Block,
        plan: &mut Plan,
        arch: Arch,
        report: &mut Report,
    ) -> Result<Vec<Diagnostic>, Error> {
        let (diagnostics, goal) = self.diagnose(block, plan, arch)?;
        if !self.spare_neighbours(block, (arch, goal), &diagnostics, report) {
            return Ok(diagnostics);
        }
        plan.entries
            .retain(|it| !block.kernels[it.kernel].listed.is_empty());
        Ok(self.diagnose(block, plan, arch)?.0)
    }

    /// Also gives how far it compiled.
    fn diagnose(
        &self,
        block: &Block,
        plan: &Plan,
        arch: Arch,
    ) -> Result<(Vec<Diagnostic>, Goal), Error> {
        let request = self.request(block, plan, arch);
        match environment::cache().fetch(&request, None) {
            Ok((artifact, _)) => Ok((artifact.warnings(), request.goal)),
            Err(Error::Failed { diagnostics, .. }) => Ok((diagnostics, request.goal)),
            Err(error) => Err(error),
        }
    }

    fn request(&self, block: &Block, plan: &Plan, arch: Arch) -> Request {
        let bytes: usize = block.files.iter().map(|file| file.text.len()).sum();
        let is_small =
            self.source.unit.kernels.len() <= MOST_KERNELS_COMPILED && bytes <= MOST_BYTES_COMPILED;
        let mut request = Request::of(block, plan, arch);
        if !is_small && !request.device_runtime && request.libraries.is_empty() {
            request.goal = Goal::Syntax;
        }
        request
    }

    /// The encoded `Embedded`s that the settings and the environment ask for.
    pub fn embed(&self, block: &mut Block, report: &mut Report) -> Vec<Vec<u8>> {
        let plan = block.plan_whole();
        let is_empty = plan.entries.is_empty() && plan.variables.is_empty();
        let (archs, spans): (Vec<_>, Vec<_>) =
            self.archs_to_embed(block, report).into_iter().unzip();
        let mut embedded = Vec::new();
        if is_empty || archs.is_empty() || !may_compile(report) {
            return embedded;
        }
        let results = side_by_side::embed(block, &archs);
        for ((arch, span), result) in archs.iter().copied().zip(spans).zip(results) {
            match result {
                Ok(bytes) => embedded.push(bytes),
                // Every embedded module must hold the same kernels, so they are all made again.
                Err(Error::Failed { diagnostics, .. })
                    if self.spare_neighbours(block, (arch, Goal::Cubin), &diagnostics, report) =>
                {
                    return self.embed(block, report);
                }
                Err(why) => {
                    report.error(span, format!("cannot embed the kernels for {arch}: {why}"));
                    return embedded;
                }
            }
        }
        embedded.extend(self.embed_variants(block, &archs, report));
        embedded
    }

    fn archs_to_embed(&self, block: &Block, report: &mut Report) -> BTreeMap<Arch, Span> {
        let everywhere = environment::embed().unwrap_or_else(|message| {
            report.error(Span::call_site(), message);
            Vec::new()
        });
        // The deployer's list is for every block, so one that is not meant for a GPU passes it over.
        let everywhere = everywhere.into_iter().filter_map(|arch| block.target(arch));
        let mut archs: BTreeMap<_, _> = everywhere.map(|it| (it, Span::call_site())).collect();
        for &(arch, span) in &self.settings.embed {
            match block.target(arch) {
                Some(arch) => archs.extend([(arch, span)]),
                None => report.error(
                    span,
                    format!("the block's `#![arch]` does not run on {arch}"),
                ),
            }
        }
        archs
    }

    /// Each architecture to check, with its span if the user named it.
    fn archs(&self) -> Vec<(Arch, Option<Span>)> {
        let named = &self.settings.archs;
        if !named.is_empty() {
            return named.iter().map(|it| (it.0, Some(it.1))).collect();
        }
        let others = self.origins.example_archs.iter().flat_map(|it| it.parse());
        let others = others.filter(|&arch| arch != default_arch());
        let all = [default_arch()].into_iter().chain(others);
        all.map(|arch| (arch, None)).collect()
    }
}

fn may_compile(report: &Report) -> bool {
    !report.has_errors() && !environment::is_docs_rs() && !environment::is_rust_analyzer()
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
