//! The Markdown tables.

use std::time::Duration;

use crate::figures::{Figures, quantile};
use crate::machine::Machine;
use crate::measure::kernels::ELEMENTS;
use crate::workload::Workload;

#[derive(Clone, Copy)]
enum Target {
    /// Our time over the other's.
    AtMost(f64),
    /// The other's time over ours.
    Faster(f64),
    /// Our bandwidth over a copy's, for a kernel that passes over so many buffers.
    Bandwidth { buffers: f64, share: f64 },
}

/// What is measured, our figure, what it is held against, that figure, and the target.
type Row = (
    &'static str,
    &'static str,
    &'static str,
    &'static str,
    Target,
);

#[rustfmt::skip]
const TARGETS: &[Row] = {
    use Target::*;
    &[
        ("Warm start", "warm, cuda-inline", "a cubin read and loaded by hand", "warm, floor", AtMost(1.5)),
        ("Warm start", "warm, cuda-inline", "CuPy", "warm, CuPy", Faster(50.0)),
        ("Warm start, 10,000 cache entries", "warm, 10,000 entries", "one entry", "warm, cuda-inline", AtMost(1.1)),
        ("Cold start", "cold, cuda-inline", "bare NVRTC", "cold, floor", AtMost(1.1)),
        ("Cold start, embedded", "embedded", "the warm floor", "warm, floor", AtMost(1.2)),
        ("Launch", "launch: cuda-inline", "`cuLaunchKernel`", "launch: floor", AtMost(1.03)),
        ("Launch of a template", "launch: cuda-inline, template", "`cuLaunchKernel`", "launch: floor", AtMost(1.03)),
        ("Launch with event tracking", "launch: tracking, cuda-inline", "cudarc", "launch: tracking, cudarc", AtMost(1.0)),
        ("Launch from 8 threads", "launch: threads, cuda-inline", "cudarc", "launch: threads, cudarc", AtMost(1.0)),
        ("200 kernels as a `Graph`", "graph: replay, cuda-inline", "the loop", "graph: loop, cuda-inline", Faster(3.0)),
        ("Ordered replay over 300 buffers", "replay: ordered", "`cuGraphLaunch`", "replay: floor", AtMost(2.0)),
        ("saxpy", "kernels: saxpy, cuda-inline", "nvcc", "kernels: saxpy, nvcc", AtMost(1.02)),
        ("Reduction", "kernels: reduction, cuda-inline", "nvcc", "kernels: reduction, nvcc", AtMost(1.02)),
        ("Tiled sgemm", "kernels: sgemm, cuda-inline", "nvcc", "kernels: sgemm, nvcc", AtMost(1.02)),
        ("Register-tiled sgemm", "kernels: register_tiled, cuda-inline", "nvcc", "kernels: register_tiled, nvcc", AtMost(1.02)),
        ("Tensor-core product", "kernels: tensor_cores, cuda-inline", "nvcc", "kernels: tensor_cores, nvcc", AtMost(1.02)),
        ("`#[kernel]`, unchecked", "kernels: slices", "raw pointers", "kernels: pointers", AtMost(1.02)),
        ("saxpy's bandwidth", "kernels: saxpy, cuda-inline", "a copy", "kernels: copy", Bandwidth { buffers: 3.0, share: 0.9 }),
        ("Reduction's bandwidth", "kernels: reduction, cuda-inline", "a copy", "kernels: copy", Bandwidth { buffers: 1.0, share: 0.9 }),
        ("30 kernels from an empty cache", "application, at once", "cudarc", "application, cudarc", Faster(10.0)),
        ("30 kernels from an empty cache", "application, at once", "CuPy", "application, CuPy", Faster(10.0)),
        ("A kernel beside unused headers", "beside headers, one by one", "alone", "alone, one by one", AtMost(1.5)),
        ("The second CUB variant", "a few CUB variants, one by one: second", "bare NVRTC", "a few CUB variants, floor: second", Faster(4.0)),
        ("`preload_all`, 32 kernels of one block", "one block, at once", "one by one", "one block, one by one", Faster(6.0)),
        ("`preload_all`, 32 small variants", "variants, at once", "one by one", "variants, one by one", Faster(8.0)),
        ("`preload_all`, 32 CUB variants", "CUB variants, at once", "one by one", "CUB variants, one by one", Faster(12.0)),
        ("`preload_all`, 32 CUB variants", "CUB variants, at once", "one by one with bare NVRTC", "CUB variants, floor", Faster(12.0)),
        ("Tuning 37 candidates", "tuning", "compiling and timing one by one", "tuning by hand", Faster(5.0)),
        ("The tuner's winner", "tuning: winner", "the best of an exhaustive run", "tuning: best", AtMost(1.03)),
        ("Launch through a tuner", "launch: cuda-inline, tuned", "the same launch without", "launch: cuda-inline", AtMost(1.03)),
    ]
};

