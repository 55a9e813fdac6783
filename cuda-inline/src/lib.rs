//! CUDA C++ written inline in Rust.

pub use cuda_inline_macros::{cuda, kernel};
#[doc(no_inline)]
pub use cuda_inline_runtime::cudarc;
#[cfg(feature = "f8")]
pub use cuda_inline_runtime::narrow::{F8E4M3, F8E5M2};
#[cfg(feature = "f16")]
pub use cuda_inline_runtime::narrow::{bf16, f16};
#[cfg(feature = "f16")]
#[doc(inline)]
pub use cuda_inline_runtime::narrow::{bfloat162, half2};
#[doc(inline)]
pub use cuda_inline_runtime::{
    Arg, Buffer, BufferMut, Compiled, Config, DeviceType, Dims, Error, Graph, Grid, GridOn, Kernel,
    Null, Occupancy, Origin, Program, ProgramKernel, Ptr, ReadOnly, Resources, Result, Swizzle,
    TensorElement, TensorMap, TensorMapBuilder, Variable, context, preload_all, vector::*,
};

/// What generated code calls. It is no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use cuda_inline_macros::resume_kernel;
    pub use cuda_inline_runtime::__private::*;
}
