//! The pipeline: preprocess and parse for each target that reads differently, slice, describe.

use crate::describe::describe;
use crate::limits::{
    MAX_EXPANDED_TOKENS, MAX_NESTING, MAX_READINGS, MAX_SCOPE_DEPTH, MAX_SPARE_TOKENS,
};
use crate::model::Model;
use crate::parse::{KnownTypes, Parsed, parse};
use crate::preprocess::{Expansion, Findings, Fork, preprocess};
use crate::reading::Reading;
use crate::slice::slice;
use crate::source::Sources;
use crate::target::Targets;
use crate::token::Span;
use crate::{Input, Unit};

const SHIFTING_CALL: &str = "this must be expanded for NVRTC, as `__COUNTER__` must, but has another \
    result each time that its file is included; pass the value in as a macro, or include the file once";

/// Reads a block. Whatever is wrong with it is in [`Unit::errors`], beside what could be read.
pub fn read(input: &Input) -> Unit {
    let sources = Sources::new(input);
    let mut reader = Reader {
        findings: Findings::new(&sources),
        sources,
        ..Reader::default()
    };
    let readings = reader.read_for_all_targets(input);
    let Reader {
        mut sources,
        findings,
        mut model,
        ..
    } = reader;
    model.symbols = std::mem::take(&mut sources.symbols);
    let slices = slice(&model, &sources, &findings, &readings);
    for &(at, name) in &slices.uncuttable {
        let name = model.symbols.text(name);
        let message = format!(
            "this macro call makes both host and device code, and cannot be cut because `{name}` is \
             defined in terms of itself; rename that macro, or make the host code in another call"
        );
        sources.report(at, message);
    }
    for &at in &slices.shifting_calls {
        sources.report(at, SHIFTING_CALL.into());
    }
    for doubt in &findings.doubts {
        doubt.settle(&mut sources, &slices.files);
    }
    describe(model, sources, findings, &readings, slices, input)
}

#[derive(Default)]
struct Reader {
    sources: Sources,
    findings: Findings,
    model: Model,
    known: KnownTypes,
}

impl Reader {
    /// Reads for the best target not yet accounted for, until none is left. A reading accounts for
    /// every target that would have taken the same branches around declarations and definitions.
    fn read_for_all_targets(&mut self, input: &Input) -> Vec<Reading> {
        let mut readings: Vec<Reading> = Vec::new();
        let mut first_refused = None;
        let mut unread = Targets::all();
        let wanted = Targets::serving(&input.archs);
        let mut cost = 0;
        for _ in 0..MAX_READINGS {
            let is_affordable = cost < 2 * MAX_EXPANDED_TOKENS;
            let spare = || unread.preferred().filter(|_| cost < MAX_SPARE_TOKENS);
            let Some(target) = unread
                .and(wanted)
                .preferred()
                .or_else(spare)
                .filter(|_| is_affordable)
            else {
                break;
            };
            let expansion = preprocess(input, target, &mut self.sources, &mut self.findings);
            cost += if expansion.has_stopped {
                2 * MAX_EXPANDED_TOKENS
            } else {
                expansion.cost
            };
            if let Some(refusal) = &expansion.refusal {
                let forks = &expansion.forks[..refusal.forks];
                unread = unread.without(agreeing(unread, forks.iter()));
                first_refused.get_or_insert(expansion);
            } else {
                let reading = self.parse(expansion, unread);
                unread = unread.without(reading.targets);
                readings.push(reading);
            }
        }
        match (readings.first_mut(), first_refused) {
            (Some(first), _) => first.targets = first.targets.or(unread),
            (None, Some(mut expansion)) => {
                if let Some(refusal) = expansion.refusal.take() {
                    self.sources.report(refusal.at, refusal.message);
                }
                expansion.forks.clear();
                readings.push(self.parse(expansion, Targets::all()));
            }
            (None, None) => {}
        }
        readings
    }

    fn parse(&mut self, expansion: Expansion, unread: Targets) -> Reading {
        let (span, too_deep) = self.model.stream.append(&expansion.tokens);
        if let Some(at) = too_deep {
            let message = format!("brackets nest more than {MAX_NESTING} deep; flatten them");
            self.sources.report(at, message);
        }
        let parsed = self.declarations(span, expansion.pack_pragmas);
        let is_in_body = |fork: &Fork| {
            let at = span.start + fork.at;
            let next = parsed.bodies.partition_point(|body| body.end <= at);
            parsed.bodies.get(next).is_some_and(|body| body.start < at)
        };
        let forks = expansion.forks.iter();
        let targets = agreeing(unread, forks.filter(|it| it.has_effects || !is_in_body(it)));
        let trailers = expansion.trailers.iter();
        Reading {
            targets,
            parsed,
            trailers: trailers.map(|it| self.model.stream.append(it).0).collect(),
            computed_includes: expansion.computed_includes,
        }
    }

    fn declarations(&mut self, span: Span, pragmas: Vec<(usize, String)>) -> Parsed {
        let device_text_end = match self.findings.skipped_includes.is_empty() {
            true => self.sources.files[0].end(),
            false => 0,
        };
        let model = &mut self.model;
        std::mem::swap(&mut model.symbols, &mut self.sources.symbols);
        let parsed = parse(model, &mut self.known, span, pragmas, device_text_end);
        std::mem::swap(&mut model.symbols, &mut self.sources.symbols);
        if let Some(at) = parsed.too_deep {
            let message = format!(
                "namespaces and records nest more than {MAX_SCOPE_DEPTH} deep; flatten them"
            );
            self.sources.report(model.stream.token(at).start, message);
        }
        parsed
    }
}

fn agreeing<'a>(among: Targets, forks: impl Iterator<Item = &'a Fork>) -> Targets {
    forks.fold(among, |targets, fork| targets.and(fork.agreeing))
}
