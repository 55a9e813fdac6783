//! The macros and the runtime together, with real NVRTC and no GPU. Values come from the emulator.

// What the macros generate must draw no lint.
#![deny(warnings)]

mod attribute;
mod blocks;
mod comments;
mod compiling;
mod cutting;
mod defines;
mod dialect;
mod directives;
mod driver;
mod emulating;
mod emulator_reports;
mod exports;
mod files;
mod first_launch;
mod imports;
mod lints;
mod maps;
mod mistakes;
mod optional_slices;
mod parameters;
mod real_code;
mod shared_constants;
mod shared_types;
mod sharing;
mod templates;
mod toolkit_types;
mod types;
mod variants;

use cuda_inline::Grid;

fn one() -> Grid {
    Grid::new(1, 1)
}

#[track_caller]
fn assert_fails<T>(result: cuda_inline::Result<T>, parts: &[&str]) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
