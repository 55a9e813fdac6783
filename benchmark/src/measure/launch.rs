//! The host's time for one launch of a loaded kernel.

use std::sync::{Arc, Barrier};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use cuda_inline::{Grid, Tuner, cuda};
use cudarc::driver::{CudaFunction, result};
use cudarc::nvrtc::Ptx;

use super::{BATCH, interleave, timed};
use crate::floor::LENGTH;
use crate::floor::{Recipe, Saxpy};
use crate::lane::{Lane, ONE_BLOCK, SAXPY, saxpy};
use crate::machine::Machine;

const ROUNDS: usize = 1001;
const THREADS: usize = 8;
const THREADED_ROUNDS: usize = 201;

cuda! {
    #![nvrtc("-DUNUSED=0")]
    #![instance("axpy<float>")]
    template <typename T>
    __global__ void axpy(int n, T a, const T* x, T* y) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) y[i] += a * x[i];
    }
}

#[derive(Clone, Copy)]
enum Way<'a> {
    Bare(Saxpy),
    /// With the one other driver call that cuda-inline and cudarc make.
    BareInContext(Saxpy),
    Cudarc(&'a CudaFunction),
    Plain,
    Template,
    Covering,
    Tuned(&'a Tuner<u32, (i32, i32, i32)>),
    Defined,
}

pub fn measure(machine: &Machine) -> Result<()> {
    let context = &machine.context;
    let cubin = Recipe::of(machine)?.load()?.cubin(SAXPY)?;
    let (function, kernel) = (Saxpy::from_module(&cubin)?, Saxpy::from_library(&cubin)?);
    let module = context.load_module(Ptx::from_binary(cubin))?;
    let theirs = module.load_function("saxpy")?;

    let tuner = Tuner::new("saxpy", [1, 2]);

    // This comes first, because the first new stream turns cudarc's event tracking on for good.
    let ways = [
        ("floor", Way::Bare(function)),
        ("floor again, to show the noise", Way::Bare(function)),
        ("floor with a CUkernel", Way::Bare(kernel)),
        ("floor with its CUfunction", Way::Bare(kernel.in_context()?)),
        (
            "floor with that and cuCtxGetCurrent",
            Way::BareInContext(kernel.in_context()?),
        ),
        ("cuda-inline", Way::Plain),
        ("cuda-inline, template", Way::Template),
        ("cuda-inline, Grid::covering", Way::Covering),
        ("cuda-inline, tuned", Way::Tuned(&tuner)),
        ("cuda-inline, define", Way::Defined),
        ("cudarc", Way::Cudarc(&theirs)),
    ];
    alone(Lane::new(context.default_stream())?, &ways)?;

    let ways = |setting: &str| {
        [
            (format!("{setting}, floor"), Way::Bare(function)),
            (format!("{setting}, cuda-inline"), Way::Plain),
            (format!("{setting}, cudarc"), Way::Cudarc(&theirs)),
        ]
    };
    let new_lane = || Lane::new(context.new_stream()?);
    alone(new_lane()?, &ways("tracking"))?;
    let lanes = (0..THREADS).map(|_| new_lane()).collect::<Result<_>>()?;
    together(lanes, &ways("threads"))
}

fn alone(mut lane: Lane, ways: &[(impl AsRef<str>, Way)]) -> Result<()> {
    interleave(ways, ROUNDS, |&way| batch(&mut lane, way))?;
    lane.check(ways.len() * (ROUNDS + 1) * BATCH as usize)
}

/// Every lane gets a thread, and all launch at once. A sample is the mean over the threads.
fn together(mut lanes: Vec<Lane>, ways: &[(String, Way)]) -> Result<()> {
    let barrier = Barrier::new(lanes.len());
    interleave(ways, THREADED_ROUNDS, |&way| {
        let work = |lane: &mut Lane| {
            let bound = lane.stream.context().bind_to_thread();
            barrier.wait();
            bound?;
            batch(lane, way)
        };
        thread::scope(|scope| {
            let threads = lanes.iter_mut().map(|lane| scope.spawn(move || work(lane)));
            let times = threads.collect::<Vec<_>>().into_iter().map(|thread| {
                let time = thread.join().map_err(|_| anyhow!("a thread panicked"))??;
                Ok(time / THREADS as u32)
            });
            times.sum()
        })
    })?;
    let launches = ways.len() * (THREADED_ROUNDS + 1) * BATCH as usize;
    lanes.iter().try_for_each(|lane| lane.check(launches))
}

/// The time per launch of a batch, without the wait that follows it.
fn batch(lane: &mut Lane, way: Way) -> Result<Duration> {
    let time = match way {
        Way::Bare(function) => repeat(|| lane.launch_bare(function)),
        Way::BareInContext(function) => repeat(|| {
            result::ctx::get_current()?;
            lane.launch_bare(function)
        }),
        Way::Cudarc(function) => repeat(|| lane.launch_cudarc(function)),
        Way::Plain => repeat(|| Ok(lane.launch_ours()?)),
        Way::Template => repeat(|| {
            let arguments = (LENGTH, 1.0, &lane.x, &mut lane.y);
            // SAFETY: both buffers hold `LENGTH` floats.
            Ok(unsafe { axpy::<f32>().launch(ONE_BLOCK, arguments) }?)
        }),
        Way::Covering => repeat(|| {
            let arguments = (LENGTH, 1.0, &lane.x, &mut lane.y);
            // SAFETY: as above.
            Ok(unsafe { saxpy().launch(Grid::covering(LENGTH), arguments) }?)
        }),
        Way::Tuned(tuner) => {
            let stream = Arc::clone(&lane.stream);
            repeat(|| {
                Ok(tuner
                    .run(&stream, (LENGTH, 1, 1), |_| lane.launch_ours())
                    .map(drop)?)
            })
        }
        Way::Defined => repeat(|| {
            let arguments = (LENGTH, 1.0, &lane.x, &mut lane.y);
            // SAFETY: as above.
            Ok(unsafe {
                axpy::<f32>()
                    .define("UNUSED", 1)
                    .launch(ONE_BLOCK, arguments)
            }?)
        }),
    }?;
    lane.stream.synchronize()?;
    Ok(time / BATCH)
}

fn repeat(mut launch: impl FnMut() -> Result<()>) -> Result<Duration> {
    timed(|| (0..BATCH).try_for_each(|_| launch()))
}
