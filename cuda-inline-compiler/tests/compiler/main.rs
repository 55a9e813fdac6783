//! The compiler's tests, with real NVRTC and real processes. They share one binary to build
//! quickly.

mod block;
mod cache;
mod child;
mod compile;
mod cross;
mod diagnostics;
mod faults;
mod link;
mod releases;
mod surroundings;
mod work;

#[cfg(target_os = "linux")]
mod discovery;
#[cfg(target_os = "linux")]
mod install;
#[cfg(target_os = "linux")]
mod keys;
#[cfg(target_os = "linux")]
mod process;
#[cfg(target_os = "linux")]
mod reuse;
#[cfg(target_os = "linux")]
mod system_faults;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod workers;

use cuda_inline_compiler::{Arch, Diagnostic, Error, Request, Toolkit, compile};
use std::sync::Arc;

fn arch(name: &str) -> Arch {
    name.parse().unwrap()
}

/// The toolkit that the tests compile with.
fn toolkit() -> Arc<Toolkit> {
    Toolkit::choose(arch("sm_90"), None).unwrap()
}

fn request(source: &str) -> Request {
    Request::new("test: k", arch("sm_90"), source)
}

fn with_flags(source: &str, flags: &[&str]) -> Request {
    Request {
        flags: strings(flags),
        ..request(source)
    }
}

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|item| (*item).to_owned()).collect()
}

fn define(name: &str, value: &str) -> cuda_inline_compiler::Define {
    let [name, value] = [name, value].map(String::from);
    cuda_inline_compiler::Define { name, value }
}

/// The log and the diagnostics of a request that must fail to compile.
#[track_caller]
fn failure(request: &Request) -> (String, Vec<Diagnostic>) {
    match compile(request) {
        Err(Error::Failed { log, diagnostics }) => (log, diagnostics),
        other => panic!(
            "expected a compile error, got {:?}",
            other.map(|artifact| artifact.log)
        ),
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
