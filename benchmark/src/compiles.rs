//! The race from an empty cache to the result of many kernels, with a new process for every sample.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::Options;
use crate::child::Child;
use crate::figures::result_in;
use crate::run::{Run, has_python};
use crate::workload::{FEW, VARIANTS, Workload};

const ROUNDS: usize = 5;

/// A section, a workload, a contestant, and in how many rounds it runs. The slow ones are steady.
#[rustfmt::skip]
const RACES: &[(&str, Workload, &str, usize)] = {
    use Workload::*;
    &[
        ("preload",     Instances,            "at once",    3),
        ("preload",     Instances,            "one by one", 1),
        ("preload",     Variants,             "at once",    5),
        ("preload",     Variants,             "one by one", 3),
        ("preload",     Variants,             "floor",      1),
        ("preload",     Variants,             "CuPy",       1),
        ("headers",     Alone,                "one by one", 5),
        ("headers",     BesideHeaders,        "one by one", 5),
        ("headers",     BesideHeaders,        "floor",      1),
        ("headers",     BesideHeaders,        "CuPy",       1),
        ("headers",     FewCubVariants,       "one by one", 3),
        ("headers",     FewCubVariants,       "floor",      1),
        ("headers",     FewCubVariants,       "CuPy",       1),
        ("headers",     CubVariants,          "at once",    3),
        ("headers",     CubVariants,          "one by one", 1),
        ("application", Application,          "at once",    3),
        ("application", Application,          "one by one", 1),
        ("application", Application,          "cudarc",     1),
        ("application", Application,          "CuPy",       1),
        ("application", ApplicationInOneFile, "cudarc",     1),
        ("application", ApplicationInOneFile, "CuPy",       1),
    ]
};

pub fn race(run: &mut Run, options: &Options) {
    let mut results = BTreeMap::new();
    for round in 0..ROUNDS {
        for &(section, workload, contestant, rounds) in RACES {
            let label = format!("{}, {contestant}", workload.name());
            let is_python = contestant == "CuPy";
            if round >= rounds || !options.wants(section) || (is_python && !options.python) {
                continue;
            } else if is_python && !has_python() {
                run.figures.mark_absent(&label);
                continue;
            }
            eprintln!("measuring {label}");
            let home = run.home(&format!("{label} {round}"));
            let child = match is_python {
                true => run.python_compiles(workload, &home),
                false => run.rust(&format!("{}/{contestant}", workload.name()), &home),
            };
            let agreed = |output| check(&mut results, workload, output);
            match child.and_then(Child::finish).and_then(agreed) {
                Ok(output) => run.figures.read(&label, &output),
                Err(error) => run.figures.fail(&label, format!("{error:#}")),
            }
        }
    }
    for peer in ["floor", "CuPy"] {
        let [few, all] = [Workload::FewCubVariants, Workload::CubVariants].map(Workload::name);
        let factor = VARIANTS as f64 / FEW as f64;
        run.figures
            .scale(&format!("{few}, {peer}"), factor, &format!("{all}, {peer}"));
    }
}

/// `output`, unless its result is not that of the first contestant with such a workload.
fn check(results: &mut BTreeMap<&str, f64>, workload: Workload, output: String) -> Result<String> {
    if let Some(result) = result_in(&output) {
        let first = *results.entry(workload.twin().name()).or_insert(result);
        let agrees = result > 0.0 && (result - first).abs() <= 1e-4 * first;
        ensure!(agrees, "its result is {result}, and another's was {first}");
    }
    Ok(output)
}
