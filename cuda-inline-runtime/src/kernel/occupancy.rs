//! How many blocks of a kernel run at once.

use std::ffi::c_int;
use std::ptr::null_mut;

use cuda_inline_model::limits::WARP;
use cudarc::driver::CudaContext;
use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::{self, CUcontext, CUfunction, CUresult};

use super::config::{cluster_attribute, launch_config};
use crate::Result;
use crate::base::device;
use crate::base::driver::ask;
use crate::grid::geometry::Geometry;

/// How many blocks of a kernel a GPU can run at once.
///
/// ```no_run
/// # use cuda_inline::Grid;
/// # cuda_inline::cuda! { __global__ void clear(float* x) { x[threadIdx.x] = 0; } }
/// # fn main() -> cuda_inline::Result<()> {
/// let context = cuda_inline::context(0)?;
/// let occupancy = clear().occupancy(&context, 256, 0)?;
/// // As many blocks as can run at once.
/// let grid = Grid::new(occupancy.resident_blocks, 256).cooperative();
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Occupancy {
    /// On one multiprocessor.
    pub blocks_per_multiprocessor: u32,
    /// On all the multiprocessors of the context, in whole clusters if the kernel has its own: the
    /// most that a cooperative launch can have. Like [`Grid::new`](crate::Grid::new), it counts
    /// clusters if the kernel has `__block_size__`.
    pub resident_blocks: u32,
    /// The share of those multiprocessors' warps that they fill, from 0 to 1.
    pub fraction: f32,
}

impl Occupancy {
    /// Without clusters. The function must be loaded in `context`, and that must be current.
    pub(super) fn of(
        function: CUfunction,
        block: [u32; 3],
        shared_bytes: usize,
        context: &CudaContext,
    ) -> Result<Occupancy> {
        let threads: u32 = block.iter().product();
        let count = sys::cuOccupancyMaxActiveBlocksPerMultiprocessor;
        // SAFETY: the function is loaded in the current context.
        let blocks =
            unsafe { ask(|it| count(it, function, threads as c_int, shared_bytes)) }? as u32;
        let capacity = context.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
        Ok(Occupancy {
            blocks_per_multiprocessor: blocks,
            resident_blocks: blocks * multiprocessors(context)?,
            fraction: (blocks * threads.next_multiple_of(WARP)) as f32 / capacity as f32,
        })
    }

    /// A cluster lies within one group of multiprocessors, so some of them may stay empty.
    pub(super) fn limit_to(&mut self, clusters: u32, cluster: [u32; 3], counts_clusters: bool) {
        let blocks = clusters * cluster.iter().product::<u32>();
        self.fraction *= blocks as f32 / self.resident_blocks.max(1) as f32;
        self.resident_blocks = if counts_clusters { clusters } else { blocks };
    }
}

/// In the current context, where the function must be loaded.
pub(super) fn resident_clusters(
    function: CUfunction,
    block: [u32; 3],
    cluster: [u32; 3],
    shared_bytes: usize,
) -> Result<u32> {
    let geometry = Geometry {
        blocks: cluster,
        block,
        cluster: Some(cluster),
        shared_bytes,
    };
    let attributes = &mut [cluster_attribute(cluster)];
    let config = launch_config(&geometry, null_mut(), attributes);
    // SAFETY: the function is loaded, and `attributes` outlives the call.
    Ok(unsafe { ask(|it| sys::cuOccupancyMaxActiveClusters(it, function, &config)) }? as u32)
}

fn multiprocessors(context: &CudaContext) -> Result<u32> {
    let of_gpu = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as u32;
    let own = (!context.is_primary()).then(|| share_of(context));
    Ok(own.flatten().unwrap_or(of_gpu))
}

/// How many multiprocessors a green context has. Those came with CUDA 12.4.
fn share_of(context: &CudaContext) -> Option<u32> {
    /// `CUdevResource`, with room for it to grow.
    #[repr(C, align(8))]
    struct Resource {
        head: [u8; 96],
        multiprocessors: u32,
        tail: [u8; 412],
    }
    const OF_MULTIPROCESSORS: u32 = 1;
    type Get = unsafe extern "C" fn(CUcontext, *mut Resource, u32) -> CUresult;

    // SAFETY: that is the function's signature, and zero is a value of every field.
    unsafe {
        let get: Get = device::newer_function("cuCtxGetDevResource")?;
        let mut resource: Resource = std::mem::zeroed();
        let status = get(context.cu_ctx(), &mut resource, OF_MULTIPROCESSORS);
        status.result().ok().map(|()| resource.multiprocessors)
    }
}
