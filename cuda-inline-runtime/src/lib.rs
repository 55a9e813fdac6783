//! Internal to `cuda-inline`: loads and launches kernels.
//!
//! Use these items through `cuda-inline`, which re-exports the ones that it promises to keep.
//!
//! Each folder is a layer, and uses only those before it: `base`; `order`; `module`, `buffer`,
//! `grid` and `types`; `capture`; `argument`; `block`; `kernel`; `observer`; `timing`; `launch`,
//! `graph`, `emulate` and `tune`; `program`.

mod argument;
mod base;
mod block;
mod buffer;
mod capture;
#[cfg(feature = "emulator")]
mod emulate;
mod graph;
mod grid;
mod kernel;
mod launch;
mod module;
mod observer;
mod order;
mod program;
mod timing;
#[cfg(feature = "tuner")]
mod tune;
mod types;

pub use argument::{
    Bytes, Holding, Null, Ptr, ReadOnly, Swizzle, TensorElement, TensorMap, TensorMapBuilder,
};
pub use base::device::{FaultKind, is_virtual};
pub use base::driver::{context, use_virtual_gpu};
pub use base::error::{Error, Result};
pub use block::Variable;
pub use buffer::{Buffer, BufferMut};
pub use cuda_inline_compiler::Resources;
pub use cudarc;
pub use graph::Graph;
pub use grid::{Config, Dims, Grid, GridOn};
pub use kernel::{Kernel, Occupancy, preload_all};
pub use module::{Compiled, Origin};
pub use program::{Arg, Program, ProgramKernel};
pub use timing::{Timing, time};
#[cfg(feature = "tuner")]
pub use tune::{Trial, Tuner};
pub use types::{DeviceType, narrow, packed, vector};

/// What generated code calls.
#[doc(hidden)]
pub mod __private {
    pub use crate::__cuda_inline_if_emulator as if_emulator;
    pub use crate::argument::parameter::*;
    pub use crate::argument::{Args, Argument, Extent, Lowered, OptionalExtent};
    pub use crate::block::BlockState as Block;
    #[cfg(feature = "emulator")]
    pub use crate::emulate::{HostArgs, HostArgument, HostLowered};
    pub use crate::kernel::{
        Checked, CheckedShift, Conditions, Declared, TemplateArguments, Unusable,
    };
    pub use crate::types::narrow::stand_in::*;
    pub use crate::types::{
        ByValue, Contents, Difference, Field, Foreign, OnCycle, Outline, Part, Probe, TypeInfo,
        has_numbers, zeroed,
    };
}

/// Keeps its input only with the feature `emulator`. A `#[cfg]` in generated code would test the
/// user's crate instead.
#[cfg(feature = "emulator")]
#[doc(hidden)]
#[macro_export]
macro_rules! __cuda_inline_if_emulator {
    ($($item:tt)*) => { $($item)* };
}

#[cfg(not(feature = "emulator"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __cuda_inline_if_emulator {
    ($($item:tt)*) => {};
}
