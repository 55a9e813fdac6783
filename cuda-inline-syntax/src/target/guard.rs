//! A set of targets as an `#if` condition.

use cuda_inline_model::chips::{CHIPS, has_feature_macro};
use cuda_inline_model::toolkits::RELEASES;

use super::{ARCHITECTURES, Targets};
use crate::Guard;

impl Targets {
    /// An `#if` condition that holds on just these targets; `None` if that is all of them.
    pub fn guard(self) -> Option<Guard> {
        let others = Targets::all().without(self);
        if others == Targets::default() {
            return None;
        }
        let (example, _) = ARCHITECTURES[self.preferred()?.architecture];
        // Toolkits that never disagree about an architecture share one alternative.
        let mut alternatives = Vec::new();
        let mut end = 0;
        while end < RELEASES.len() {
            let start = end;
            let [mut yes, mut no] = [0; 2];
            while end < RELEASES.len() && self.0[end] & no == 0 && others.0[end] & yes == 0 {
                (yes, no, end) = (yes | self.0[end], no | others.0[end], end + 1);
            }
            let from = (start > 0).then(|| RELEASES[start].cuda);
            let toolkits = bounds("CUDA_VERSION", from, RELEASES.get(end).map(|it| it.cuda));
            let tests = architecture_tests(yes, no).into_iter();
            alternatives.extend(tests.map(|tests| [tests, toolkits.clone()].concat()));
        }
        let bracket = |tests: &Vec<String>| match tests.len() > 1 && alternatives.len() > 1 {
            true => format!("({})", tests.join(" && ")),
            false => tests.join(" && "),
        };
        let condition = Vec::from_iter(alternatives.iter().map(bracket)).join(" || ");
        Some(Guard {
            condition,
            example_arch: example.to_string(),
        })
    }
}

fn bounds(name: &str, from: Option<u32>, below: Option<u32>) -> Vec<String> {
    let from = from.map(|from| format!("{name} >= {from}"));
    from.into_iter()
        .chain(below.map(|below| format!("{name} < {below}")))
        .collect()
}

/// Alternatives, each a list of tests, that hold on the architectures in `yes` and none in `no`.
fn architecture_tests(yes: u64, no: u64) -> Vec<Vec<String>> {
    let verdict = |number: u32, suffix: &str| {
        let arch = format!("sm_{number}{suffix}").parse().ok()?;
        let bit = 1 << ARCHITECTURES.iter().position(|known| known.0 == arch)?;
        ((yes | no) & bit != 0).then_some(yes & bit != 0)
    };
    let mut numbers: Vec<u32> = CHIPS.iter().map(|chip| chip.number).collect();
    numbers.sort_unstable();
    numbers.retain(|&number| verdict(number, "").is_some());

    let mut alternatives = Vec::new();
    let mut run_start = None;
    for (index, &number) in numbers.iter().enumerate() {
        let [plain, specific, family] = ["", "a", "f"].map(|suffix| verdict(number, suffix));
        if ![plain, specific, family].contains(&Some(false)) {
            run_start.get_or_insert((index > 0).then_some(number * 10));
            continue;
        }
        if let Some(from) = run_start.take() {
            alternatives.push(bounds("__CUDA_ARCH__", from, Some(number * 10)));
        }
        let is_specific = match has_feature_macro(number) {
            true => format!("defined(__CUDA_ARCH_FEAT_SM{number}_ALL)"),
            false => format!("(__CUDA_ARCH_SPECIFIC__ == {})", number * 10),
        };
        let is_family = "defined(__CUDA_ARCH_FAMILY_SPECIFIC__)";
        let is_chip = format!("__CUDA_ARCH__ == {}", number * 10);
        let exactly = |test| vec![is_chip.clone(), format!("!{is_specific}"), test];
        alternatives.extend((plain == Some(true)).then(|| exactly(format!("!{is_family}"))));
        alternatives.extend((family == Some(true)).then(|| exactly(is_family.into())));
        alternatives.extend((specific == Some(true)).then(|| vec![is_specific]));
    }
    alternatives.extend(run_start.map(|from| bounds("__CUDA_ARCH__", from, None)));
    alternatives
}
