//! The headers that this worker has parsed already.
//!
//! NVRTC's precompiled headers hold addresses, and so serve only the process that made them. Each
//! is a file in memory, found by a digest of all that went into it. NVRTC itself checks the dates
//! of the toolkit's files.

use std::ffi::CString;

use crate::native::{Call, Compile, Failure, Output, Status};
use crate::os::MemoryFile;

/// One of CUB takes 200 MB.
const MOST_KEPT: usize = 2;

/// Each with its digest, the most recently used last.
#[derive(Default)]
pub struct Precompiled(Vec<(Vec<u8>, MemoryFile)>);

impl Precompiled {
    /// Any trouble with a precompiled header costs only a compile without it.
    pub fn compile(&mut self, mut call: Compile) -> Result<Output, Failure> {
        let Some((option, file)) = self.take(&call.shared_start) else {
            return call.answer();
        };
        let given = call.options.len();
        let options = [
            format!("{option}={}", file.path()),
            "--pch-messages=false".to_owned(),
            // It says that a `#line` ends the part that can be precompiled.
            "--diag-suppress=20283".to_owned(),
        ];
        call.options
            .extend(options.into_iter().flat_map(CString::new));
        let output = call.answer()?;
        let is_troubled = ["precompiled header", "PCH", &file.path()]
            .iter()
            .any(|it| output.log.contains(it));
        if is_troubled || matches!(output.status, Status::BadOption) {
            call.options.truncate(given);
            return call.answer();
        }
        if !file.is_empty() {
            self.0.push((call.shared_start, file));
        }
        Ok(output)
    }

    /// The file for `digest`, and the option that makes NVRTC read or write it.
    fn take(&mut self, digest: &[u8]) -> Option<(&'static str, MemoryFile)> {
        if digest.is_empty() {
            return None;
        }
        if let Some(at) = self.0.iter().position(|it| it.0 == digest) {
            return Some(("--use-pch", self.0.remove(at).1));
        }
        if self.0.len() == MOST_KEPT {
            self.0.remove(0);
        }
        Some(("--create-pch", MemoryFile::new()?))
    }
}
