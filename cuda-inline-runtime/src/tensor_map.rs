//! `CUtensorMap`: how the tensor memory accelerator (sm_90 and later) sees a buffer.

use std::{fmt, ptr};

use cudarc::driver::sys::{
    self, CUtensorMapDataType, CUtensorMapFloatOOBfill, CUtensorMapInterleave,
    CUtensorMapL2promotion, CUtensorMapSwizzle,
};

use crate::argument::Lowered;
use crate::error::invalid;
use crate::{Buffer, BufferMut, Ptr, Result, driver};

/// A tiled view of a buffer, passed for a `const __grid_constant__ CUtensorMap` parameter.
///
/// `B` is the buffer or a reference to it. Pass `&map` if the kernel loads through the map, and
/// `&mut map` if it stores: the buffer then takes part in stream choice and ordering.
pub struct TensorMap<B> {
    encoded: Encoded,
    buffer: B,
}

/// CUDA 12 aligns it to 64 bytes, and CUDA 13 to 128.
#[repr(C, align(128))]
struct Encoded([u8; 128]);

/// Collects the shape of a [`TensorMap`]. Sizes count elements, with the contiguous axis first.
#[derive(Clone, Debug)]
#[must_use]
pub struct TensorMapBuilder<B> {
    buffer: B,
    shape: Shape,
}

#[derive(Clone, Debug)]
struct Shape {
    dims: Vec<usize>,
    tile: Vec<usize>,
    strides: Option<Vec<usize>>,
    swizzle: Swizzle,
}

/// How the 16-byte pieces of a tile's rows are shuffled in shared memory, against bank conflicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Swizzle {
    /// Not at all.
    #[default]
    None,
    /// Within 32 bytes.
    Bytes32,
    /// Within 64 bytes.
    Bytes64,
    /// Within 128 bytes.
    Bytes128,
}

/// A number type that a [`TensorMap`] can describe.
pub trait TensorElement: sealed::Element {}

mod sealed {
    pub trait Element {
        const KIND: super::CUtensorMapDataType;
    }
}

macro_rules! elements {
    ($($ty:ty = $kind:ident),+ $(,)?) => {$(
        impl TensorElement for $ty {}
        impl sealed::Element for $ty {
            const KIND: CUtensorMapDataType = CUtensorMapDataType::$kind;
        }
    )+};
}

elements! {
    u8 = CU_TENSOR_MAP_DATA_TYPE_UINT8,
    i8 = CU_TENSOR_MAP_DATA_TYPE_UINT8,
    u16 = CU_TENSOR_MAP_DATA_TYPE_UINT16,
    i16 = CU_TENSOR_MAP_DATA_TYPE_UINT16,
    u32 = CU_TENSOR_MAP_DATA_TYPE_UINT32,
    i32 = CU_TENSOR_MAP_DATA_TYPE_INT32,
    u64 = CU_TENSOR_MAP_DATA_TYPE_UINT64,
    i64 = CU_TENSOR_MAP_DATA_TYPE_INT64,
    f32 = CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
    f64 = CU_TENSOR_MAP_DATA_TYPE_FLOAT64,
}
#[cfg(feature = "f16")]
elements!(
    half::f16 = CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
    half::bf16 = CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
);
#[cfg(feature = "f8")]
elements!(
    float8::F8E4M3 = CU_TENSOR_MAP_DATA_TYPE_UINT8,
    float8::F8E5M2 = CU_TENSOR_MAP_DATA_TYPE_UINT8
);

impl<B: Buffer<Element: TensorElement>> TensorMap<B> {
    /// Starts a map of a tensor of size `dims`, copied in tiles of size `tile`. Both give the
    /// contiguous axis first: a row-major matrix is `[columns, rows]`.
    pub fn builder(buffer: B, dims: &[usize], tile: &[usize]) -> TensorMapBuilder<B> {
        let shape = Shape {
            dims: dims.to_vec(),
            tile: tile.to_vec(),
            strides: None,
            swizzle: Swizzle::None,
        };
        TensorMapBuilder { buffer, shape }
    }
}

impl<B: Buffer> TensorMap<B> {
    /// The buffer that it describes.
    pub fn buffer(&self) -> &B {
        &self.buffer
    }

    /// Gives the buffer back.
    pub fn into_buffer(self) -> B {
        self.buffer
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
        self.shape.strides = Some(strides.to_vec());
        self
    }

    /// How tiles are laid out in shared memory.
    pub fn swizzle(mut self, swizzle: Swizzle) -> Self {
        self.shape.swizzle = swizzle;
        self
    }

    /// Checks the shape against the buffer and the hardware's rules, and makes the map. Elements
    /// of a tile that lie outside the tensor load as zero.
    pub fn build(self) -> Result<TensorMap<B>> {
        let encoded = self.encode().map_err(|error| error.about("tensor map"))?;
        Ok(TensorMap {
            encoded,
            buffer: self.buffer,
        })
    }

