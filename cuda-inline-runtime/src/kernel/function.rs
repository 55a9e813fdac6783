//! A kernel loaded for one GPU: what it allows, and the driver call that starts it.

use std::ffi::{c_int, c_void};
use std::mem;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use cuda_inline_compiler::Arch;
use cuda_inline_compiler::block::Unseen;
use cudarc::driver::sys::CUdevice_attribute::*;
use cudarc::driver::sys::CUfunction_attribute::{self, *};
use cudarc::driver::sys::CUlaunchAttributeID::*;
use cudarc::driver::sys::CUresult::{CUDA_ERROR_INVALID_CLUSTER_SIZE, CUDA_ERROR_INVALID_VALUE};
use cudarc::driver::sys::{self, CUfunction, CUkernel, CUlaunchAttribute};
use cudarc::driver::{CudaContext, CudaStream, DriverError};

use super::config::{cluster_attribute, launch_config};
use super::occupancy::{Occupancy, resident_clusters};
use crate::base::Cause;
use crate::base::driver::{self, ask};
use crate::grid::geometry::{Demands, Geometry};
use crate::module::Module;
use crate::{Compiled, Error, Grid, Result};

/// The first architecture with clusters and programmatic dependent launch.
const HOPPER: u32 = 90;

/// A larger cluster needs an opt-in, and not every GPU has it.
const PORTABLE_CLUSTER: u32 = 8;

pub(crate) struct Function {
    /// A `CUkernel` belongs to no context, so it outlives any.
    handle: CUkernel,
    /// Its handle in the context that loaded it, which spares the driver a look-up at each launch.
    /// The `Weak` keeps any later context from having that address.
    as_loaded: (Weak<CudaContext>, CUfunction),
    pub module: Arc<Module>,
    pub demands: Demands,
    pub unseen: Vec<Unseen>,
    device: Arch,
    /// Whether a launch needs nothing before or after the driver's call.
    is_plain: bool,
    /// The dynamic shared memory that it may have without a further opt-in.
    shared_bytes_granted: AtomicUsize,
}

// SAFETY: the driver lets any thread use a `CUkernel`, and `module` keeps it loaded.
unsafe impl Send for Function {}
// SAFETY: as above.
unsafe impl Sync for Function {}

impl Function {
    pub fn load(compiled: &Compiled, context: &Arc<CudaContext>) -> Result<Function> {
        let handle = compiled.module.loaded()?.kernel(compiled.lowered_name())?;
        let device = driver::arch(context)?;
        let block = compiled
            .module
            .artifact
            .fixed_block(compiled.lowered_name());
        let max_threads = match block {
            Some(block) => block.threads.iter().product(),
            None => get_attribute(handle, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, context)?,
        };
        let demands = Demands {
            max_threads,
            block,
            cluster: required_cluster(handle, device, context)?,
            shared_bytes: compiled.symbol.shared_bytes.unwrap_or(0) as usize,
        };
        let manifest = &compiled.module.manifest;
        let is_plain = manifest.plan.variables.is_empty()
            && !manifest.checks_bounds
            && !driver::is_profiling()
            && !driver::waits_after_launch();
        Ok(Function {
            handle,
            as_loaded: (Arc::downgrade(context), in_current_context(handle)?),
            module: Arc::clone(&compiled.module),
            demands,
            unseen: compiled.symbol.unseen.clone(),
            device,
            is_plain,
            shared_bytes_granted: AtomicUsize::new(0),
        })
    }

    /// Its handle in the thread's current context.
    pub fn in_current_context(&self) -> Result<CUfunction> {
        in_current_context(self.handle)
    }

    #[inline]
    fn handle_for(&self, context: &Arc<CudaContext>) -> CUfunction {
        match &self.as_loaded {
            (first, function) if first.as_ptr() == Arc::as_ptr(context) => *function,
            // The driver takes a `CUkernel` for a `CUfunction`.
            _ => self.handle.cast(),
        }
    }

