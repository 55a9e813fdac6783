//! What is particular to Windows.

mod cache;
mod discovery;
pub mod process;
pub mod workers;
