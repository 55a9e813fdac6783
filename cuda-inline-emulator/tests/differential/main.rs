//! Runs the same code on the emulator and on a GPU, with the same inputs, and compares the bits.
//!
//! `instructions` has a case for each form of each supported instruction, and `kernels` has CUDA C++
//! for what takes more than one. Every case is a kernel in which each thread turns four inputs into
//! one result. To run the comparison: `cargo test --test differential -- --ignored --nocapture`.

mod case;
mod gpu;
mod instructions;
mod kernels;
mod values;

use std::fmt::Write;
use std::sync::Mutex;

use case::{BLOCK, Case};
use cuda_inline_compiler::{Artifact, Goal, Request};
use cuda_inline_emulator::{Argument, Launch, Module};

const CASES_PER_COMPILE: usize = 100;
const DIFFERENCES_SHOWN: usize = 4;

/// Cases that are compiled together.
struct Batch<'a> {
    cases: &'a [Case],
    source: String,
}

impl Batch<'_> {
    fn compile(&self, sm: u32, goal: Goal) -> Artifact {
        let arch = format!("sm_{sm}").parse().unwrap();
        let request = Request {
            goal,
            ..Request::new("differential", arch, &self.source)
        };
        cuda_inline_compiler::compile(&request).unwrap_or_else(|error| panic!("{error}"))
    }

    fn decode(&self) -> Module {
        Module::parse(&self.compile(self.cases[0].sm, Goal::Ptx).ptx).unwrap()
    }
}

/// Checks all cases on all cores, and fails with everything that `check` had to say.
fn check_all(cases: &[Case], check: impl Fn(&Batch<'_>) -> Vec<String> + Sync) {
    let alike = cases.chunk_by(|a, b| (a.sm, a.headers) == (b.sm, b.headers));
    let batches = Mutex::new(alike.flat_map(|cases| cases.chunks(CASES_PER_COMPILE)));
    let next = || batches.lock().unwrap().next();
    let failures = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(cases) = next() {
                    let kernels = cases
                        .iter()
                        .enumerate()
                        .map(|(index, case)| case.kernel(&entry(index)));
                    let source = cases[0].headers.to_owned() + &kernels.collect::<String>();
                    let found = check(&Batch { cases, source });
                    failures.lock().unwrap().extend(found);
                }
            });
        }
    });
    let mut failures = failures.into_inner().unwrap();
    failures.sort();
    println!(
        "{}\n{} of {} cases pass",
        failures.join("\n"),
        cases.len() - failures.len(),
        cases.len()
    );
    assert!(failures.is_empty());
}

fn entry(index: usize) -> String {
    format!("case{index}")
}

fn all_cases() -> Vec<Case> {
    let mut cases = instructions::cases();
    cases.extend(kernels::cases());
    cases.sort_by_key(|case| (std::cmp::Reverse(case.headers), case.sm));
    cases
}

fn emulate(module: &Module, entry: &str, inputs: &[[u64; 4]]) -> Result<Vec<u64>, String> {
    let input: Vec<u8> = inputs
        .as_flattened()
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect();
    let mut output = vec![0; inputs.len() * 8];
    let launch = Launch::new(entry, [inputs.len() as u32 / BLOCK, 1, 1], [BLOCK, 1, 1]);
    let arguments = &mut [
        Argument::Read {
            name: "in",
            bytes: &input,
        },
        Argument::Write {
            name: "out",
            bytes: &mut output,
        },
    ];
    module
        .run(&launch, arguments, &mut module.variables())
        .map_err(|error| error.to_string())?;
    Ok(output
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u64::from_le_bytes)
        .collect())
}

fn compare(
    case: &Case,
    inputs: &[[u64; 4]],
    on_gpu: &[u64],
    emulated: &[u64],
) -> Result<(), String> {
    let differing: Vec<_> = (0..inputs.len())
        .filter(|&i| !case.result.agrees(on_gpu[i], emulated[i], case.tolerance))
        .collect();
    if differing.is_empty() {
        return Ok(());
    }
    let mut text = format!("{} of {} differ", differing.len(), inputs.len());
    for &i in differing
        .iter()
        .step_by(differing.len().div_ceil(DIFFERENCES_SHOWN))
    {
        let operands = &inputs[i][..case.operands.len()];
        write!(
            text,
            "\n    #{i} {operands:x?}: gpu {:x}, emulator {:x}",
            on_gpu[i], emulated[i]
        )
        .unwrap();
    }
    Err(text)
}

#[test]
fn every_case_decodes_and_runs() {
    check_all(&all_cases(), |batch| {
        let module = batch.decode();
        let failure = |(index, case): (usize, &Case)| {
            let outcome = match module.unsupported(&entry(index)).as_slice() {
                [] => emulate(&module, &entry(index), &case.inputs(2 * BLOCK)),
                unsupported => Err(format!("unsupported: {unsupported:?}")),
            };
            outcome.err().map(|error| format!("{}: {error}", case.name))
        };
        batch.cases.iter().enumerate().filter_map(failure).collect()
    });
}

/// The PTX that the emulator runs is not assembled, so nothing else shows a form to be real.
#[test]
fn every_case_assembles() {
    check_all(&all_cases(), |batch| {
        assert!(
            !batch
                .compile(batch.cases[0].sm, Goal::Cubin)
                .cubin
                .is_empty()
        );
        Vec::new()
    });
}

#[test]
#[ignore = "needs a GPU"]
fn emulator_and_gpu_agree() {
    let gpu = gpu::Gpu::open();
    let (cases, too_new): (Vec<_>, Vec<_>) =
        all_cases().into_iter().partition(|case| case.sm <= gpu.sm);
    assert!(!cases.is_empty(), "the comparison needs sm_80 or later");
    println!(
        "on sm_{}, leaving out {} cases that need a newer GPU",
        gpu.sm,
        too_new.len()
    );
    check_all(&cases, |batch| {
        let module = batch.decode();
        let loaded = gpu.load(&batch.compile(gpu.sm, Goal::Cubin).cubin);
        let failure = |(index, case): (usize, &Case)| {
            let inputs = case.inputs(64 * BLOCK);
            let outcome = emulate(&module, &entry(index), &inputs).and_then(|emulated| {
                let on_gpu = loaded
                    .run(&entry(index), &inputs)
                    .map_err(|error| error.to_string())?;
                compare(case, &inputs, &on_gpu, &emulated)
            });
            outcome.err().map(|error| format!("{}: {error}", case.name))
        };
        batch.cases.iter().enumerate().filter_map(failure).collect()
    });
}
