//! Compiling many small kernels one by one, and all at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow, ensure};
use cuda_inline::{Kernel, cuda, preload_all};

use super::{interleave, timed};
use crate::floor::{Nvrtc, Recipe};
use crate::lane::{LENGTH, ONE_BLOCK};
use crate::machine::{Machine, cores};

pub const KERNELS: usize = 32;
const ROUNDS: usize = 3;
const SOURCE: &str = include_str!("../../kernels/numbered.cu");

cuda! {
    #include "kernels/numbered.cu"
}

enum Way {
    OneByOne,
    AtOnce,
    /// NVRTC alone on so many threads, which shows how far it scales.
    Bare(usize),
}

pub fn measure(machine: &Machine) -> Result<()> {
    let (context, nvrtc) = (&machine.context, Recipe::of(machine)?.load()?);
    let stream = context.default_stream();
    let ways = [
        ("one by one, floor", Way::Bare(1)),
        ("at once, floor", Way::Bare(cores())),
        ("one by one, cuda-inline", Way::OneByOne),
        ("at once, cuda-inline", Way::AtOnce),
    ];
    // No number is used twice, so every kernel is compiled.
    let (mut unused, mut warm_ups) = (1.., ways.len());
    interleave(&ways, ROUNDS, |way| {
        // Warming up one thread takes one kernel.
        let is_short = warm_ups > 0 && matches!(way, Way::OneByOne | Way::Bare(1));
        warm_ups = warm_ups.saturating_sub(1);
        let count = if is_short { 1 } else { KERNELS };
        let numbers: Vec<usize> = unused.by_ref().take(count).collect();
        let handles = numbers.iter().map(|it| add_number().define("NUMBER", it));
        let handles: Vec<_> = handles.collect();
        let kernels: Vec<&Kernel> = handles.iter().map(|handle| &**handle).collect();

        let time = match way {
            Way::Bare(threads) => return timed(|| compile_bare(&nvrtc, &numbers, *threads)),
            Way::OneByOne => timed(|| kernels.iter().try_for_each(|it| Ok(it.preload(context)?))),
            Way::AtOnce => timed(|| Ok(preload_all(context, &kernels)?)),
        }?;

        let mut y = stream.alloc_zeros::<f32>(LENGTH as usize)?;
        for handle in handles {
            // SAFETY: the buffer holds `LENGTH` floats.
            unsafe { handle.launch(ONE_BLOCK, (LENGTH, &mut y)) }?;
        }
        let sum = numbers.iter().sum::<usize>() as f32;
        let is_right = stream.clone_dtoh(&y)?.iter().all(|&it| it == sum);
        ensure!(is_right, "the preloaded kernels gave a wrong result");
        Ok(time)
    })
}

fn compile_bare(nvrtc: &Nvrtc, numbers: &[usize], threads: usize) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = || {
        while let Some(number) = numbers.get(next.fetch_add(1, Ordering::Relaxed)) {
            nvrtc.cubin(&format!("#define NUMBER {number}\n{SOURCE}"))?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        let mut results = threads.into_iter().map(|thread| thread.join());
        results.try_for_each(|result| result.map_err(|_| anyhow!("a thread panicked"))?)
    })
}
