//! `CUDA_INLINE_PROFILE`: each kernel's launches and times, printed at exit.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_int;
use std::io::{self, Write};
use std::sync::{Mutex, Once};
use std::time::Duration;

use cudarc::driver::CudaStream;

use super::event::Event;
use super::{Brief, is_recorded};
use crate::base::{error, lock};
use crate::module::Module;
use crate::{Kernel, Origin, Result, is_virtual};

/// More than the driver's queue holds, so that the oldest has ended by the time it is asked.
const MOST_PENDING: usize = 4096;

static PROFILE: Mutex<Profile> = Mutex::new(Profile {
    rows: BTreeMap::new(),
    pending: VecDeque::new(),
    process: 0,
});

struct Profile {
    rows: BTreeMap<Subject, Row>,
    pending: VecDeque<(Subject, Event, Event)>,
    /// A forked child inherits the handler, but cannot use the driver.
    process: u32,
}

/// Two blocks may each have a kernel of one name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subject {
    name: String,
    source: [u8; 32],
}

impl Subject {
    pub fn kernel(kernel: &Kernel) -> Subject {
        let (name, source) = (kernel.name(), kernel.source_hash());
        Subject { name, source }
    }

    pub fn graph(launches: usize) -> Subject {
        let plural = if launches == 1 { "" } else { "es" };
        let (name, source) = (format!("a graph of {launches} launch{plural}"), [0; 32]);
        Subject { name, source }
    }
}

#[derive(Default)]
struct Row {
    launches: u64,
    on_gpu: Duration,
    compile: String,
}

/// Times what `start` queues. `module` holds the kernel, unless it is a graph.
#[cold]
pub(crate) fn record(
    subject: Subject,
    module: Option<&Module>,
    stream: &CudaStream,
    start: impl FnOnce() -> Result<()>,
) -> Result<()> {
    print_at_exit();
    let describe = || module.map_or(String::new(), describe_compile);
    let new_row = || Row {
        compile: describe(),
        ..Row::default()
    };
    (lock(&PROFILE).rows.entry(subject.clone())).or_insert_with(new_row);
    if is_recorded(stream) {
        return start();
    }
    let (before, after) = (Event::new(stream.context())?, Event::new(stream.context())?);
    before.record(stream)?;
    let started = start();
    if error::was_queued(&started) && after.record(stream).is_ok() {
        let mut profile = lock(&PROFILE);
        profile.pending.push_back((subject, before, after));
        // The virtual GPU has run it, and may be gone at exit.
        profile.settle(if is_virtual() { 0 } else { MOST_PENDING });
    }
    started
}

fn describe_compile(module: &Module) -> String {
    match module.origin {
        Origin::Compiler => Brief(module.manifest.fetched_in).to_string(),
        Origin::Disk => "cached".to_owned(),
        Origin::Embedded => "embedded".to_owned(),
    }
}

impl Profile {
    /// Adds up all but the newest launches. One that faulted counts with no time.
    fn settle(&mut self, newest: usize) {
        let count = self.pending.len().saturating_sub(newest);
        for (subject, before, after) in self.pending.drain(..count) {
            let row = self.rows.entry(subject).or_default();
            row.launches += 1;
            row.on_gpu += after.since(&before).unwrap_or_default();
        }
    }

    fn table(&self) -> String {
        let mut rows = Vec::from_iter(&self.rows);
        rows.sort_by_key(|(_, row)| Reverse(row.on_gpu));
        let whose = if is_virtual() {
            ", with the emulator's times"
        } else {
            ""
        };
        let mut table = format!(
            "cuda-inline: profile{whose}\n  launches  GPU time      each   compile  kernel\n"
        );
        for (Subject { name, .. }, row) in rows {
            let Row {
                launches,
                on_gpu,
                compile,
            } = row;
            let (all, each) = (
                Brief(*on_gpu),
                Brief(on_gpu.div_f64((*launches).max(1) as f64)),
            );
            table += &format!("{launches:10}{all:>10}{each:>10}{compile:>10}  {name}\n");
        }
        table
    }
}

/// Handlers run newest first, so this one runs before the driver's own.
fn print_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    extern "C" fn print() {
        let mut profile = lock(&PROFILE);
        if profile.process == std::process::id() {
            profile.settle(0);
            let _ = io::stderr().write_all(profile.table().as_bytes());
        }
    }
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| {
        lock(&PROFILE).process = std::process::id();
        atexit(print);
    });
}
