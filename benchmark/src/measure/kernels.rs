//! The GPU's time for large kernels: ours against nvcc's build of the same text, and against a copy.

use std::fs;
use std::io::ErrorKind;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use cuda_inline::{Grid, cuda};
use cudarc::driver::sys::CUevent_flags::CU_EVENT_DEFAULT;
use cudarc::driver::{CudaModule, CudaSlice, CudaStream, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;

use super::{interleave, slices};
use crate::figures::emit_absent;
use crate::machine::Machine;

/// 512 MiB a buffer, which is far more than a GPU's cache holds.
pub const ELEMENTS: usize = 1 << 27;
const SIDE: usize = 2048;
const SUMS: usize = 8192;
const ROUNDS: usize = 21;
const LAUNCHES: u32 = 5;

cuda! {
    #include "kernels/throughput.cu"
}

type Launch<'a> = &'a dyn Fn(&mut CudaSlice<f32>) -> Result<()>;

struct Bench {
    stream: Arc<CudaStream>,
    nvcc: Option<Arc<CudaModule>>,
}

pub fn measure(machine: &Machine) -> Result<()> {
    let bench = Bench {
        stream: machine.context.default_stream(),
        nvcc: build_with_nvcc(machine)?,
    };
    let (x, y) = (random(ELEMENTS, 1), random(ELEMENTS, 2));
    let on_device = bench.stream.clone_htod(&x)?;
    bench.saxpy(&x, &on_device, &y)?;
    bench.slices(&x, &on_device, &y)?;
    bench.reduction(&x, &on_device)?;
    bench.products(&x[..SIDE * SIDE], &y[..SIDE * SIDE])?;

    let mut copy = bench.stream.alloc_zeros::<f32>(ELEMENTS)?;
    let launch: Launch = &|copy| Ok(bench.stream.memcpy_dtod(&on_device, copy)?);
    interleave(&[("copy", launch)], ROUNDS, |it| bench.time(it, &mut copy))
}

impl Bench {
    fn saxpy(&self, x: &[f32], on_device: &CudaSlice<f32>, y: &[f32]) -> Result<()> {
        let (n, a) = (ELEMENTS as i32, 0.5f32);
        let config = config((ELEMENTS / 4 / 256, 1), (256, 1));
        // SAFETY: both buffers hold `n` floats.
        let ours: Launch = &|y| Ok(unsafe { saxpy().launch(config, (n, a, on_device, y)) }?);
        let theirs: Launch = &|y| self.launch_nvccs("saxpy", config, n, Some(a), &[on_device], y);
        self.race_nvcc("saxpy", [ours, theirs], y, |found| is_saxpy(found, a, x, y))
    }

    fn slices(&self, x: &[f32], on_device: &CudaSlice<f32>, y: &[f32]) -> Result<()> {
        let (a, grid) = (0.5f32, Grid::covering(ELEMENTS));
        // SAFETY: both buffers hold `ELEMENTS` floats.
        let pointers: Launch =
            &|y| Ok(unsafe { slices::on_pointers().launch(grid, (ELEMENTS, a, on_device, y)) }?);
        // SAFETY: as above.
        let slices: Launch =
            &|y| Ok(unsafe { slices::on_slices().launch(grid, (a, on_device, y)) }?);
        let builds = [("pointers", pointers), ("slices", slices)];
        self.race(&builds, y, |found| is_saxpy(found, a, x, y))
    }

    fn reduction(&self, x: &[f32], on_device: &CudaSlice<f32>) -> Result<()> {
        let (n, config) = (ELEMENTS as i32, config((SUMS, 1), (256, 1)));
        // SAFETY: there are `n` floats, and a sum for each block.
        let ours: Launch = &|y| Ok(unsafe { reduction().launch(config, (n, on_device, y)) }?);
        let theirs: Launch = &|y| self.launch_nvccs("reduction", config, n, None, &[on_device], y);
        let sum = |values: &[f32]| values.iter().copied().map(f64::from).sum();
        let is_right = |found: &[f32]| is_near(sum(found), sum(x));
        self.race_nvcc("reduction", [ours, theirs], &[f32::NAN; SUMS], is_right)
    }

    fn products(&self, a: &[f32], b: &[f32]) -> Result<()> {
        // Halves hold these exactly, so every product has the same right answer.
        let coarse = |values: &[f32]| Vec::from_iter(values.iter().map(|it| (it * 64.0).floor()));
        let (a, b, n) = (&coarse(a), &coarse(b), SIDE as i32);
        let (left, right) = (&self.stream.clone_htod(a)?, &self.stream.clone_htod(b)?);
        let small = config((SIDE / 32, SIDE / 32), (32, 32));
        let large = config((SIDE / 128, SIDE / 128), (256, 1));
        // SAFETY: each buffer holds `n` by `n` floats.
        let products: [(_, _, Launch); 3] = unsafe {
            [
                ("sgemm", small, &|c| {
                    Ok(sgemm().launch(small, (n, left, right, c))?)
                }),
                ("register_tiled", large, &|c| {
                    Ok(register_tiled().launch(large, (n, left, right, c))?)
                }),
                ("tensor_cores", large, &|c| {
                    Ok(tensor_cores().launch(large, (n, left, right, c))?)
                }),
            ]
        };
        products.into_iter().try_for_each(|(name, config, ours)| {
            let theirs: Launch = &|c| self.launch_nvccs(name, config, n, None, &[left, right], c);
            self.race_products(name, [ours, theirs], a, b)
        })
    }

    fn race_products(&self, name: &str, builds: [Launch; 2], a: &[f32], b: &[f32]) -> Result<()> {
        let expected = |index: usize| {
            let (row, column) = (&a[index / SIDE * SIDE..], &b[index % SIDE..]);
            let pairs = row.iter().zip(column.iter().step_by(SIDE));
            pairs.map(|(&a, &b)| f64::from(a) * f64::from(b)).sum()
        };
        self.race_nvcc(name, builds, &vec![f32::NAN; a.len()], |found| {
            // A prime step reaches every row and column.
            let mut sample = (0..found.len()).step_by(1021);
            found.iter().all(|it| it.is_finite())
                && sample.all(|index| is_near(found[index].into(), expected(index)))
        })
    }

    fn race_nvcc(
        &self,
        kernel: &str,
        [ours, theirs]: [Launch; 2],
        before: &[f32],
        is_right: impl Fn(&[f32]) -> bool,
    ) -> Result<()> {
        let mut builds = vec![(format!("{kernel}, cuda-inline"), ours)];
        if self.nvcc.is_some() {
            builds.push((format!("{kernel}, nvcc"), theirs));
        }
        self.race(&builds, before, is_right)
    }

    /// Checks one launch of each build on an output that holds `before`, then times them.
    fn race(
        &self,
        builds: &[(impl AsRef<str>, Launch)],
        before: &[f32],
        is_right: impl Fn(&[f32]) -> bool,
    ) -> Result<()> {
        let mut output = self.stream.alloc_zeros(before.len())?;
        for (name, launch) in builds {
            self.stream.memcpy_htod(before, &mut output)?;
            launch(&mut output)?;
            let found = self.stream.clone_dtoh(&output)?;
            ensure!(is_right(&found), "{}: wrong result", name.as_ref());
        }
        interleave(builds, ROUNDS, |launch| self.time(launch, &mut output))
    }

    fn time(&self, launch: Launch, output: &mut CudaSlice<f32>) -> Result<Duration> {
        // This keeps the GPU busy while the rest is queued, so the host's time is not counted.
        launch(output)?;
        let start = self.stream.record_event(Some(CU_EVENT_DEFAULT))?;
        (0..LAUNCHES).try_for_each(|_| launch(output))?;
        let end = self.stream.record_event(Some(CU_EVENT_DEFAULT))?;
        Ok(Duration::from_secs_f32(start.elapsed_ms(&end)? / 1e3) / LAUNCHES)
    }

    fn launch_nvccs(
        &self,
        kernel: &str,
        config: LaunchConfig,
        n: i32,
        factor: Option<f32>,
        inputs: &[&CudaSlice<f32>],
        output: &mut CudaSlice<f32>,
    ) -> Result<()> {
        let module = self
            .nvcc
            .as_ref()
            .expect("`race_nvcc` asks only if there is one");
        let function = module.load_function(kernel)?;
        let mut launch = self.stream.launch_builder(&function);
        launch.arg(&n);
        if let Some(factor) = &factor {
            launch.arg(factor);
        }
        for &input in inputs {
            launch.arg(input);
        }
        // SAFETY: each caller passes the same arguments to the typed launch of the same source.
        unsafe { launch.arg(output).launch(config) }?;
        Ok(())
    }
}

/// `None` if there is no nvcc in the toolkit or on the path.
fn build_with_nvcc(machine: &Machine) -> Result<Option<Arc<CudaModule>>> {
    let folder = tempfile::tempdir()?;
    let [source, cubin] = ["throughput.cu", "throughput.cubin"].map(|it| folder.path().join(it));
    fs::write(&source, include_str!("../../kernels/throughput.cu"))?;
    let nvcc = machine.toolkit()?.program("nvcc");
    let status = Command::new(nvcc.unwrap_or_else(|| "nvcc".into()))
        .args(["-cubin", &format!("-arch={}", machine.arch), "-o"])
        .args([&cubin, &source])
        .status();
    if matches!(&status, Err(error) if error.kind() == ErrorKind::NotFound) {
        emit_absent();
        return Ok(None);
    }
    ensure!(status?.success(), "nvcc failed");
    let image = Ptx::from_binary(fs::read(cubin)?);
    Ok(Some(machine.context.load_module(image)?))
}

fn config(blocks: (usize, usize), threads: (u32, u32)) -> LaunchConfig {
    LaunchConfig {
        grid_dim: (blocks.0 as u32, blocks.1 as u32, 1),
        block_dim: (threads.0, threads.1, 1),
        shared_mem_bytes: 0,
    }
}

/// Numbers from 0 to 1, by Knuth's linear congruence. A GPU can run faster on zeros.
pub fn random(count: usize, mut state: u64) -> Vec<f32> {
    let next = |_| {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 40) as f32 / (1 << 24) as f32
    };
    (0..count).map(next).collect()
}

fn is_saxpy(found: &[f32], a: f32, x: &[f32], y: &[f32]) -> bool {
    let expected = x.iter().zip(y).map(|(x, y)| f64::from(a * x + y));
    expected
        .zip(found)
        .all(|(it, &found)| is_near(found.into(), it))
}

fn is_near(found: f64, expected: f64) -> bool {
    (found - expected).abs() <= 2e-5 * expected.abs()
}
