//! A line on the terminal that says how far a long tuning has come.

use std::fmt::Arguments;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A shorter tuning shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const REFRESH: Duration = Duration::from_millis(200);

/// It has a thread, since a single compile can take longer than a user will wait in silence.
pub(super) struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    pub fn new(subject: &str) -> Progress {
        let subject = subject.to_owned();
        let (sender, steps) = mpsc::channel();
        let start = || {
            thread::Builder::new()
                .spawn(move || show(&subject, &steps))
                .ok()
        };
        let thread = io::stderr().is_terminal().then(start).flatten();
        Progress(thread.map(|thread| (sender, thread)))
    }

    pub fn say(&self, step: Arguments) {
        if let Some((sender, _)) = &self.0 {
            let _ = sender.send(step.to_string());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn show(subject: &str, steps: &Receiver<String>) {
    let began = Instant::now();
    let (mut step, mut width, mut due) = (String::new(), 0, PATIENCE);
    loop {
        match steps.recv_timeout(due.saturating_sub(began.elapsed())) {
            Ok(next) => step = next,
            Err(RecvTimeoutError::Timeout) => {
                let line = format!(
                    "cuda-inline: tuning `{subject}`, {} s: {step}",
                    due.as_secs()
                );
                width = width.max(line.chars().count());
                let _ = write!(io::stderr(), "\r{line:width$}");
                due = began.elapsed() + REFRESH;
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    if width > 0 {
        let _ = write!(io::stderr(), "\r{:width$}\r", "");
    }
}
