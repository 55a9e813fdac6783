//! Checking and embedding the variants that a block lists, and saying what is left unchecked.

use std::collections::HashSet;

use cuda_inline_compiler::{Arch, Error};
use cuda_inline_model::block::{Block, Define, Plan};

use super::relay::Relay;
use super::{Compiler, side_by_side};
use crate::alternatives::Variant;
use crate::report::Report;

impl Compiler<'_> {
    /// Reports the macros that `define` would refuse. This needs no NVRTC.
    pub(super) fn refuse_unsettable(&self, block: &Block, report: &mut Report) {
        let mut seen = HashSet::new();
        for Variant { defines, span } in &self.settings.variants {
            let names = defines
                .iter()
                .map(|it| &it.name)
                .filter(|it| seen.insert(*it));
            for message in names.filter_map(|name| unsettable(block, name)) {
                report.error(*span, message);
            }
        }
    }

    /// For a block that has passed its check as it stands.
    pub(super) fn check_variants(&self, block: &Block, report: &mut Report) {
        let archs = self.archs();
        let plan = |it: &Variant| Plan {
            is_check: true,
            ..block.plan_embedded(&it.defines)
        };
        let plans = Vec::from_iter(self.settings.variants.iter().map(plan));
        let all = || {
            plans
                .iter()
                .flat_map(|plan| archs.iter().map(move |it| (plan, it.0)))
        };
        side_by_side::compile_ahead(&Vec::from_iter(
            all().map(|it| self.request(block, it.0, it.1)),
        ));
        let mut said = HashSet::new();
        for (plan, arch) in all() {
            let mut diagnostics = match self.diagnose(block, plan, arch) {
                Ok((diagnostics, _)) => diagnostics,
                // The block's own check has said so, or passed this architecture over.
                Err(Error::NoToolkit(_) | Error::Unsupported(_)) => continue,
                Err(error) => return report.error(self.settings.variants[0].span, error),
            };
            diagnostics.retain(|it| it.is_error());
            let names_arch = archs.len() > 1;
            let relay = Relay {
                compiler: self,
                block,
                plan,
                arch,
                names_arch,
            };
            relay.report(&diagnostics, &mut said, report);
        }
    }

    /// The encoded `Embedded`s of the variants.
    pub(super) fn embed_variants(
        &self,
        block: &Block,
        archs: &[Arch],
        report: &mut Report,
    ) -> Vec<Vec<u8>> {
        let variants = self.settings.variants.iter();
        let all = Vec::from_iter(variants.flat_map(|it| archs.iter().map(move |&arch| (it, arch))));
        let wanted = Vec::from_iter(all.iter().map(|(it, arch)| (&it.defines[..], *arch)));
        let results = side_by_side::embed_variants(block, &wanted)
            .into_iter()
            .zip(&all);
        let embedded = results.map(|(result, (variant, arch))| {
            let label = Define::label(&variant.defines);
            let refuse = |why| format!("cannot embed the variant {label} for {arch}: {why}");
            result.map_err(|why| report.error(variant.span, refuse(why)))
        });
        embedded.collect::<Result<_, ()>>().unwrap_or_default()
    }

    /// A template that is never instantiated passes whatever its body says. Those that merely came
    /// with an included file are mentioned only if the block has nothing else to check.
    pub(super) fn warn_of_unlisted(&self, block: &Block, report: &mut Report) {
        let all = block.kernels.iter().zip(&self.origins.kernels);
        // An instance with a function of its own is another kernel, from the same place.
        let listed = all.clone().filter(|it| !it.0.listed.is_empty());
        let checked = std::collections::BTreeSet::from_iter(listed.map(|it| it.1));
        let unlisted = all.filter(|(it, place)| it.template_arity > 0 && !checked.contains(place));
        let (own, included): (Vec<_>, Vec<_>) = unlisted.partition(|it| it.1.file == 0);
        let checks_nothing = own.is_empty() && block.kernels.iter().all(|it| it.listed.is_empty());
        let shown = own
            .iter()
            .chain(included.first().filter(|_| checks_nothing));
        for (kernel, position) in shown.filter(|_| !self.settings.leaves_templates_unchecked) {
            let name = &kernel.name;
            let message = format!(
                "`{name}` is generic and lists no instance, so its body is not checked until it is \
                 launched; list one with the setting `instance(\"{name}<…>\")`, or silence this with an \
                 empty `instance()`"
            );
            report.notice(self.source.locate_position(**position).span, message);
        }
    }
}

fn unsettable(block: &Block, name: &String) -> Option<String> {
    let mut overridden = block.macros.fixed.iter().chain(&block.macros.frozen);
    let mut parameters = block
        .kernels
        .iter()
        .flat_map(|it| &it.value_parameters)
        .flatten();
    Some(match overridden.find(|it| it.name == *name) {
        Some(it) => format!(
            "`define` cannot set `{name}`, which is settled at {}",
            block.place(it.position)
        ),
        None if block.macros.tunable.contains(name) => return None,
        None if parameters.any(|it| it == name) => {
            format!(
                "`{name}` is a template's parameter; list its values in `instance`, as in `\"k<{{16, 32}}>\"`"
            )
        }
        None => format!(
            "`{name}` is no macro with a default; give it one with `nvrtc(\"-D{name}=…\")` or under `#ifndef {name}`"
        ),
    })
}
