//! Measures cuda-inline beside the bare driver and its peers, and prints the tables of
//! `docs/performance.md`.
//!
//! Every measurement runs in a process of its own: this binary again, or Python. So a start is
//! really a start, and a fault spoils one section only.

mod child;
mod compiles;
mod figures;
mod floor;
mod lane;
mod machine;
mod measure;
mod report;
mod run;
mod starts;
mod workload;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use machine::Machine;
use run::Run;
use starts::Starts;

const SECTIONS: [&str; 9] = [
    "start",
    "launch",
    "graph",
    "replay",
    "kernels",
    "preload",
    "headers",
    "application",
    "tuning",
];

const USAGE: &str = "\
usage: cuda-inline-benchmark [OPTION]... [SECTION]...

Sections (default: all): start, launch, graph, replay, kernels, preload, headers, application,
tuning

  --no-load-inline  leave out torch's load_inline, whose first build takes most of a minute
  --no-python       leave out CuPy and torch
  --seconds N       begin no round of starts that would end after N seconds (default: 145)

It exits with status 1 if a measurement failed. A missed target is no failure.";

/// What the command line asks for.
struct Options {
    sections: Vec<String>,
    python: bool,
    load_inline: bool,
    budget: Duration,
}

impl Options {
    fn parse(arguments: &[&str]) -> Result<Options> {
        let mut options = Options {
            sections: Vec::new(),
            python: true,
            load_inline: true,
            budget: Duration::from_secs(145),
        };
        let mut arguments = arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            match argument {
                "--no-python" => (options.python, options.load_inline) = (false, false),
                "--no-load-inline" => options.load_inline = false,
                "--seconds" => {
                    let seconds = arguments.next().and_then(|text| text.parse::<u32>().ok());
                    let seconds = seconds.context("`--seconds` needs a whole number")?;
                    options.budget = Duration::from_secs(seconds.into());
                }
                _ if SECTIONS.contains(&argument) => options.sections.push(argument.to_owned()),
                _ => bail!("`{argument}` is no section or option\n\n{USAGE}"),
            }
        }
        Ok(options)
    }

    fn wants(&self, section: &str) -> bool {
        self.sections.is_empty() || self.sections.iter().any(|it| it == section)
    }
}

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["--help" | "-h"] => println!("{USAGE}"),
        [child::MEASURE, name] => measure::by_name(name)?,
        _ => return benchmark(&Options::parse(&arguments)?),
    }
    Ok(ExitCode::SUCCESS)
}

fn benchmark(options: &Options) -> Result<ExitCode> {
    let began = Instant::now();
    // Its context stays open, so that the driver does not start the GPU afresh for each process.
    let machine = Machine::open()?;
    let mut run = Run::new(&machine)?;

    // load_inline builds for most of a minute. Only what is discarded, or timed by the GPU's own
    // clock, runs beside it.
    let mut starts = options
        .wants("start")
        .then(|| Starts::prepare(&mut run, options));
    if options.wants("kernels") {
        run.section("kernels");
    }
    if let Some(starts) = &mut starts {
        starts.await_load_inline(&mut run);
    }

    for section in ["launch", "graph", "replay"] {
        if options.wants(section) {
            run.section(section);
        }
    }
    if let Some(starts) = starts {
        starts.race(&mut run, began + options.budget);
    }
    compiles::race(&mut run, options);
    if options.wants("tuning") {
        run.tuning();
    }

    report::print(&machine, &run.figures, began.elapsed());
    Ok(ExitCode::from(u8::from(run.figures.has_failures())))
}
