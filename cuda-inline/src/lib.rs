//! CUDA C++ written inline in Rust. The kernel's own signature becomes a typed Rust function.
//!
//! ```no_run
//! use cuda_inline::{Grid, cuda};
//!
//! cuda! {
//!     /// Computes y = a * x + y.
//!     __global__ void saxpy(int n, float a, const float* x, float* y) {
//!         int i = blockIdx.x * blockDim.x + threadIdx.x;
//!         if (i < n) y[i] += a * x[i];
//!     }
//! }
//!
//! fn main() -> cuda_inline::Result<()> {
//!     let stream = cuda_inline::context(0)?.default_stream();
//!     let x = stream.clone_htod(&[1.0f32; 1000])?;
//!     let mut y = stream.clone_htod(&[2.0f32; 1000])?;
//!     // SAFETY: both buffers hold 1000 elements.
//!     unsafe { saxpy().launch(Grid::covering(1000), (1000, 2.0, &x, &mut y)) }?;
//!     assert_eq!(stream.clone_dtoh(&y)?[0], 4.0);
//!     Ok(())
//! }
//! ```
//!
//! The build checks the C++ with NVRTC, if that is installed, and needs no GPU, nvcc or C++
//! compiler. The first launch compiles the kernel for the GPU at hand and keeps the result on disk.
//! With no CUDA toolkit, `cargo cuda-inline setup` installs NVRTC for the current user.
//!
//! | To | See |
//! |---|---|
//! | Write kernels in C++, or use `.cu` files | [`cuda!`] |
//! | Write a Rust signature, with checked slices and a safe call | [`#[kernel]`](kernel) |
//! | Use a Rust struct or constant in a kernel | [`#[share]`](share) |
//! | Get a GPU, streams and buffers | [`context`], [`cudarc`] |
//! | Shape a launch | [`Grid`] |
//! | Pass pointers | [`Buffer`], [`Ptr`], [`Holding`], [`Null`], [`ReadOnly`], [`TensorMap`] |
//! | Pass a class that has no Rust type | [`Bytes`] |
//! | Preload or inspect a kernel | [`Kernel`], [`preload_all`] |
//! | Read and write device variables | [`Variable`] |
//! | Replay many launches at once | [`Graph`] |
//! | Time a kernel, or find its fastest variant | [`time`], `Tuner` |
//! | Compile source made at run time | [`Program`] |
//! | Run and test it all with no GPU | [`use_virtual_gpu`], [`is_virtual`], [`FaultKind`] |
//!
//! The manual is the `docs` folder of the repository.
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `emulator` | The virtual GPU and `emulate`, which run kernels on the CPU and report bad accesses and races |
//! | `f16` | `f16`, `bf16`, `half2` and `bfloat162`, for `__half`, `__nv_bfloat16` and their pairs |
//! | `f8` | `F8E4M3` and `F8E5M2`, for `__nv_fp8_e4m3` and `__nv_fp8_e5m2` |
//! | `tuner` | `Tuner`, which picks the fastest candidate that gives the right answer, and remembers it |
//!
//! # Environment
//!
//! | Variable | Read at | Meaning |
//! |---|---|---|
//! | `CUDA_INLINE_TOOLKIT` | Both | The one toolkit to use, in place of a search |
//! | `CUDA_INLINE_CHECK` | Build | The check of the C++: `auto`, `required` or `off` |
//! | `CUDA_INLINE_EMBED` | Build | Architectures to embed for every block: `sm_80,sm_90` |
//! | `CUDA_INLINE_DEVICE` | Run | `gpu` (the default), `virtual`, or `auto` for the virtual GPU where there is no driver |
//! | `CUDA_INLINE_VIRTUAL_GPUS` | Run | The virtual GPUs: `sm_80,sm_86`. Default: one `sm_80`. |
//! | `CUDA_INLINE_CACHE_DIR` | Run | The cache's folder |
//! | `CUDA_INLINE_CACHE_MAX_SIZE` | Run | Its size. Default: `2GiB`; `0` turns it off. |
//! | `CUDA_INLINE_LOG` | Run | `1` prints each hit, miss and compile |
//! | `CUDA_INLINE_DUMP_DIR` | Run | Where to write each kernel's source, log, PTX and cubin |
//! | `CUDA_INLINE_SYNC` | Run | `1` waits after each launch, so that a fault names its kernel |
//! | `CUDA_INLINE_PROFILE` | Run | `1` prints each kernel's launches, GPU time and compile time at exit |
//! | `CUDA_INLINE_TUNE` | Run | `auto` (the default), `again`, or `off` to try no candidates |
//! | `CUDA_INLINE_TUNING_FILE` | Run | The file of tuning results. Default: one in the cache's folder. |
//!
//! # Compatibility
//!
//! It needs Rust 1.89, and a driver and NVRTC of CUDA 12.0 or later. It is for Linux and Windows,
//! but only x86-64 Linux has been tested with a GPU.
//!
//! What is documented here keeps working in later releases. Hidden items and the `cuda-inline-*`
//! crates are internal.

mod target;

