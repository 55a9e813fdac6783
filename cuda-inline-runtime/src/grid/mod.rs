//! How many threads a launch has, and where it runs.

pub mod geometry;

use std::sync::Arc;

use cudarc::driver::{CudaStream, LaunchConfig};

/// The shape of a launch.
///
/// Nothing is checked until the launch, which refuses a negative or oversized size with an error.
/// A grid without blocks does nothing.
///
/// ```
/// # use cuda_inline::Grid;
/// // 10 blocks of 256 threads.
/// let exact = Grid::new(10, 256);
/// // A thread for each pixel, in as many blocks of 16 by 16 as that takes.
/// let image = Grid::covering((1920, 1080)).block((16, 16)).shared_bytes(1024);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Grid {
    /// Counts threads if `covers`, and blocks otherwise.
    size: [i64; 3],
    covers: bool,
    block: Option<[i64; 3]>,
    pub(crate) cluster: Option<[i64; 3]>,
    shared_bytes: Option<usize>,
    pub(crate) cooperative: bool,
    pub(crate) overlaps_previous: bool,
    pub(crate) allows_races: bool,
    pub(crate) step_limit: Option<u64>,
}

impl Grid {
    /// `<<<blocks, threads>>>`. As there, `blocks` counts clusters if the kernel has `__block_size__`.
    #[inline]
    pub fn new(blocks: impl Dims, threads: impl Dims) -> Grid {
        Grid {
            covers: false,
            ..Grid::covering(blocks).block(threads)
        }
    }

    /// At least this many threads, in blocks of a size that the kernel can run well: 256 threads,
    /// or fewer if its registers or launch bounds ask for that, or its `__block_size__`.
    #[inline]
    pub fn covering(threads: impl Dims) -> Grid {
        Grid {
            size: threads.xyz(),
            covers: true,
            block: None,
            cluster: None,
            shared_bytes: None,
            cooperative: false,
            overlaps_previous: false,
            allows_races: false,
            step_limit: None,
        }
    }

    /// Fixes the threads of each block.
    #[inline]
    pub fn block(mut self, threads: impl Dims) -> Grid {
        self.block = Some(threads.xyz());
        self
    }

    /// Gives each block this much dynamic shared memory, in place of what `#![shared_bytes]` says.
    /// The kernel is opted in to more than 48 KiB as needed.
    pub fn shared_bytes(mut self, bytes: usize) -> Grid {
        self.shared_bytes = Some(bytes);
        self
    }

    /// Groups the blocks into clusters of this many (sm_90 and later). A covering grid is rounded
    /// up to whole clusters.
    pub fn cluster(mut self, blocks: impl Dims) -> Grid {
        self.cluster = Some(blocks.xyz());
        self
    }

    /// Runs every block at once, so that the kernel can synchronise the grid.
    /// [`Occupancy::resident_blocks`](crate::Occupancy::resident_blocks) says how many fit.
    pub fn cooperative(mut self) -> Grid {
        self.cooperative = true;
        self
    }

    /// Lets the kernel start before the previous one on the stream has ended (programmatic
    /// dependent launch). It must call `cudaGridDependencySynchronize()` before it touches that
    /// kernel's results. Before sm_90 this has no effect.
    pub fn overlap_previous(mut self) -> Grid {
        self.overlaps_previous = true;
        self
    }

    /// Says that the kernel races on purpose, so that neither `emulate` nor the virtual GPU reports
    /// its races, with its own threads or with other streams. A real GPU ignores this.
    pub fn allow_races(mut self) -> Grid {
        self.allows_races = true;
        self
    }

    /// Sets how many instructions a warp may run under `emulate` or on the virtual GPU. A real GPU
    /// ignores this.
    pub fn step_limit(mut self, steps: u64) -> Grid {
        self.step_limit = Some(steps);
        self
    }

    /// Runs on `stream`. Without this, a launch runs on the stream of its first written buffer, or
    /// else of its first buffer.
    pub fn on(self, stream: &Arc<CudaStream>) -> GridOn {
        let stream = Arc::clone(stream);
        GridOn { grid: self, stream }
    }

    /// Whether it asks for more than a size and shared memory.
    #[inline]
    fn has_options(&self) -> bool {
        let has_checks = self.allows_races || self.step_limit.is_some();
        self.cluster.is_some() || self.cooperative || self.overlaps_previous || has_checks
    }

    /// Whether there is nothing to run. That needs no kernel, and no stream.
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.size.contains(&0) && self.size.iter().all(|&size| size >= 0)
    }
}

