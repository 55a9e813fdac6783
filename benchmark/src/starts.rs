//! The race from a ready context to a first result, with a new process for every sample.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::Options;
use crate::child::Child;
use crate::run::{Run, has_python};

const ROUNDS: usize = 21;
/// The peers take part in every other one of these first rounds, and breakdowns in all the rest.
const FULL_ROUNDS: usize = 6;
const CROWD: usize = 10_000;
const PYTHON_PEERS: [&str; 3] = ["CuPy", "_compile_kernel", "load_inline"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A tight target depends on it, so it runs in every round.
    Target,
    Peer,
    Breakdown,
}

struct Contestant {
    label: &'static str,
    /// A measurement of this binary, or one of [`PYTHON_PEERS`].
    program: &'static str,
    /// The caches that an earlier process filled. `None` makes the start cold.
    home: Option<&'static str>,
    role: Role,
}

#[rustfmt::skip]
fn contestants() -> Vec<Contestant> {
    use Role::*;
    let all = [
        ("cold, floor",                    "floor-cold",      None,                    Target),
        ("cold, cuda-inline",              "ours-cold",       None,                    Target),
        ("cold, cudarc",                   "cudarc",          None,                    Peer),
        ("cold, CuPy",                     "CuPy",            None,                    Peer),
        ("cold, _compile_kernel",          "_compile_kernel", None,                    Peer),
        ("warm, floor",                    "floor-warm",      Some("floor"),           Target),
        ("warm, cuda-inline",              "ours-warm",       Some("ours"),            Target),
        ("warm, 10,000 entries",           "ours-warm",       Some("crowded"),         Target),
        ("embedded",                       "embedded",        None,                    Target),
        ("warm, cudarc",                   "cudarc",          Some("cudarc"),          Peer),
        ("warm, CuPy",                     "CuPy",            Some("CuPy"),            Peer),
        ("warm, _compile_kernel",          "_compile_kernel", Some("_compile_kernel"), Peer),
        ("warm, load_inline",              "load_inline",     Some("load_inline"),     Peer),
        ("warm, floor with a CUlibrary",   "floor-library",   Some("floor"),           Breakdown),
        ("warm, cuda-inline step by step", "ours-steps",      Some("ours"),            Breakdown),
    ];
    all.map(|(label, program, home, role)| Contestant { label, program, home, role }).into()
}

/// Each warm home, and the program that fills it.
const PRIMERS: [(&str, &str); 6] = [
    ("floor", "floor-cold"),
    ("ours", "ours-cold"),
    ("crowded", "ours-cold"),
    ("cudarc", "cudarc"),
    ("CuPy", "CuPy"),
    ("_compile_kernel", "_compile_kernel"),
];

pub struct Starts {
    contestants: Vec<Contestant>,
    load_inline: Option<Result<Child>>,
}

impl Starts {
    /// Fills the warm caches, which also pages every library in, and begins load_inline's build.
    pub fn prepare(run: &mut Run, options: &Options) -> Starts {
        eprintln!("filling the caches");
        let mut starts = Starts {
            contestants: contestants(),
            load_inline: None,
        };
        starts.contestants.retain(|it| match it.program {
            "load_inline" => options.load_inline,
            program => options.python || !is_python(program),
        });
        if !has_python() {
            for peer in PYTHON_PEERS {
                starts.withdraw(run, peer, "absent");
            }
            run.figures.mark_absent("cold, load_inline");
        }

        // These go first and together: none is timed, and load_inline must not pay for paging in.
        let primers = PRIMERS.into_iter().filter(|(_, it)| starts.has(it));
        let children: Vec<_> = primers
            .map(|(home, program)| (program, begin(run, program, &run.home(home))))
            .collect();
        for (program, child) in children {
            match child.and_then(Child::finish) {
                Ok(output) if output.trim() == "absent" => starts.withdraw(run, program, &output),
                Ok(_) => {}
                Err(error) => run.figures.fail(program, format!("{error:#}")),
            }
        }
        if starts.has("load_inline") {
            starts.load_inline = Some(begin(run, "load_inline", &run.home("load_inline")));
        }
        let folder = format!("cuda-inline/{}", run.machine.arch);
        if let Err(error) = crowd(&run.home("crowded").join(folder)) {
            let label = "warm, 10,000 entries";
            run.figures.fail(label, format!("{error:#}"));
            starts.contestants.retain(|it| it.label != label);
        }
        starts
    }