/// Turns CUDA C++ into Rust items: a function for each kernel and variable, and the types they use.
///
/// ```no_run
/// use cuda_inline::{Grid, cuda};
///
/// cuda! {
///     #![instance("clamp<float>")]
///
///     template <class T> struct Range { T low, high; };
///
///     /// Moves each value into the range.
///     template <class T> __global__ void clamp(size_t n, Range<T> range, T* values) {
///         size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
///         if (i < n) values[i] = min(max(values[i], range.low), range.high);
///     }
/// }
///
/// fn main() -> cuda_inline::Result<()> {
///     let stream = cuda_inline::context(0)?.default_stream();
///     let mut values = stream.clone_htod(&[-2.0, 0.5, 7.0])?;
///     let (n, range) = (values.len(), Range { low: 0.0, high: 1.0 });
///     // SAFETY: `n` is the buffer's length.
///     unsafe { clamp::<f32>().launch(Grid::covering(n), (n, range, &mut values)) }
/// }
/// ```
///
/// The body is C++ tokens, or one string literal for text that Rust's lexer refuses, such as `a##b`
/// or a `\` at the end of a line. `#include "kernels/reduce.cu"` reads a file from the package
/// root, or else from beside the Rust file, and passes over its host code.
///
/// # Generated items
///
/// | C++ | Rust |
/// |---|---|
/// | A kernel `add_bias` | `fn add_bias() -> AddBiasKernel` |
/// | A kernel template | A generic function, whose type parameters are [`DeviceType`]s |
/// | A struct | A `#[repr(C)]` struct, whose `Default` is all zeros |
/// | An enum | An integer newtype with constants |
/// | A `__constant__` or `__device__` variable | A function that returns a [`Variable`] |
/// | A namespace | A module |
///
/// A kernel's handle is `Copy`, dereferences to [`Kernel`], and adds these:
///
/// | Method | Does |
/// |---|---|
/// | `unsafe launch(grid, (args…))` | Queues it on a [`Grid`], compiling it first if need be |
/// | `emulate(grid, (args…))` | Runs it on the CPU, over host slices (feature `emulator`) |
/// | `define("TILE", 64)` | Gives a variant with that macro or template value set; a macro needs a default |
///
/// # Arguments
///
/// | Parameter | Takes |
/// |---|---|
/// | `int`, `size_t`, `float4`, a struct, … | Exactly `i32`, `usize`, [`float4`], that struct, … |
/// | `const T*` | `&` a [`Buffer`] of `T` |
/// | `T*` | `&mut` a [`BufferMut`] of `T`, or a [`ReadOnly`] |
/// | Any pointer | Also [`Null`], a [`Ptr`], or an `Option` |
/// | A pointer, or a struct with pointers | Also a [`Holding`] of it and the buffers behind it |
/// | `CUtensorMap` | `&` or `&mut` a [`TensorMap`] |
///
/// A tuple moves a `&mut`, so write `&mut *y` to use one again.
///
/// # Settings
///
/// They come first in the block.
///
/// | Setting | Meaning |
/// |---|---|
/// | `#![nvrtc("-DTILE=32", "-Ikernels")]` | Compiler flags |
/// | `#![arch(sm_80, sm_90a)]` | The GPUs that it is for, and is checked for. Default: all, checked for `sm_90`. |
/// | `#![instance("sum<float, 256>")]` | A template instance to check and embed. Others are checked at first use. |
/// | `#![instance("sum<{float, int}, {128, 256}>")]` | Every combination of those. `#![instance()]` says that none is wanted. |
/// | `#![variants(TILE = [8, 16, 32])]` | Values of `define` to check and embed |
/// | `#![instance(sum_f32 = "sum<float>(float*)")]` | The same, with a function of its own: for overloads and packs |
/// | `#![shared_bytes(gemm = "sizeof(Tiles<M, N>)")]` | A kernel's dynamic shared memory |
/// | `#![import(model::Body, MAX_SEQ as N)]` | Items under [`#[share]`](share), or types and exports of other blocks |
/// | `#![export(THREADS)]` | A Rust `const` for each C++ constant, enumerator or macro |
/// | `#![map(Particle = crate::Particle)]` | Your Rust type in place of a generated one |
/// | `#![link("other.cu")]` | A source file, PTX, LTO-IR, a cubin, an object or an archive to link |
/// | `#![embed(sm_80, sm_90)]` | Machine code to put in the binary, which then needs no NVRTC |
/// | `#![vis(pub(crate))]` | The visibility of the generated items. Default: `pub`. |
pub use target::cuda;

