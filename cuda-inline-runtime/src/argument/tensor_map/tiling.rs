//! The shape of a tensor map, and the hardware's rules for it.

use cudarc::driver::sys::CUtensorMapSwizzle;

use crate::Result;
use crate::base::Cause;

#[derive(Clone, Debug)]
pub(super) struct Tiling {
    pub dims: Vec<usize>,
    pub tile: Vec<usize>,
    pub strides: Option<Vec<usize>>,
    pub swizzle: Swizzle,
}

/// How the 16-byte pieces of a tile's rows are shuffled in shared memory, against bank conflicts.
///
/// ```no_run
/// # use cuda_inline::{Swizzle, TensorMap};
/// # let stream = cuda_inline::context(0)?.default_stream();
/// # let matrix = stream.alloc_zeros::<f32>(1024 * 1024)?;
/// // A row of the tile takes 128 bytes.
/// let map = TensorMap::builder(&matrix, &[1024, 1024], &[32, 8]).swizzle(Swizzle::Bytes128).build()?;
/// # cuda_inline::Result::<()>::Ok(())
/// ```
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

impl Swizzle {
    /// The driver's name for it, and the most bytes that a tile's row can then have.
    pub(super) fn encode(self) -> (CUtensorMapSwizzle, usize) {
        match self {
            Swizzle::None => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_NONE, usize::MAX),
            Swizzle::Bytes32 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_32B, 32),
            Swizzle::Bytes64 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_64B, 64),
            Swizzle::Bytes128 => (CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B, 128),
        }
    }
}

pub(super) const MAX_RANK: usize = 5;

impl Tiling {
    /// Checks what the driver would refuse without a reason, and what it would not notice. Gives
    /// the strides in bytes.
    pub fn check(&self, element: usize, len: usize, address: u64) -> Result<[u64; MAX_RANK]> {
        self.check_sizes(element)?;
        if !address.is_multiple_of(16) {
            return Err(Cause::TensorAddress(address).into());
        }
        let dims = &self.dims;
        let packed = |axis| dims[..axis].iter().copied().fold(1, usize::saturating_mul);
        let strides = self.strides.clone();
        let strides = strides.unwrap_or_else(|| (1..dims.len()).map(packed).collect());
        if strides.len() != dims.len() - 1 {
            return Err(Cause::StrideCount(dims.len(), strides.len()).into());
        }
        let mut bytes = [0; MAX_RANK];
        let mut reach = dims[0] as u128;
        for (axis, &stride) in (1..).zip(&strides) {
            let stride_bytes = stride as u128 * element as u128;
            if !stride_bytes.is_multiple_of(16) || stride_bytes >= 1 << 40 {
                return Err(Cause::Stride(axis, stride_bytes).into());
            }
            bytes[axis - 1] = stride_bytes as u64;
            reach += (dims[axis] as u128 - 1) * stride as u128;
        }
        if reach > len as u128 {
            return Err(Cause::TensorBeyondBuffer(dims, reach, len).into());
        }
        Ok(bytes)
    }

    /// The sizes must have passed [`Tiling::check`].
    pub fn check_tile_fits(&self, element: usize, shared_bytes: usize) -> Result<(), Cause<'_>> {
        match self
            .tile
            .iter()
            .copied()
            .fold(element, usize::saturating_mul)
        {
            bytes if bytes > shared_bytes => Err(Cause::TileBytes(&self.tile, bytes, shared_bytes)),
            _ => Ok(()),
        }
    }

    fn check_sizes(&self, element: usize) -> Result<(), Cause<'_>> {
        let Tiling { dims, tile, .. } = self;
        if !(1..=MAX_RANK).contains(&dims.len()) || tile.len() != dims.len() {
            return Err(Cause::TensorRank(dims.len(), tile.len(), MAX_RANK));
        }
        if dims.iter().any(|&size| !(1..=1 << 32).contains(&size)) {
            return Err(Cause::TensorSize(dims));
        }
        if tile.iter().any(|size| !(1..=256).contains(size)) {
            return Err(Cause::TileSize(tile));
        }
        let (_, longest) = self.swizzle.encode();
        match tile[0] * element {
            row if !row.is_multiple_of(16) => Err(Cause::TileRow(row)),
            row if row > longest => Err(Cause::SwizzledRow(row, longest)),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(dims: &[usize], tile: &[usize]) -> Tiling {
        Tiling {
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
        let padded = Tiling {
            strides: Some(vec![12]),
            ..shape(&[8, 100], &[4, 4])
        };
        let swizzled = Tiling {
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