/// Each contestant's title, its name in the figures of starts, and its figure for a launch.
#[rustfmt::skip]
const CONTESTANTS: [(&str, &str, &str); 6] = [
    ("Floor", "floor", "launch: floor"),
    ("**cuda-inline**", "cuda-inline", "launch: cuda-inline"),
    ("cudarc", "cudarc", "launch: cudarc"),
    ("CuPy `RawKernel`", "CuPy", "warm, CuPy: launch"),
    ("torch `_compile_kernel`", "_compile_kernel", "warm, _compile_kernel: launch"),
    ("torch `load_inline`", "load_inline", "warm, load_inline: launch"),
];

/// The columns of the table of compiles: each title, with its name in the figures.
const COMPILERS: [(&str, &str); 5] = [
    ("`preload_all`", "at once"),
    ("cuda-inline, one by one", "one by one"),
    ("Floor", "floor"),
    ("cudarc", "cudarc"),
    ("CuPy", "CuPy"),
];

/// The figures come first and the targets last, where a terminal still shows them.
pub fn print(machine: &Machine, figures: &Figures, took: Duration) {
    heading(
        "Every figure",
        &["Figure", "Median", "Quartiles", "Samples"],
    );
    for (name, sorted) in &figures.samples {
        let [low, median, high] = [0.25, 0.5, 0.75].map(|it| time(quantile(sorted, it)));
        println!("| {name} | {median} | {low} to {high} | {} |", sorted.len());
    }

    heading("Side by side", &["", "Cold start", "Warm start", "Launch"]);
    for (title, name, launch) in CONTESTANTS {
        let names = [&format!("cold, {name}"), &format!("warm, {name}"), launch];
        let cells = names.map(|name| cell(figures, name, time));
        println!("| {title} | {} |", cells.join(" | "));
    }

    print_compiles(figures);

    let columns = [
        "Measure",
        "cuda-inline",
        "Against",
        "Ratio",
        "Target",
        "Result",
    ];
    heading("Targets", &columns);
    for row in TARGETS {
        println!("{}", target_row(figures, row));
    }

    println!("\n{}", machine.describe());
    for version in &figures.versions {
        println!("{version}.");
    }
    println!("The run took {took:.0?}.");
    if cfg!(debug_assertions) {
        println!("This is a debug build, so its figures say little.");
    }
    for (label, error) in &figures.failures {
        println!("\n`{label}` failed:\n\n```text\n{error}\n```");
    }
}

fn print_compiles(figures: &Figures) {
    heading(
        "From an empty cache",
        &[&[""], &COMPILERS.map(|it| it.0)[..]].concat(),
    );
    for workload in Workload::ALL.map(Workload::name) {
        let cells = COMPILERS.map(|(_, name)| cell(figures, &format!("{workload}, {name}"), time));
        println!("| {workload} | {} |", cells.join(" | "));
    }
}

fn heading(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |", columns.join(" | "));
    println!("{}|", "|---".repeat(columns.len()));
}