/// Makes a kernel from a Rust signature and a C++ body.
///
/// ```no_run
/// use cuda_inline::{Grid, kernel};
///
/// /// Computes y = a * x.
/// #[kernel(unsafe(grid = Grid::covering(y.len()), requires(x.len() == y.len())))]
/// fn scale(a: f32, x: &[f32], y: &mut [f32]) {
///     cuda! {
///         size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
///         if (i < y.size()) y[i] = a * x[i];
///     }
/// }
///
/// fn main() -> cuda_inline::Result<()> {
///     let stream = cuda_inline::context(0)?.default_stream();
///     let x = stream.clone_htod(&[1.0f32; 1000])?;
///     let mut y = stream.alloc_zeros::<f32>(1000)?;
///     scale().call((2.0, &x, &mut y))
/// }
/// ```
///
/// The function loses its parameters, and returns a handle like those of [`cuda!`]. Its generics
/// become template parameters. A parameter is a scalar, a vector or half type, a type under
/// [`#[share]`](share) or from a `cuda!` block, a [`Ptr`], `&[T]` or `&mut [T]`, or an `Option` of a
/// slice, which tests false in the body when it is absent.
///
/// In the body a slice has `size()`, `data()` and `[]`. In a debug build `[]` is checked: the launch
/// then waits for the kernel, and a bad index is an [`Error::OutOfBounds`].
///
/// # Arguments
///
/// | Argument | Meaning |
/// |---|---|
/// | `launch_bounds(256)`, `cluster_dims(2)` | `__launch_bounds__` and `__cluster_dims__` |
/// | `include("common.cuh", "<cub/cub.cuh>")` | Headers to put before the kernel |
/// | `helpers { … }`, `helpers(r#"…"#)` | C++ to put after those |
/// | `check_bounds(true)`, `check_bounds(false)` | Whether `[]` is checked, in any build |
/// | `shared_bytes("N * sizeof(T)")` | Its dynamic shared memory |
/// | `import(…)`, `nvrtc(…)`, `arch(…)`, `instance(…)`, `variants(…)`, `link(…)`, `embed(…)` | As the settings of [`cuda!`] |
/// | `unsafe(grid = …, requires(…))` | Adds the safe call |
///
/// # The safe call
///
/// With `unsafe(…)` you vouch that the body is sound on that [`Grid`] for any arguments that meet
/// the conditions. The handle gains `call(args)`, `call_on(&stream, args)` and, with the feature
/// `emulator`, `emulate_call(args)`. They return [`Error::Condition`] if a condition is false or
/// its arithmetic overflows.
///
/// The expressions are Rust, made of names, literals, operators and calls. They see the parameters
/// and const generics, and of a slice, `len()` and `is_empty()`; of an optional one, `is_some()` and
/// `is_none()` too. The signature cannot name a `Ptr`.
pub use target::kernel;

/// Lets kernels use a Rust constant, a `#[repr(C)]` struct, or an enum without fields.
///
/// ```no_run
/// use cuda_inline::{Grid, cuda, float3, share};
///
/// #[share]
/// const TRAIL: usize = 8;
///
/// #[share]
/// #[repr(C)]
/// #[derive(Clone, Copy, Default)]
/// struct Body {
///     at: float3,
///     heights: [f32; TRAIL],
/// }
///
/// cuda! {
///     #![import(Body)]
///
///     __global__ void remember(int step, Body* bodies) {
///         Body& body = bodies[threadIdx.x];
///         body.heights[step % TRAIL] = body.at.z;
///     }
/// }
///
/// fn main() -> cuda_inline::Result<()> {
///     let stream = cuda_inline::context(0)?.default_stream();
///     let mut bodies = stream.clone_htod(&[Body::default(); 32])?;
///     // SAFETY: there is one thread for each body.
///     unsafe { remember().launch(Grid::new(1, 32), (0, &mut bodies)) }
/// }
/// ```
///
/// A [`cuda!`] block takes the item with `#![import(path)]`, and what it depends on comes along. A
/// [`#[kernel]`](kernel) has `import(path)`, and needs none for a type in its signature.
///
/// | Item | Must be | In C++ |
/// |---|---|---|
/// | A constant | Made of literals, operators, other shared constants and the like | A `constexpr` of the same type and bits |
/// | A struct | `#[repr(C)]` and `Copy`, of numbers, vector and half types, arrays, [`Ptr`]s, and shared or generated types | A struct of the same layout |
/// | An enum | `#[repr(u32)]` or the like, and `Copy` | An `enum class` |
///
/// A struct becomes a [`DeviceType`]. A Rust enum, and a struct that holds one, go to a kernel by
/// value only, since a kernel could store a number that is none of the variants.
pub use target::share;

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
    Arg, Buffer, BufferMut, Bytes, Compiled, Config, DeviceType, Dims, Error, FaultKind, Graph,
    Grid, GridOn, Holding, Kernel, Null, Occupancy, Origin, Program, ProgramKernel, Ptr, ReadOnly,
    Resources, Result, Swizzle, TensorElement, TensorMap, TensorMapBuilder, Timing, Variable,
    context, is_virtual, packed::*, preload_all, time, use_virtual_gpu, vector::*,
};
#[cfg(feature = "tuner")]
#[doc(inline)]
pub use cuda_inline_runtime::{Trial, Tuner};

include!(concat!(env!("OUT_DIR"), "/watch.rs"));

/// What generated code calls. It is no part of the interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::target::resume;
    pub use cuda_inline_macros::{Share, replace_with_link, watch_in};
    pub use cuda_inline_runtime::__private::*;
}