    fn has(&self, program: &str) -> bool {
        let is_primer = !is_python(program);
        is_primer || self.contestants.iter().any(|it| it.program == program)
    }

    /// Takes a program out of the race, with `output` standing for all its runs.
    fn withdraw(&mut self, run: &mut Run, program: &str, output: &str) {
        for contestant in self.contestants.extract_if(.., |it| it.program == program) {
            run.figures.read(contestant.label, output);
        }
    }

    pub fn await_load_inline(&mut self, run: &mut Run) {
        let Some(child) = self.load_inline.take() else {
            return;
        };
        eprintln!("waiting for load_inline's build");
        let label = "cold, load_inline";
        run.collect(label, child);
        if run.figures.median(label).is_none() {
            let excuse = run.figures.excuse(label);
            self.withdraw(run, "load_inline", excuse);
        }
    }

    /// Runs rounds for as long as the next can be expected to end by `deadline`.
    pub fn race(mut self, run: &mut Run, deadline: Instant) {
        let (mut with_peers, mut without) = (Duration::ZERO, Duration::ZERO);
        for round in 0..ROUNDS {
            let began = Instant::now();
            let fits = |time| round < 2 || began + time < deadline;
            let (guests, last) = match round {
                _ if !fits(without) => break,
                ..FULL_ROUNDS if round % 2 == 0 && fits(with_peers) => {
                    (Role::Peer, &mut with_peers)
                }
                _ => (Role::Breakdown, &mut without),
            };
            eprintln!("measuring starts, round {}", round + 1);
            self.round(run, round, guests);
            *last = began.elapsed();
            // One report of a failure is enough.
            let failures = &run.figures.failures;
            self.contestants
                .retain(|it| failures.iter().all(|(label, _)| label != it.label));
        }
    }

    fn round(&self, run: &mut Run, round: usize, guests: Role) {
        let takes_part = |it: &&Contestant| it.role == Role::Target || it.role == guests;
        let mut field: Vec<_> = self.contestants.iter().filter(takes_part).collect();
        // Nobody always follows the same neighbour.
        if round / 2 % 2 == 1 {
            field.reverse();
        }
        let spawn = |run: &Run, it: &Contestant| {
            let new = format!("{}-{round}", it.program);
            spawn(run, it.program, &run.home(it.home.unwrap_or(&new)))
        };

        // Importing torch takes seconds, so the Python peers do it together, before any timing.
        let mut waiting: Vec<_> = (field.iter())
            .map(|it| is_python(it.program).then(|| spawn(run, it)))
            .collect();
        for child in waiting.iter_mut().flatten() {
            if let Ok(Err(error)) = child.as_mut().map(Child::await_ready) {
                *child = Err(error);
            }
        }
        for (contestant, waiting) in field.into_iter().zip(waiting) {
            let child = waiting.unwrap_or_else(|| spawn(run, contestant));
            run.collect(contestant.label, child);
        }
    }
}

fn is_python(program: &str) -> bool {
    PYTHON_PEERS.contains(&program)
}

fn spawn(run: &Run, program: &str, home: &Path) -> Result<Child> {
    if is_python(program) {
        run.python(program, home)
    } else {
        run.rust(program, home)
    }
}

/// Starts a program that need not wait for its turn.
fn begin(run: &Run, program: &str, home: &Path) -> Result<Child> {
    let mut child = spawn(run, program, home)?;
    child.release();
    Ok(child)
}

/// Puts the folder's one entry there again under other keys.
fn crowd(folder: &Path) -> Result<()> {
    let mut files = fs::read_dir(folder)?.flatten().map(|file| file.path());
    let entry = files.find(|path| path.extension().is_some_and(|it| it == "entry"));
    let entry = entry.context("the first start left no cache entry")?;
    for number in 1..CROWD {
        fs::hard_link(&entry, folder.join(format!("{number:064x}.entry")))?;
    }
    Ok(())
}
