//! nvcc as the judge: its PTX for a whole `.cu` file and ours must give the same values on the
//! emulator, unless we refuse the file and say why.
//!
//! To add a case, add a file under `cases/`; [`case`] says what goes in it. These variables choose
//! other inputs:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `JUDGE_CASES` | A file, or a folder of them, in place of `cases/` |
//! | `JUDGE_SEEDS` | The programs to generate, such as `1000..1200` |
//! | `JUDGE_TOOLKITS` | Toolkits to compile with in turn, separated as in `PATH` |
//! | `NVCC` | The nvcc to ask, in place of the one that `scripts/ensure-nvcc` installs |

mod case;
mod generate;
mod macros;
mod nvcc;
mod ours;
#[path = "../../cuda-inline-syntax/tests/read/random.rs"]
mod random;
mod verdict;

use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use case::{Case, Outcome};
use ours::{Program, Setting};
use verdict::Verdict;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
#[ignore = "needs nvcc, which takes minutes; .ci/run runs it"]
fn every_file_gives_nvccs_values_or_its_refusal() {
    let default = || Path::new(ROOT).join("tests/nvcc/cases");
    let place = env::var_os("JUDGE_CASES").map_or_else(default, PathBuf::from);
    judge(&Case::find(&place));
}

#[test]
#[ignore = "needs nvcc, which takes minutes; .ci/run runs it"]
fn declarations_that_compete_for_a_name_give_nvccs_values() {
    let seeds = env::var("JUDGE_SEEDS").unwrap_or_else(|_| "0..30".into());
    let (first, end) = seeds.split_once("..").expect("JUDGE_SEEDS is FIRST..END");
    let write = |seed: u64| {
        let path = scratch().join(format!("seed-{seed}.cu"));
        fs::write(&path, generate::program(seed)).unwrap();
        Case::read(&path)
    };
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    judge(&seeds.map(write).collect::<Vec<_>>());
}

fn judge(cases: &[Case]) {
    assert!(!cases.is_empty(), "there is no .cu file to judge");
    let toolkits = env::var_os("JUDGE_TOOLKITS").map(|it| Vec::from_iter(env::split_paths(&it)));
    let (references, program) = thread::scope(|scope| {
        let references = scope.spawn(|| cases.iter().map(nvcc::run).collect::<Vec<_>>());
        let program = Program::build(cases, toolkits.is_some());
        (references.join().unwrap(), program)
    });
    let with = |toolkit| count_wrong(cases, &references, program.run(toolkit));
    let wrong = match &toolkits {
        None => with(None),
        Some(toolkits) => toolkits.iter().map(|it| with(Some(it))).sum(),
    };
    assert_eq!(wrong, 0);
}

fn count_wrong(
    cases: &[Case],
    references: &[Outcome],
    (setting, ours): (Setting, Vec<Vec<Outcome>>),
) -> usize {
    let [mut refused, mut too_old, mut miscompiled, mut wrong] = [0; 4];
    for ((case, reference), outcomes) in cases.iter().zip(references).zip(ours) {
        match Verdict::of(case, setting, reference, &outcomes) {
            Verdict::Same => {}
            Verdict::Refused => refused += 1,
            Verdict::TooOld => too_old += 1,
            Verdict::Miscompiled => miscompiled += 1,
            Verdict::Wrong(why) => {
                wrong += 1;
                println!("---- {}\n{why}\n", case.path.display());
            }
        }
    }
    let same = cases.len() - refused - too_old - miscompiled - wrong;
    println!(
        "NVRTC {}: {same} gave nvcc's values, {refused} were refused as expected, {too_old} asked \
         for a later release, {miscompiled} met a known fault of NVRTC's, {wrong} failed",
        setting.nvrtc
    );
    wrong
}

fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("nvcc");
    fs::create_dir_all(&folder).unwrap();
    folder
}
