//! A measuring process, which cannot outlive its time limit.

use std::fs::{self, File};
use std::process::{self, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use tempfile::TempDir;

/// The argument that makes this binary take one measurement.
pub const MEASURE: &str = "--measure";

const POLL: Duration = Duration::from_millis(10);
const ERROR_LINES: usize = 12;

pub struct Child {
    process: process::Child,
    /// Holds its output. Writing to a file wakes nobody, and never blocks.
    logs: TempDir,
    limit: Duration,
}

impl Child {
    /// Starts `command`. Each wait for it ends after `limit`.
    pub fn spawn(mut command: Command, limit: Duration) -> Result<Child> {
        let logs = tempfile::tempdir()?;
        let process = command
            .stdin(Stdio::piped())
            .stdout(File::create(logs.path().join("stdout"))?)
            .stderr(File::create(logs.path().join("stderr"))?)
            .spawn()?;
        Ok(Child {
            process,
            logs,
            limit,
        })
    }

    /// Waits until a Python peer has done its imports, or has ended.
    pub fn await_ready(&mut self) -> Result<()> {
        self.wait_until(|child| child.log("stdout").lines().any(|line| line == "ready"))
    }

    /// Lets a Python peer begin.
    pub fn release(&mut self) {
        self.process.stdin = None;
    }

    /// Lets it run to its end, and gives its output.
    pub fn finish(mut self) -> Result<String> {
        self.release();
        self.wait_until(|_| false)?;
        let (status, errors) = (self.process.wait()?, self.log("stderr"));
        let lines: Vec<_> = errors.lines().collect();
        let last = &lines[lines.len().saturating_sub(ERROR_LINES)..];
        ensure!(status.success(), "{status}\n{}", last.join("\n"));
        Ok(self.log("stdout"))
    }

    fn wait_until(&mut self, is_done: impl Fn(&Child) -> bool) -> Result<()> {
        let (began, limit) = (Instant::now(), self.limit);
        while self.process.try_wait()?.is_none() && !is_done(self) {
            ensure!(began.elapsed() < limit, "it took over {limit:?}");
            sleep(POLL);
        }
        Ok(())
    }

    fn log(&self, name: &str) -> String {
        let bytes = fs::read(self.logs.path().join(name)).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
