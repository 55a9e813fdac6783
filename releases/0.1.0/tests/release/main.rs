//! The programs of 0.1.0 on today's crates. Each checks its own values.
//!
//! The candle page's program needs candle, so `scripts/check-packages` builds that one.

// A lint that is newer than these programs must not make anyone edit them.
#![allow(clippy::all, deprecated)]

mod cache;
mod child;

/// Gives each program a module, with a test for each device that it is to run on.
macro_rules! programs {
    ($($name:ident = $path:literal on $($device:ident),+;)+) => {$(
        #[path = "../.."]
        mod $name {
            #[path = $path]
            mod program;
            $(test_on!($device);)+
        }
    )+};
}

macro_rules! test_on {
    (no_gpu) => {
        #[test]
        #[cfg_attr(
            all(windows, target_env = "gnu"),
            ignore = "MinGW's `fma` spoils the references"
        )]
        fn on_no_gpu() {
            let variables = [("CUDA_INLINE_DEVICE", "gpu"), ("CUDA_VISIBLE_DEVICES", "")];
            crate::child::run(program::main, &variables);
        }
    };
    (virtual_gpu) => {
        #[test]
        #[cfg_attr(
            all(windows, target_env = "gnu"),
            ignore = "MinGW's `fma` spoils the references"
        )]
        fn on_virtual_gpu() {
            let main = || crate::require_device(true).map(|()| program::main().unwrap());
            crate::child::run(main, &[("CUDA_INLINE_DEVICE", "virtual")]);
        }
    };
    (gpu) => {
        #[test]
        #[ignore = "needs a real GPU"]
        fn on_gpu() {
            let main = || crate::require_device(false).map(|()| program::main().unwrap());
            crate::child::run(main, &[("CUDA_INLINE_DEVICE", "gpu")]);
        }
    };
}

/// An example that found no device would pass with `emulate` alone.
fn require_device(is_virtual: bool) -> cuda_inline::Result<()> {
    assert_eq!(cuda_inline::is_virtual(), is_virtual);
    cuda_inline::context(0).map(drop)
}

// The virtual GPU lacks tensor maps, clusters and child launches, and would take minutes over the
// sizes that `monte_carlo` and `tune` use for any GPU.
programs! {
    readme = "manual/readme.rs" on virtual_gpu, gpu;
    guide_block = "manual/guide_block.rs" on no_gpu;
    guide_files = "manual/guide_files.rs" on no_gpu;
    guide_templates = "manual/guide_templates.rs" on no_gpu;
    guide_variables = "manual/guide_variables.rs" on virtual_gpu, gpu;
    guide_kernel = "manual/guide_kernel.rs" on no_gpu;
    types_pointers = "manual/types_pointers.rs" on virtual_gpu, gpu;
    types_structs = "manual/types_structs.rs" on no_gpu;
    launching_graphs = "manual/launching_graphs.rs" on virtual_gpu, gpu;
    launching_tensor_maps = "manual/launching_tensor_maps.rs" on gpu;
    launching_program = "manual/launching_program.rs" on virtual_gpu, gpu;
    rustdoc_crate = "manual/rustdoc_crate.rs" on virtual_gpu, gpu;
    rustdoc_cuda = "manual/rustdoc_cuda.rs" on virtual_gpu, gpu;
    rustdoc_kernel = "manual/rustdoc_kernel.rs" on virtual_gpu, gpu;

    fuser = "examples/fuser.rs" on no_gpu, virtual_gpu, gpu;
    hopper = "examples/hopper.rs" on no_gpu, gpu;
    layer_norm = "examples/layer_norm.rs" on no_gpu, virtual_gpu, gpu;
    mandelbrot = "examples/mandelbrot.rs" on no_gpu, virtual_gpu, gpu;
    monte_carlo = "examples/monte_carlo.rs" on no_gpu, gpu;
    nbody = "examples/nbody.rs" on no_gpu, virtual_gpu, gpu;
    recursive = "examples/recursive.rs" on no_gpu, gpu;
    reduce = "examples/reduce.rs" on no_gpu, virtual_gpu, gpu;
    saxpy = "examples/saxpy.rs" on no_gpu, virtual_gpu, gpu;
    softmax = "examples/softmax.rs" on no_gpu, virtual_gpu, gpu;
    stencil = "examples/stencil.rs" on no_gpu, virtual_gpu, gpu;
    tune = "examples/tune.rs" on no_gpu, gpu;
}

/// This one is made of tests.
#[rustfmt::skip]
#[path = "../../manual/debugging.rs"]
mod debugging;