    fn encode(&self) -> Result<Encoded> {
        let TensorMapBuilder { buffer, shape } = self;
        let context = buffer.stream().context();
        let device = driver::arch(context)?;
        if device.number() < 90 {
            return Err(invalid!(
                "it needs sm_90 or later, and this GPU is {device}"
            ));
        }
        let address = Ptr::of(buffer).address();
        let strides = shape.check(size_of::<B::Element>(), buffer.len(), address)?;
        let dims: Vec<_> = shape.dims.iter().map(|&size| size as u64).collect();
        let tile: Vec<_> = shape.tile.iter().map(|&size| size as u32).collect();
        let mut encoded = Encoded([0; 128]);
        context.bind_to_thread()?;
        // SAFETY: each array has an element for each axis, and `encoded` is a `CUtensorMap`.
        unsafe {
            sys::cuTensorMapEncodeTiled(
                (&raw mut encoded).cast(),
                <B::Element as sealed::Element>::KIND,
                dims.len() as u32,
                ptr::without_provenance_mut(address as usize),
                dims.as_ptr(),
                strides.as_ptr(),
                tile.as_ptr(),
                [1; MAX_RANK].as_ptr(),
                CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
                shape.swizzle.encode().0,
                CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            )
        }
        .result()?;
        Ok(encoded)
    }
}

impl Swizzle {
    /// The driver's name for it, and the most bytes that a tile's row can then have.
    fn encode(self) -> (CUtensorMapSwizzle, usize) {
        match self {
            Swizzle::None => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_NONE, usize::MAX),
            Swizzle::Bytes32 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_32B, 32),
            Swizzle::Bytes64 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_64B, 64),
            Swizzle::Bytes128 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B, 128),
        }
    }
}

const MAX_RANK: usize = 5;

impl Shape {
    /// Checks what the driver would refuse without a reason, and what it would not notice. Gives
    /// the strides in bytes.
    fn check(&self, element: usize, len: usize, address: u64) -> Result<[u64; MAX_RANK]> {
        let Shape { dims, tile, .. } = self;
        let rank = dims.len();
        if !(1..=MAX_RANK).contains(&rank) || tile.len() != rank {
            return Err(invalid!(
                "the tensor and its tile must have the same 1 to {MAX_RANK} axes, not {rank} and {}",
                tile.len()
            ));
        }
        if dims.iter().any(|&size| !(1..=1 << 32).contains(&size)) {
            return Err(invalid!(
                "each size of the tensor must be from 1 to 2^32, not {dims:?}"
            ));
        }
        if tile.iter().any(|size| !(1..=256).contains(size)) {
            return Err(invalid!(
                "each size of the tile must be from 1 to 256, not {tile:?}"
            ));
        }
        let (row, longest) = (tile[0] * element, self.swizzle.encode().1);
        if !row.is_multiple_of(16) {
            return Err(invalid!(
                "a row of the tile must be a multiple of 16 bytes, not {row}"
            ));
        }
        if row > longest {
            return Err(invalid!(
                "a row of the tile takes {row} bytes, but this swizzle allows {longest}"
            ));
        }
        if !address.is_multiple_of(16) {
            return Err(invalid!(
                "the buffer must start at a multiple of 16 bytes, not at {address:#x}"
            ));
        }

        let packed = || {
            (1..rank)
                .map(|axis| {
                    dims[..axis]
                        .iter()
                        .fold(1, |a: usize, &b| a.saturating_mul(b))
                })
                .collect()
        };
        let strides: Vec<_> = self.strides.clone().unwrap_or_else(packed);
        if strides.len() != rank - 1 {
            return Err(invalid!(
                "{rank} axes need {} strides, not {}",
                rank - 1,
                strides.len()
            ));
        }
        let (mut bytes, mut reach) = ([0; MAX_RANK], dims[0] as u128);
        for (axis, &stride) in strides.iter().enumerate() {
            let stride_bytes = stride as u128 * element as u128;
            if !stride_bytes.is_multiple_of(16) || stride_bytes >= 1 << 40 {
                return Err(invalid!(
                    "the stride of axis {} must be a multiple of 16 bytes below 2^40, not {stride_bytes}; pad the rows, and give `strides`",
                    axis + 1
                ));
            }
            bytes[axis] = stride_bytes as u64;
            reach += (dims[axis + 1] as u128 - 1) * stride as u128;
        }
        if reach > len as u128 {
            return Err(invalid!(
                "a tensor of {dims:?} spans {reach} elements, but the buffer has {len}"
            ));
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(dims: &[usize], tile: &[usize]) -> Shape {
        Shape {
            dims: dims.to_vec(),
            tile: tile.to_vec(),
            strides: None,
            swizzle: Swizzle::None,
        }
    }

    #[test]
    fn strides_leave_no_gaps_by_default() {
        assert_eq!(
            shape(&[8, 3, 2], &[4, 1, 1]).check(4, 48, 256).unwrap(),
            [32, 96, 0, 0, 0]
        );
    }

    #[test]
    fn refusals_give_the_numbers() {
        let padded = Shape {
            strides: Some(vec![12]),
            ..shape(&[8, 100], &[4, 4])
        };
        let swizzled = Shape {
            swizzle: Swizzle::Bytes32,
            ..shape(&[16, 4], &[16, 4])
        };
        for (shape, address, expected) in [
            (shape(&[], &[]), 0, "not 0 and 0"),
            (shape(&[8, 0], &[4, 4]), 0, "not [8, 0]"),
            (shape(&[8, 8], &[4, 257]), 0, "not [4, 257]"),
            (shape(&[8, 8], &[3, 4]), 0, "16 bytes, not 12"),
            (shape(&[8, 8], &[4, 4]), 4, "not at 0x4"),
            (shape(&[7, 8], &[4, 4]), 0, "not 28"),
            (padded, 0, "spans 1196 elements, but the buffer has 1000"),
            (swizzled, 0, "64 bytes, but this swizzle allows 32"),
        ] {
            let message = shape.check(4, 1000, address).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
