//! One start: from a ready context, with its buffers filled, to a finished launch.

use std::path::PathBuf;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::figures::emit;
use crate::floor::{Recipe, Saxpy};
use crate::lane::{Lane, SAXPY, saxpy};
use crate::machine::Machine;

/// The end of each step. Nothing is printed or allocated until the last.
struct Laps(Vec<(&'static str, Instant)>);

impl Laps {
    fn end(&mut self, step: &'static str) {
        self.0.push((step, Instant::now()));
    }
}

/// Times `launch` and the wait for its result.
fn start(machine: &Machine, launch: impl FnOnce(&mut Lane, &mut Laps) -> Result<()>) -> Result<()> {
    let mut lane = Lane::new(machine.context.default_stream())?;
    let mut laps = Laps(Vec::with_capacity(16));
    let began = Instant::now();
    launch(&mut lane, &mut laps)?;
    laps.end("first launch");
    lane.stream.synchronize()?;
    laps.end("wait");
    emit("", began.elapsed());

    let mut previous = began;
    for (step, end) in laps.0 {
        emit(step, end - previous);
        previous = end;
    }
    lane.check(1)
}

/// Where the cold floor leaves its cubin for the warm one.
fn cubin_path() -> Result<PathBuf> {
    let home = env::var_os("XDG_CACHE_HOME").context("XDG_CACHE_HOME is not set")?;
    Ok(PathBuf::from(home).join("saxpy.cubin"))
}

pub fn floor_cold(machine: &Machine) -> Result<()> {
    let (recipe, mut cubin) = (Recipe::of(machine)?, Vec::new());
    start(machine, |lane, laps| {
        let nvrtc = recipe.load()?;
        laps.end("load NVRTC");
        cubin = nvrtc.cubin(SAXPY)?;
        laps.end("compile");
        let function = Saxpy::from_module(&cubin)?;
        laps.end("load the cubin");
        lane.launch_bare(function)
    })?;
    Ok(fs::write(cubin_path()?, cubin)?)
}

pub fn floor_warm(machine: &Machine) -> Result<()> {
    from_file(machine, Saxpy::from_module)
}

pub fn floor_library(machine: &Machine) -> Result<()> {
    from_file(machine, Saxpy::from_library)
}

fn from_file(machine: &Machine, load: fn(&[u8]) -> Result<Saxpy>) -> Result<()> {
    let path = cubin_path()?;
    start(machine, |lane, laps| {
        let cubin = fs::read(path)?;
        laps.end("read the cubin");
        let function = load(&cubin)?;
        laps.end("load the cubin");
        lane.launch_bare(function)
    })
}

pub fn ours_cold(machine: &Machine) -> Result<()> {
    start(machine, |lane, _| Ok(lane.launch_ours()?))?;
    check_nvrtc_use(true)
}

pub fn ours_warm(machine: &Machine) -> Result<()> {
    start(machine, |lane, _| Ok(lane.launch_ours()?))?;
    check_nvrtc_use(false)
}

/// The warm start in pieces. `compile` keeps nothing, so `preload` fetches once more; the second
/// `compile` shows how much of it that is.
pub fn ours_steps(machine: &Machine) -> Result<()> {
    let arch = machine.arch.to_string();
    start(machine, |lane, laps| {
        machine.toolkit()?;
        laps.end("find the toolkit");
        saxpy().compile(&arch)?;
        laps.end("fetch from the cache");
        saxpy().compile(&arch)?;
        laps.end("fetch again");
        saxpy().preload(&machine.context)?;
        laps.end("fetch again and load");
        Ok(lane.launch_ours()?)
    })?;
    check_nvrtc_use(false)
}

#[cfg(feature = "embed")]
pub fn embedded(machine: &Machine) -> Result<()> {
    use crate::floor::LENGTH;
    use crate::lane::ONE_BLOCK;

    cuda_inline::cuda! {
        #![embed(sm_90)]
        #include "kernels/saxpy.cu"
    }

    if machine.arch.number() != 90 {
        crate::figures::emit_absent();
        return Ok(());
    }
    start(machine, |lane, _| {
        // SAFETY: both buffers hold `LENGTH` floats.
        Ok(unsafe { saxpy().launch(ONE_BLOCK, (LENGTH, 1.0, &lane.x, &mut lane.y)) }?)
    })?;
    check_nvrtc_use(false)
}

#[cfg(not(feature = "embed"))]
pub fn embedded(_: &Machine) -> Result<()> {
    crate::figures::emit_absent();
    Ok(())
}

/// cudarc has no cache, so a warm start gains only from those of NVRTC and the driver.
pub fn cudarc(machine: &Machine) -> Result<()> {
    // Unloading is no part of a start.
    let mut loaded = None;
    start(machine, |lane, laps| {
        let ptx = cudarc::nvrtc::compile_ptx(SAXPY)?;
        laps.end("compile");
        let function = machine.context.load_module(ptx)?.load_function("saxpy")?;
        laps.end("load the PTX");
        lane.launch_cudarc(loaded.insert(function))
    })
}

/// Proves that a cold start compiled, or that a warm one did not.
fn check_nvrtc_use(expected: bool) -> Result<()> {
    // A thread of this name keeps each worker process.
    let threads = fs::read_dir("/proc/self/task")?.flatten();
    let mut names = threads.flat_map(|it| fs::read_to_string(it.path().join("comm")));
    let is_loaded = names.any(|it| it.starts_with("cuda-inline-kee"))
        || fs::read_to_string("/proc/self/maps")?.contains("libnvrtc");
    let kind = if expected { "cold" } else { "warm" };
    ensure!(is_loaded == expected, "the start was not {kind}");
    Ok(())
}
