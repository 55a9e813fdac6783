//! The element types of a tensor map.

use cudarc::driver::sys::CUtensorMapDataType;

/// A number type that a [`TensorMap`](super::TensorMap) can describe.
///
/// ```
/// # use cuda_inline::{Result, TensorElement, TensorMap, cudarc::driver::{CudaSlice, DeviceRepr}};
/// fn tiled<T: TensorElement + DeviceRepr>(x: &CudaSlice<T>) -> Result<TensorMap<&CudaSlice<T>>> {
///     TensorMap::builder(x, &[x.len()], &[64]).build()
/// }
/// ```
pub trait TensorElement: sealed::Element {}

pub(super) mod sealed {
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