impl From<LaunchConfig> for Grid {
    #[inline]
    fn from(config: LaunchConfig) -> Grid {
        let grid = Grid::new(config.grid_dim, config.block_dim);
        match config.shared_mem_bytes {
            0 => grid,
            bytes => grid.shared_bytes(bytes as usize),
        }
    }
}

/// A [`Grid`] with its stream, from [`Grid::on`].
///
/// ```no_run
/// # use cuda_inline::Grid;
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let mut x = stream.alloc_zeros::<f32>(32)?;
/// let side = stream.context().new_stream()?;
/// // SAFETY: there is one thread for each element.
/// unsafe { clear().launch(Grid::new(1, 32).on(&side), (&mut x,)) }?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct GridOn {
    grid: Grid,
    stream: Arc<CudaStream>,
}

/// What a launch takes first: a [`Grid`], a [`GridOn`] or cudarc's `LaunchConfig`, or a reference
/// to one.
///
/// ```
/// # use cuda_inline::{Config, Result, cudarc::driver::CudaSlice};
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// unsafe fn clear_on(grid: impl Config, x: &mut CudaSlice<f32>) -> Result<()> {
///     // SAFETY: the caller gives a block no more threads than `x` has elements.
///     unsafe { clear().launch(grid, (x,)) }
/// }
/// # fn main() {}
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not describe a launch",
    note = "use `Grid::covering(threads)` or `Grid::new(blocks, threads)`"
)]
pub trait Config: sealed::Config {}

/// A size in one to three dimensions: a `usize`, `u64`, `u32` or `i32`, or a pair or triple of
/// them.
///
/// ```
/// # use cuda_inline::Grid;
/// assert_eq!(Grid::new(8, 128usize), Grid::new((8, 1), (128u32, 1, 1)));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a size",
    note = "use a `usize`, `u64`, `u32` or `i32`, or a pair or triple of them"
)]
pub trait Dims: sealed::Dims {}

pub(crate) mod sealed {
    use super::*;

    pub trait Config {
        fn grid(&self) -> Grid;

        fn named_stream(&self) -> Option<&Arc<CudaStream>> {
            None
        }
    }

    pub trait Dims {
        fn xyz(self) -> [i64; 3];
    }

    pub trait Size {
        fn widen(self) -> i64;
    }
}

impl Config for Grid {}
impl sealed::Config for Grid {
    #[inline]
    fn grid(&self) -> Grid {
        *self
    }
}

impl Config for LaunchConfig {}
impl sealed::Config for LaunchConfig {
    #[inline]
    fn grid(&self) -> Grid {
        Grid::from(*self)
    }
}

impl Config for GridOn {}
impl sealed::Config for GridOn {
    #[inline]
    fn grid(&self) -> Grid {
        self.grid
    }

    #[inline]
    fn named_stream(&self) -> Option<&Arc<CudaStream>> {
        Some(&self.stream)
    }
}

impl<C: Config> Config for &C {}
impl<C: Config> sealed::Config for &C {
    fn grid(&self) -> Grid {
        C::grid(self)
    }

    fn named_stream(&self) -> Option<&Arc<CudaStream>> {
        C::named_stream(self)
    }
}

macro_rules! sizes {
    ($($size:ty),+) => {$(
        impl sealed::Size for $size {
            #[inline]
            fn widen(self) -> i64 {
                // Anything this large is refused whatever its exact value.
                (self as i128).min(i64::MAX.into()) as i64
            }
        }

        impl Dims for $size {}
        impl sealed::Dims for $size {
            #[inline]
            fn xyz(self) -> [i64; 3] {
                [sealed::Size::widen(self), 1, 1]
            }
        }
    )+};
}

sizes!(usize, u64, u32, i32);

impl<X: sealed::Size, Y: sealed::Size> Dims for (X, Y) {}
impl<X: sealed::Size, Y: sealed::Size> sealed::Dims for (X, Y) {
    fn xyz(self) -> [i64; 3] {
        [self.0.widen(), self.1.widen(), 1]
    }
}

impl<X: sealed::Size, Y: sealed::Size, Z: sealed::Size> Dims for (X, Y, Z) {}
impl<X: sealed::Size, Y: sealed::Size, Z: sealed::Size> sealed::Dims for (X, Y, Z) {
    fn xyz(self) -> [i64; 3] {
        [self.0.widen(), self.1.widen(), self.2.widen()]
    }
}
