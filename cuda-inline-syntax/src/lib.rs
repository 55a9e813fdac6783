//! Internal to `cuda-inline`: reads the declarations in CUDA C++ text.
//!
//! Nothing here is covered by `cuda-inline`'s compatibility promise.

#![forbid(unsafe_code)]

mod input;
mod types;
mod unit;

pub use input::*;
pub use types::*;
pub use unit::*;