    fn set_attribute(
        &self,
        attribute: CUfunction_attribute,
        value: usize,
        context: &CudaContext,
    ) -> Result<()> {
        // SAFETY: the kernel is loaded.
        let status = unsafe {
            sys::cuKernelSetAttribute(attribute, value as c_int, self.handle, context.cu_device())
        };
        Ok(status.result()?)
    }

    /// The geometry of a launch that is valid, and needs no opt-in, attribute or check.
    #[inline(always)]
    pub fn plain_geometry(&self, grid: &Grid) -> Option<Geometry> {
        let geometry = Geometry::plain(grid, &self.demands).filter(|_| self.is_plain)?;
        let granted = self.shared_bytes_granted.load(Ordering::Acquire);
        (geometry.shared_bytes <= granted).then_some(geometry)
    }

    /// Makes the opt-ins that `geometry` needs, and refuses what the GPU cannot run.
    #[inline]
    pub fn admit(&self, grid: &Grid, geometry: &Geometry, context: &CudaContext) -> Result<()> {
        self.grant_shared_bytes(geometry.shared_bytes, context)?;
        if let Some(cluster) = geometry.cluster {
            self.admit_cluster(cluster, context)?;
        }
        if grid.cooperative {
            self.admit_cooperative(geometry, context)?;
        }
        Ok(())
    }

    #[inline]
    fn grant_shared_bytes(&self, bytes: usize, context: &CudaContext) -> Result<()> {
        if bytes <= self.shared_bytes_granted.load(Ordering::Acquire) {
            return Ok(());
        }
        self.opt_in_to_shared_bytes(bytes, context)
    }

    #[cold]
    fn opt_in_to_shared_bytes(&self, bytes: usize, context: &CudaContext) -> Result<()> {
        let limit =
            context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as usize;
        let fixed =
            get_attribute(self.handle, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, context)? as usize;
        let most = limit.saturating_sub(fixed);
        if bytes > most {
            return Err(Cause::SharedBytes(bytes, fixed, limit, self.device).into());
        }
        // Always the most, so that threads that race here cannot lower each other's grant.
        let attribute = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
        self.set_attribute(attribute, most, context)?;
        self.shared_bytes_granted.store(most, Ordering::Release);
        Ok(())
    }

    #[cold]
    fn admit_cluster(&self, cluster: [u32; 3], context: &CudaContext) -> Result<()> {
        if self.device.number() < HOPPER {
            return Err(Cause::NoClusters(cluster, HOPPER, self.device).into());
        }
        if cluster.iter().product::<u32>() > PORTABLE_CLUSTER {
            let attribute = CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED;
            self.set_attribute(attribute, 1, context)?;
        }
        Ok(())
    }

    #[cold]
    fn admit_cooperative(&self, geometry: &Geometry, context: &CudaContext) -> Result<()> {
        let Geometry {
            block,
            cluster,
            shared_bytes,
            ..
        } = *geometry;
        let occupancy = self.occupancy(block, cluster, shared_bytes, context)?;
        let blocks: u64 = geometry.blocks.into_iter().map(u64::from).product();
        let resident = occupancy.resident_blocks;
        if blocks > resident.into() {
            let on_each = occupancy.blocks_per_multiprocessor;
            return Err(
                Cause::NotResident(blocks, block.iter().product(), resident, on_each).into(),
            );
        }
        Ok(())
    }

    pub fn occupancy(
        &self,
        block: [u32; 3],
        cluster: Option<[u32; 3]>,
        shared_bytes: usize,
        context: &CudaContext,
    ) -> Result<Occupancy> {
        self.grant_shared_bytes(shared_bytes, context)?;
        let function = self.in_current_context()?;
        let mut occupancy = Occupancy::of(function, block, shared_bytes, context)?;
        if let Some(cluster) = cluster {
            self.admit_cluster(cluster, context)?;
            let clusters = resident_clusters(function, block, cluster, shared_bytes)?;
            occupancy.limit_to(clusters, cluster, self.demands.grid_counts_clusters());
        }
        Ok(occupancy)
    }

