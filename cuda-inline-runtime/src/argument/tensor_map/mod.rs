//! `CUtensorMap`: how the tensor memory accelerator (sm_90 and later) sees a buffer.

mod element;
mod tiling;

use std::{fmt, ptr};

use cudarc::driver::sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR;
use cudarc::driver::sys::{
    self, CUtensorMapFloatOOBfill, CUtensorMapInterleave, CUtensorMapL2promotion,
};
pub use element::TensorElement;
use element::sealed;
pub use tiling::Swizzle;
use tiling::{MAX_RANK, Tiling};

use super::{Lowered, Ptr};
use crate::base::{Cause, driver};
use crate::{Buffer, BufferMut, Result};

/// A tiled view of a buffer, passed for a `const __grid_constant__ CUtensorMap` parameter.
///
/// `B` is the buffer or a reference to it. Pass `&map` if the kernel loads through the map, and
/// `&mut map` if it stores: the buffer then takes part in stream choice and ordering.
///
/// ```no_run
/// # use cuda_inline::{Grid, TensorMap, cuda};
/// cuda! {
///     #include <cuda.h>
///     __global__ void load(const __grid_constant__ CUtensorMap image) { /* … */ }
/// }
///
/// # fn main() -> cuda_inline::Result<()> {
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let image = stream.alloc_zeros::<f32>(640 * 480)?;
/// let map = TensorMap::builder(&image, &[640, 480], &[32, 32]).build()?;
/// // SAFETY: the kernel expects tiles of this size.
/// unsafe { load().launch(Grid::new((20, 15), 128), (&map,)) }?;
/// # Ok(()) }
/// ```
pub struct TensorMap<B> {
    encoded: Encoded,
    buffer: B,
}

/// CUDA 12 aligns it to 64 bytes, and CUDA 13 to 128.
#[repr(C, align(128))]
struct Encoded(sys::CUtensorMap);

/// Collects the shape of a [`TensorMap`]. Sizes count elements, with the contiguous axis first.
///
/// ```no_run
/// # use cuda_inline::TensorMap;
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let image = stream.alloc_zeros::<f32>(640 * 480)?;
/// // 600 pixels of each row of 640 are in use.
/// let map = TensorMap::builder(&image, &[600, 480], &[32, 32]).strides(&[640]).build()?;
/// # cuda_inline::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct TensorMapBuilder<B> {
    buffer: B,
    tiling: Tiling,
}

impl<B: Buffer<Element: TensorElement>> TensorMap<B> {
    /// Starts a map of a tensor of size `dims`, copied in tiles of size `tile`. Both give the
    /// contiguous axis first: a row-major matrix is `[columns, rows]`.
    pub fn builder(buffer: B, dims: &[usize], tile: &[usize]) -> TensorMapBuilder<B> {
        let tiling = Tiling {
            dims: dims.to_vec(),
            tile: tile.to_vec(),
            strides: None,
            swizzle: Swizzle::None,
        };
        TensorMapBuilder { buffer, tiling }
    }
}

impl<B: Buffer> TensorMap<B> {
    /// Wraps a map from the driver's own `cuTensorMapEncode…`, for what the builder lacks: im2col,
    /// interleaving, element strides and filling with NaN.
    ///
    /// # Safety
    ///
    /// A copy through `raw` must reach no memory outside `buffer`.
    pub unsafe fn from_raw(buffer: B, raw: sys::CUtensorMap) -> TensorMap<B> {
        let encoded = Encoded(raw);
        TensorMap { encoded, buffer }
    }

    /// The buffer that it describes.
    pub fn buffer(&self) -> &B {
        &self.buffer
    }

    /// Gives the buffer back.
    pub fn into_buffer(self) -> B {
        self.buffer
    }

    /// Its bytes, for a `CUtensorMap` that is a field of a struct. Like a [`Ptr`](crate::Ptr) they
    /// borrow nothing, so pass the struct in a [`Holding`](crate::Holding).
    pub fn bytes(&self) -> [u8; 128] {
        let words = self.encoded.0.opaque;
        std::array::from_fn(|at| words[at / 8].to_ne_bytes()[at % 8])
    }

    pub(crate) fn lower_read(&self) -> Lowered<'_> {
        Lowered::read(&self.buffer).passing(Lowered::value(&self.encoded).passed)
    }

    pub(crate) fn lower_write(&mut self) -> Lowered<'_>
    where
        B: BufferMut,
    {
        Lowered::write(&mut self.buffer).passing(Lowered::value(&self.encoded).passed)
    }
}

impl<B> fmt::Debug for TensorMap<B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("TensorMap").finish_non_exhaustive()
    }
}

impl<B: Buffer<Element: TensorElement>> TensorMapBuilder<B> {
    /// The distance in elements between neighbours along each axis but the first. The default
    /// leaves no gaps.
    pub fn strides(mut self, strides: &[usize]) -> Self {
        self.tiling.strides = Some(strides.to_vec());
        self
    }

    /// How tiles are laid out in shared memory.
    pub fn swizzle(mut self, swizzle: Swizzle) -> Self {
        self.tiling.swizzle = swizzle;
        self
    }

    /// Checks the shape against the buffer and the hardware's rules, and makes the map. Elements
    /// of a tile that lie outside the tensor load as zero.
    pub fn build(self) -> Result<TensorMap<B>> {
        let encoded = self.encode().map_err(|error| error.about("tensor map"))?;
        let buffer = self.buffer;
        Ok(TensorMap { encoded, buffer })
    }

    fn encode(&self) -> Result<Encoded> {
        let TensorMapBuilder { buffer, tiling } = self;
        let context = buffer.stream().context();
        let device = driver::arch(context)?;
        if device.number() < 90 {
            return Err(Cause::NoTensorMaps(device).into());
        }
        let address = Ptr::of(buffer).address();
        let strides = tiling.check(size_of::<B::Element>(), buffer.len(), address)?;
        let shared_bytes =
            context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?;
        tiling.check_tile_fits(size_of::<B::Element>(), shared_bytes as usize)?;
        let dims: Vec<_> = tiling.dims.iter().map(|&size| size as u64).collect();
        let tile: Vec<_> = tiling.tile.iter().map(|&size| size as u32).collect();
        let mut encoded = Encoded(sys::CUtensorMap { opaque: [0; 16] });
        context.bind_to_thread()?;
        // SAFETY: each array has an element for each axis.
        unsafe {
            sys::cuTensorMapEncodeTiled(
                &mut encoded.0,
                <B::Element as sealed::Element>::KIND,
                dims.len() as u32,
                ptr::without_provenance_mut(address as usize),
                dims.as_ptr(),
                strides.as_ptr(),
                tile.as_ptr(),
                [1; MAX_RANK].as_ptr(),
                CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                tiling.swizzle.encode().0,
                CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            )
        }
        .result()?;
        Ok(encoded)
    }
}
