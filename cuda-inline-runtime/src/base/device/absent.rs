//! `stand_in.rs` in a build without the virtual GPU.

use std::collections::BTreeSet;

use cudarc::driver::sys::{CUkernel, CUresult};

use super::FaultKind;

pub fn install(_notice: Option<&'static str>) -> Result<(), String> {
    start()
}

pub fn start() -> Result<(), String> {
    Err("the virtual GPU is not in this build; turn on cuda-inline's feature `emulator`".to_owned())
}

pub fn describe(_: CUkernel, _name: String, _parameters: Vec<String>, _registers: u32) {}

#[inline(always)]
pub fn describe_buffer(_address: u64, _len: usize, _element_bytes: usize) {}

#[inline(always)]
pub fn with_checks<T>(_allows_races: bool, _: Option<u64>, launch: impl FnOnce() -> T) -> T {
    launch()
}

#[cfg(feature = "tuner")]
pub fn with_unwritten_bytes<T>(copy: impl FnOnce() -> T) -> T {
    copy()
}

pub fn begin_watch() {}

pub fn end_watch(_addresses: &BTreeSet<u64>) -> bool {
    false
}

pub fn report(_: CUresult) -> Option<(FaultKind, String)> {
    None
}