fn cell(figures: &Figures, name: &str, show: impl Fn(f64) -> String) -> String {
    let excuse = || figures.excuse(name).to_owned();
    figures.median(name).map_or_else(excuse, show)
}

fn target_row(figures: &Figures, &(measure, ours, rival, theirs, target): &Row) -> String {
    // A copy reads one buffer and writes another.
    const COPY_BUFFERS: f64 = 2.0;
    let cells = match target {
        Target::Bandwidth { buffers, .. } => [(ours, buffers), (theirs, COPY_BUFFERS)]
            .map(|(name, buffers)| cell(figures, name, |it| bandwidth(buffers, it))),
        _ => [ours, theirs].map(|name| cell(figures, name, time)),
    };
    let goal = match target {
        Target::AtMost(most) => format!("at most {most}"),
        Target::Faster(least) => format!("at least {least} times faster"),
        Target::Bandwidth { share, .. } => format!("at least {share}"),
    };
    let judge = |(ours, theirs): (f64, f64)| match target {
        Target::AtMost(most) => (ours / theirs, ours / theirs <= most),
        Target::Faster(least) => (theirs / ours, theirs / ours >= least),
        Target::Bandwidth { buffers, share } => {
            let ratio = (buffers / ours) / (COPY_BUFFERS / theirs);
            (ratio, ratio >= share)
        }
    };
    let (ratio, result) = match figures.median(ours).zip(figures.median(theirs)).map(judge) {
        Some((ratio, true)) => (digits(ratio, 4), "met"),
        Some((ratio, false)) => (digits(ratio, 4), "**missed**"),
        None => (String::new(), "not measured"),
    };
    let [ours, theirs] = cells;
    format!("| {measure} | {ours} | {rival}: {theirs} | {ratio} | {goal} | {result} |")
}

fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", digits(seconds, 3)),
        1e-3.. => format!("{} ms", digits(seconds * 1e3, 3)),
        _ => format!("{} µs", digits(seconds * 1e6, 3)),
    }
}

fn bandwidth(buffers: f64, seconds: f64) -> String {
    let bytes = buffers * (ELEMENTS * size_of::<f32>()) as f64;
    format!("{:.0} GB/s", bytes / seconds / 1e9)
}

/// Rounds to `count` digits, of which a leading zero is one.
fn digits(value: f64, count: usize) -> String {
    let whole = value.max(1.0).log10() as usize + 1;
    format!("{value:.*}", count.saturating_sub(whole))
}

#[cfg(test)]
mod tests {
    use super::{Figures, Target, target_row};

    fn row(theirs: &'static str, target: Target) -> String {
        let mut figures = Figures::default();
        figures.read("it", "sample\t0.0005\tours\nsample\t0.002\ttheirs\n");
        target_row(&figures, &("A", "it: ours", "B", theirs, target))
    }

    #[test]
    fn each_kind_of_target_is_judged_the_right_way_round() {
        let bandwidth = |share| Target::Bandwidth {
            buffers: 1.0,
            share,
        };
        for (target, ending) in [
            (
                Target::AtMost(0.3),
                "| 500 µs | B: 2.00 ms | 0.250 | at most 0.3 | met |",
            ),
            (Target::AtMost(0.2), "**missed** |"),
            (
                Target::Faster(3.0),
                "| 4.000 | at least 3 times faster | met |",
            ),
            (Target::Faster(5.0), "**missed** |"),
            (
                bandwidth(1.9),
                "| 1074 GB/s | B: 537 GB/s | 2.000 | at least 1.9 | met |",
            ),
            (bandwidth(2.1), "**missed** |"),
        ] {
            let row = row("it: theirs", target);
            assert!(row.ends_with(ending), "{row}");
        }
    }

    #[test]
    fn a_target_without_its_figure_is_not_met() {
        let row = row("other", Target::AtMost(1.0));
        assert!(
            row.ends_with("B: not run |  | at most 1 | not measured |"),
            "{row}"
        );
    }
}
