//! The headers that this worker has parsed already.
//!
//! NVRTC's precompiled headers hold addresses, and so serve only the process that made them. Each
//! is a file in memory, found by a digest of all that went into it. NVRTC does not check that
//! the toolkit's files are as they were, so that is done here.

use std::ffi::CString;

use crate::native::{Call, Compile, Failure, Output, Status};
use crate::os::{Inputs, MemoryFile};

/// One of CUB takes 200 MB.
const MOST_KEPT: usize = 2;

/// The most recently used last.
#[derive(Default)]
pub struct Precompiled(Vec<Parsed>);

struct Parsed {
    digest: Vec<u8>,
    file: MemoryFile,
    inputs: Inputs,
}

impl Precompiled {
    /// Any trouble with a precompiled header costs only a compile without it.
    pub fn compile(&mut self, mut call: Compile) -> Result<Output, Failure> {
        if call.shared_start.is_empty() {
            return call.answer();
        }
        let known = self.0.iter().position(|it| it.digest == call.shared_start);
        let known = known.map(|at| self.0.remove(at));
        let attempt = match known.filter(|it| it.inputs.are_unchanged()) {
            Some(parsed) => {
                compile_with("--use-pch", &parsed.file, &mut call).map(|it| (it, parsed))
            }
            None => self.create(&mut call),
        };
        let Some((output, parsed)) = attempt else {
            return call.answer();
        };
        if !parsed.file.is_empty() {
            self.0.push(parsed);
        }
        Ok(output)
    }

    fn create(&mut self, call: &mut Compile) -> Option<(Output, Parsed)> {
        if self.0.len() == MOST_KEPT {
            self.0.remove(0);
        }
        let (digest, file) = (call.shared_start.clone(), MemoryFile::new()?);
        let (output, inputs) = Inputs::of(|| compile_with("--create-pch", &file, call));
        Some((
            output?,
            Parsed {
                digest,
                file,
                inputs,
            },
        ))
    }
}

/// `None` if NVRTC has trouble with the option or the file.
fn compile_with(option: &str, file: &MemoryFile, call: &mut Compile) -> Option<Output> {
    let (given, path) = (call.options.len(), file.path());
    // The warning says that a `#line` ends the part that can be precompiled.
    for option in [
        &format!("{option}={path}"),
        "--pch-messages=false",
        "--diag-suppress=20283",
    ] {
        call.options.push(CString::new(option).ok()?);
    }
    let output = call.answer();
    call.options.truncate(given);
    let output = output.ok()?;
    // Indented lines echo the source.
    let mut messages = output.log.lines().filter(|it| !it.starts_with(' '));
    let is_troubled = messages.any(|line| {
        ["precompiled header", " PCH ", &path]
            .iter()
            .any(|it| line.contains(it))
    });
    (!is_troubled && !matches!(output.status, Status::BadOption)).then_some(output)
}
