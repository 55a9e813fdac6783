//! Whether what we made of a case is right.

use cuda_inline_compiler::Version;

use crate::case::{Case, Outcome};
use crate::ours::{FORMS, Setting};

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    /// In the words that the case allows.
    Refused,
    /// In one error that names the release which the case needs.
    TooOld,
    /// By an NVRTC that the case knows to be at fault.
    Miscompiled,
    Wrong(String),
}

impl Verdict {
    /// The worst verdict on any form of the case.
    pub fn of(case: &Case, setting: Setting, reference: &Outcome, ours: &[Outcome]) -> Verdict {
        let right = match right_values(case, reference) {
            Ok(values) => values,
            Err(why) => return Verdict::Wrong(why),
        };
        let verdicts = FORMS.iter().zip(ours);
        let verdicts =
            verdicts.map(|(form, it)| Verdict::of_form(case, setting, form, right.as_deref(), it));
        verdicts.max().unwrap()
    }

    fn of_form(
        case: &Case,
        setting: Setting,
        form: &str,
        right: Option<&[f64]>,
        ours: &Outcome,
    ) -> Verdict {
        let words = case.says("must be refused:");
        let words = words.or(case.says("may be refused:"));
        let unchecked = case
            .says("without the check:")
            .filter(|_| !setting.is_checked);
        let later = |key| {
            case.says(key)
                .and_then(Version::parse)
                .filter(|it| *it > setting.nvrtc)
        };
        let wrong = |what: String| Verdict::Wrong(format!("{form}: {what}"));
        match (ours, right) {
            (Outcome::Values(values), Some(right)) if starts_with(values, right) => Verdict::Same,
            (Outcome::Values(_), _) if later("wrong before CUDA:").is_some() => {
                Verdict::Miscompiled
            }
            (Outcome::Values(values), _) => wrong(format!(
                "WRONG VALUE\n  got      {:?}\n  expected {:?}",
                trimmed(values),
                right.map(trimmed)
            )),
            (Outcome::Refusal(why), _) if words.is_some_and(|it| why.contains(it)) => {
                Verdict::Refused
            }
            (Outcome::Refusal(why) | Outcome::Fault(why), _)
                if unchecked.is_some_and(|it| why.contains(it)) =>
            {
                Verdict::Refused
            }
            (Outcome::Refusal(why), _)
                if later("needs CUDA:").is_some_and(|it| names_release(why, it)) =>
            {
                Verdict::TooOld
            }
            (Outcome::Refusal(why), _) => wrong(format!("refused: {why}")),
            (Outcome::Fault(why), _) => wrong(format!("faulted: {why}")),
        }
    }
}

fn names_release(refusal: &str, release: Version) -> bool {
    refusal.contains(&format!("needs CUDA {release} or later"))
        && refusal.matches("error:").count() <= 1
}

/// `None` where only a refusal is right. It is an error if nvcc contradicts the case.
fn right_values(case: &Case, reference: &Outcome) -> Result<Option<Vec<f64>>, String> {
    let (given, is_ill_formed) = (case.gives(), case.says("nvcc refuses").is_some());
    match reference {
        _ if case.says("must be refused:").is_some() => Ok(None),
        Outcome::Refusal(_) if is_ill_formed => Ok(Some(given).filter(|it| !it.is_empty())),
        Outcome::Values(values) if trimmed(values).is_empty() => {
            Err("nvcc's build writes only zeros, as a kernel that does nothing would".into())
        }
        Outcome::Values(values) if !is_ill_formed && starts_with(values, &given) => {
            Ok(Some(values.clone()))
        }
        Outcome::Values(values) => Err(format!(
            "the case is wrong: nvcc gives {:?}",
            trimmed(values)
        )),
        Outcome::Refusal(log) => Err(format!("the case is wrong: nvcc refuses it\n{log}")),
        Outcome::Fault(why) => Err(format!("nvcc's build faulted: {why}")),
    }
}

fn starts_with(values: &[f64], first: &[f64]) -> bool {
    let is_same = |(a, b): (&f64, &f64)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
    values.len() >= first.len() && values.iter().zip(first).all(is_same)
}

fn trimmed(values: &[f64]) -> &[f64] {
    let last = values.iter().rposition(|it| it.to_bits() != 0);
    &values[..last.map_or(0, |last| last + 1)]
}

#[test]
fn only_the_same_bits_or_the_expected_words_pass() {
    let case = Case {
        path: Default::default(),
        text: "// may be refused: std::tie\n// needs CUDA: 12.6\n// wrong before CUDA: 12.4\n// without the check: tie\n".into(),
    };
    let setting = Setting {
        nvrtc: Version::new(12, 4),
        is_checked: true,
    };
    let of = |ours| Verdict::of(&case, setting, &Outcome::Values(vec![1.0, 0.0]), &[ours]);
    assert_eq!(of(Outcome::Values(vec![1.0, 0.0])), Verdict::Same);
    assert_eq!(of(Outcome::Refusal("no std::tie".into())), Verdict::Refused);
    let too_old = "error: it needs CUDA 12.6 or later";
    assert_eq!(of(Outcome::Refusal(too_old.into())), Verdict::TooOld);
    for ours in [
        Outcome::Refusal(too_old.repeat(2)),
        Outcome::Refusal(too_old.replace("12.6", "12.8")),
        Outcome::Values(vec![1.0, -0.0]),
        Outcome::Refusal("cannot find function `k`".into()),
        Outcome::Fault("no std::tie".into()),
    ] {
        assert!(matches!(of(ours), Verdict::Wrong(_)));
    }
}
