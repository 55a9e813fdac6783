//! Floating-point types of 16 and 8 bits: the ones that cudarc and candle use.

#![allow(non_camel_case_types)]

#[cfg(feature = "f8")]
pub use float8::{F8E4M3, F8E5M2};
#[cfg(feature = "f16")]
pub use half::{bf16, f16};

use super::vector::vector;

#[cfg(feature = "f16")]
vector!(half2 = "::__half2", f16, x y, 4);
#[cfg(feature = "f16")]
vector!(bfloat162 = "::__nv_bfloat162", bf16, x y, 4);

#[cfg(feature = "f16")]
super::device_types!(Opaque: f16 = "::__half", bf16 = "::__nv_bfloat16");
#[cfg(feature = "f8")]
super::device_types!(Opaque: F8E4M3 = "::__nv_fp8_e4m3", F8E5M2 = "::__nv_fp8_e5m2");

#[cfg(not(feature = "f16"))]
mod without_f16 {
    super::vector!(
        #[doc(hidden)]
        f16_needs_the_f16_feature = "::__half",
        u16,
        bits
    );
    super::vector!(
        #[doc(hidden)]
        bf16_needs_the_f16_feature = "::__nv_bfloat16",
        u16,
        bits
    );
    super::vector!(
        #[doc(hidden)]
        half2_needs_the_f16_feature = "::__half2",
        u32,
        bits
    );
    super::vector!(
        #[doc(hidden)]
        bfloat162_needs_the_f16_feature = "::__nv_bfloat162",
        u32,
        bits
    );
}

#[cfg(not(feature = "f8"))]
mod without_f8 {
    super::vector!(
        #[doc(hidden)]
        e4m3_needs_the_f8_feature = "::__nv_fp8_e4m3",
        u8,
        bits
    );
    super::vector!(
        #[doc(hidden)]
        e5m2_needs_the_f8_feature = "::__nv_fp8_e5m2",
        u8,
        bits
    );
}

/// The names that generated code uses. Without its feature, a type is replaced by one of the same
/// layout whose name says what to do, so that the block's other kernels still work.
#[doc(hidden)]
pub mod stand_in {
    #[cfg(not(feature = "f8"))]
    pub use super::without_f8::{
        e4m3_needs_the_f8_feature as F8E4M3, e5m2_needs_the_f8_feature as F8E5M2,
    };
    #[cfg(not(feature = "f16"))]
    pub use super::without_f16::{
        bf16_needs_the_f16_feature as bf16, bfloat162_needs_the_f16_feature as bfloat162,
        f16_needs_the_f16_feature as f16, half2_needs_the_f16_feature as half2,
    };
    #[cfg(feature = "f8")]
    pub use super::{F8E4M3, F8E5M2};
    #[cfg(feature = "f16")]
    pub use super::{bf16, bfloat162, f16, half2};
}