    /// Looks for the reason why the driver refused a launch, which is too slow to do beforehand.
    #[cold]
    fn explain(&self, error: DriverError, geometry: &Geometry, context: &CudaContext) -> Error {
        let error = Error::from(error);
        let Error::Driver {
            error: DriverError(CUDA_ERROR_INVALID_VALUE | CUDA_ERROR_INVALID_CLUSTER_SIZE),
            ..
        } = error
        else {
            return error;
        };
        let Geometry {
            block,
            shared_bytes,
            ..
        } = *geometry;
        let Some(cluster) = geometry.cluster else {
            return match get_attribute(
                self.handle,
                CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET,
                context,
            ) {
                Ok(1) => Cause::NoClusterGiven.into(),
                _ => error,
            };
        };
        let count = |function| resident_clusters(function, block, cluster, shared_bytes);
        match self.in_current_context().and_then(count) {
            Ok(1..) => error,
            _ => Cause::ClusterDoesNotFit(cluster, block.iter().product(), shared_bytes).into(),
        }
    }

    /// Queues the kernel.
    ///
    /// # Safety
    ///
    /// `parameters` must point to a valid value for each parameter, the stream's context must be
    /// current, and the kernel must be sound for them.
    #[inline(always)]
    pub unsafe fn start(
        &self,
        grid: &Grid,
        geometry: &Geometry,
        stream: &CudaStream,
        parameters: *mut *mut c_void,
    ) -> Result<()> {
        let context = stream.context();
        let function = self.handle_for(context);
        let stream = stream.cu_stream();
        let [x, y, z] = geometry.blocks;
        let [bx, by, bz] = geometry.block;
        let shared = geometry.shared_bytes as u32;
        // SAFETY: the caller's promise, and `attributes` outlives the call.
        let status = unsafe {
            match self.launch_attributes(grid, geometry) {
                None => sys::cuLaunchKernel(
                    function,
                    x,
                    y,
                    z,
                    bx,
                    by,
                    bz,
                    shared,
                    stream,
                    parameters,
                    null_mut(),
                ),
                Some(mut attributes) => {
                    let config = launch_config(geometry, stream, &mut attributes);
                    sys::cuLaunchKernelEx(&config, function, parameters, null_mut())
                }
            }
        };
        status
            .result()
            .map_err(|error| self.explain(error, geometry, context))
    }

    /// `None` if the launch has no option that `cuLaunchKernel` lacks.
    #[inline]
    fn launch_attributes(
        &self,
        grid: &Grid,
        geometry: &Geometry,
    ) -> Option<[CUlaunchAttribute; 3]> {
        if grid.cluster.is_none() && !grid.cooperative && !grid.overlaps_previous {
            return None;
        }
        // SAFETY: zero is the attribute that the driver ignores.
        let [mut cluster, mut cooperative, mut overlap]: [CUlaunchAttribute; 3] =
            unsafe { mem::zeroed() };
        if let Some(size) = geometry.cluster {
            cluster = cluster_attribute(size);
        }
        if grid.cooperative {
            cooperative.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
            cooperative.value.cooperative = 1;
        }
        if grid.overlaps_previous && self.device.number() >= HOPPER {
            overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            overlap.value.programmaticStreamSerializationAllowed = 1;
        }
        Some([cluster, cooperative, overlap])
    }
}

fn in_current_context(kernel: CUkernel) -> Result<CUfunction> {
    // SAFETY: the kernel is loaded.
    unsafe { ask(|function| sys::cuKernelGetFunction(function, kernel)) }
}

fn required_cluster(
    kernel: CUkernel,
    device: Arch,
    context: &CudaContext,
) -> Result<Option<[u32; 3]>> {
    if device.number() < HOPPER {
        return Ok(None);
    }
    let get = |attribute| get_attribute(kernel, attribute, context);
    let width = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)?;
    let height = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)?;
    let depth = get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)?;
    Ok((width > 0).then_some([width, height.max(1), depth.max(1)]))
}

fn get_attribute(
    kernel: CUkernel,
    attribute: CUfunction_attribute,
    context: &CudaContext,
) -> Result<u32> {
    let device = context.cu_device();
    // SAFETY: the kernel is loaded.
    Ok(unsafe { ask(|it| sys::cuKernelGetAttribute(it, attribute, kernel, device)) }? as u32)
}
