//! One contestant's way from an empty cache to a workload's result.

use std::ops::Deref;
use std::time::Instant;

use anyhow::{Result, bail};
use cuda_inline::{Kernel, cuda, preload_all};
use cudarc::driver::{CudaSlice, PushKernelArg};
use cudarc::nvrtc::{CompileOptions, Ptx, compile_ptx_with_opts};

use super::timed;
use crate::figures::{emit, emit_result};
use crate::floor::{LENGTH, Recipe};
use crate::lane::ONE_BLOCK;
use crate::machine::Machine;
use crate::workload::{FEW, VARIANTS, Workload, kernels_in};

cuda! { #include "kernels/numbered.cu" }
cuda! { #include "kernels/reduced.cu" }
cuda! { #include "kernels/unused.cu" }
cuda! { #include "kernels/application.cu" }

/// A kernel, and its launch.
struct Step {
    kernel: Box<dyn Deref<Target = Kernel>>,
    launch: Box<Launch>,
}

type Launch = dyn Fn(&mut CudaSlice<f32>) -> cuda_inline::Result<()>;

macro_rules! step {
    ($handle:expr) => {{
        let handle = $handle;
        Step {
            kernel: Box::new(handle),
            // SAFETY: the buffer holds `LENGTH` floats.
            launch: Box::new(move |y| unsafe { handle.launch(ONE_BLOCK, (LENGTH, y)) }),
        }
    }};
}

fn steps(workload: Workload) -> Vec<Step> {
    macro_rules! instances {
        ($($step:literal)+) => { vec![$(step!(add_number_and::<$step>())),+] };
    }
    macro_rules! kernels {
        ($($name:ident)+) => { vec![$(step!($name())),+] };
    }
    let plain = |number: usize| step!(add_number().define("NUMBER", number));
    let with_cub = |number: usize| step!(add_reduced().define("NUMBER", number));
    match workload {
        Workload::Alone => vec![plain(1)],
        Workload::BesideHeaders => kernels!(add_beside),
        Workload::Instances => instances!(
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
        ),
        Workload::Variants => (0..VARIANTS).map(plain).collect(),
        Workload::CubVariants => (0..VARIANTS).map(with_cub).collect(),
        Workload::FewCubVariants => (0..FEW).map(with_cub).collect(),
        Workload::Application | Workload::ApplicationInOneFile => kernels!(
            ramp rotary center gelu blur silu rms_norm transpose square_matrix squash running_mean
            softplus warp_mean dropout sort_values reverse leaky_relu subtract_largest exponentiate
            max_pool quantize mark_changes clip histogram count_above power_law difference sigmoid
            adam_step normalize
        ),
    }
}

pub fn measure(machine: &Machine, workload: Workload, contestant: &str) -> Result<()> {
    let stream = machine.context.default_stream();
    let mut y = stream.alloc_zeros::<f32>(LENGTH as usize)?;
    let recipe = match contestant {
        "floor" => Some(Recipe::with_headers(machine)?),
        _ => None,
    };
    stream.synchronize()?;
    let began = Instant::now();
    match (contestant, recipe) {
        ("at once", _) => ours(machine, workload, true, &mut y)?,
        ("one by one", _) => ours(machine, workload, false, &mut y)?,
        ("cudarc", _) => peer(machine, workload, &mut y, |it| cudarc_ptx(machine, it))?,
        (_, Some(recipe)) => {
            let nvrtc = recipe.load()?;
            peer(machine, workload, &mut y, |it| {
                Ok(Ptx::from_binary(nvrtc.cubin(it)?))
            })?;
        }
        _ => bail!("there is no contestant `{contestant}`"),
    }
    let values = stream.clone_dtoh(&y)?;
    emit("", began.elapsed());
    emit_result(&values);
    Ok(())
}

fn ours(
    machine: &Machine,
    workload: Workload,
    at_once: bool,
    y: &mut CudaSlice<f32>,
) -> Result<()> {
    let steps = steps(workload);
    if at_once {
        let kernels: Vec<&Kernel> = steps.iter().map(|step| &**step.kernel).collect();
        preload_all(&machine.context, &kernels)?;
    }
    in_turn(&steps, |step| Ok((step.launch)(y)?))
}

fn peer(
    machine: &Machine,
    workload: Workload,
    y: &mut CudaSlice<f32>,
    compile: impl Fn(&str) -> Result<Ptx>,
) -> Result<()> {
    let stream = machine.context.default_stream();
    in_turn(&workload.sources(), |source| {
        let module = machine.context.load_module(compile(source)?)?;
        for name in kernels_in(source) {
            let function = module.load_function(name)?;
            let mut launch = stream.launch_builder(&function);
            // SAFETY: every kernel takes these two, and the buffer holds `LENGTH` floats.
            unsafe { launch.arg(&LENGTH).arg(&mut *y).launch(ONE_BLOCK) }?;
        }
        // Unloading is no part of a start.
        std::mem::forget(module);
        Ok(())
    })
}

fn cudarc_ptx(machine: &Machine, source: &str) -> Result<Ptx> {
    let toolkit = machine.toolkit()?;
    let folders = toolkit.include_dirs().iter();
    let options = CompileOptions {
        include_paths: folders.map(|it| it.display().to_string()).collect(),
        options: vec![format!(
            "--gpu-architecture={}",
            machine.arch.virtual_name()
        )],
        ..CompileOptions::default()
    };
    Ok(compile_ptx_with_opts(source, options)?)
}

/// Also reports the times of the first two.
fn in_turn<T>(items: &[T], mut work: impl FnMut(&T) -> Result<()>) -> Result<()> {
    for (index, item) in items.iter().enumerate() {
        let time = timed(|| work(item))?;
        if let Some(part) = ["first", "second"]
            .get(index)
            .filter(|_| items.len() == FEW)
        {
            emit(part, time);
        }
    }
    Ok(())
}
