//! The user's program that `ours.rs` fills with cases. It writes NVRTC's version and their results to
//! the file named.

#![allow(deprecated, dead_code)]

use cuda_inline::Error;
use cuda_inline_compiler::{Arch, Toolkit, on_every_core};

type Run = fn(&mut [f64]) -> cuda_inline::Result<()>;

include!(concat!(env!("CARGO_TARGET_TMPDIR"), "/nvcc/cases.rs"));

fn main() {
    let result = |run: &Run| {
        let mut out = [0.0; VALUES];
        match run(&mut out) {
            Ok(()) => Ok(out.map(f64::to_bits).to_vec()),
            Err(error) => Err((matches!(error, Error::Emulation { .. }), error.to_string())),
        }
    };
    let results = on_every_core(CASES, result);
    let toolkit = Toolkit::choose(Arch::portable(80), None).unwrap();
    let results = (toolkit.version().to_string(), results);
    let path = std::env::args_os().nth(1).unwrap();
    std::fs::write(path, serde_json::to_vec(&results).unwrap()).unwrap();
}
