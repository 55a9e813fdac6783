//! CUDA's vector types, with CUDA's names and alignment.

#![allow(non_camel_case_types)]

use std::ffi::{c_long, c_ulong};

/// Declares one vector type. Its fields fill it, so it has no padding.
macro_rules! vector {
    ($name:ident = $($rest:tt)+) => {
        $crate::types::vector::vector!(#[doc = $crate::types::toolkit_type_doc!($name)] $name = $($rest)+);
    };
    (#[$doc:meta] $name:ident = $spelling:expr, $element:ty, $($field:ident)+ $(, $align:literal)?) => {
        #[$doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C $(, align($align))?)]
        pub struct $name {
            $(
                #[doc = concat!("The `", stringify!($field), "` component.")]
                pub $field: $element,
            )+
        }

        impl $name {
            /// Makes one from its components.
            pub const fn new($($field: $element),+) -> Self {
                $name { $($field),+ }
            }
        }

        // SAFETY: it is `repr(C)` and holds only numbers.
        unsafe impl cudarc::driver::DeviceRepr for $name {}
        // SAFETY: as above.
        unsafe impl cudarc::driver::ValidAsZeroBits for $name {}
        $crate::types::device_types!(Opaque: $name = $spelling);
    };
}
pub(super) use vector;

macro_rules! vectors {
    ($element:ty: $one:ident, $two:ident align $align2:literal, $three:ident, $four:ident align $align4:literal) => {
        vector!($one = concat!("::", stringify!($one)), $element, x);
        vector!($two = concat!("::", stringify!($two)), $element, x y, $align2);
        vector!($three = concat!("::", stringify!($three)), $element, x y z);
        vector!($four = concat!("::", stringify!($four)), $element, x y z w, $align4);
    };
}

vectors!(i8: char1, char2 align 2, char3, char4 align 4);
vectors!(u8: uchar1, uchar2 align 2, uchar3, uchar4 align 4);
vectors!(i16: short1, short2 align 4, short3, short4 align 8);
vectors!(u16: ushort1, ushort2 align 4, ushort3, ushort4 align 8);
vectors!(i32: int1, int2 align 8, int3, int4 align 16);
vectors!(u32: uint1, uint2 align 8, uint3, uint4 align 16);
vectors!(i64: longlong1, longlong2 align 16, longlong3, longlong4 align 16);
vectors!(u64: ulonglong1, ulonglong2 align 16, ulonglong3, ulonglong4 align 16);
vectors!(f32: float1, float2 align 8, float3, float4 align 16);
vectors!(f64: double1, double2 align 16, double3, double4 align 16);
#[cfg(windows)]
vectors!(c_long: long1, long2 align 8, long3, long4 align 16);
#[cfg(not(windows))]
vectors!(c_long: long1, long2 align 16, long3, long4 align 16);
#[cfg(windows)]
vectors!(c_ulong: ulong1, ulong2 align 8, ulong3, ulong4 align 16);
#[cfg(not(windows))]
vectors!(c_ulong: ulong1, ulong2 align 16, ulong3, ulong4 align 16);
vector!(dim3 = "::dim3", u32, x y z);

macro_rules! aligned_fours {
    ($($element:ty: $narrow:ident $wide:ident),+) => {$(
        vector!($narrow = concat!("::", stringify!($narrow)), $element, x y z w, 16);
        vector!($wide = concat!("::", stringify!($wide)), $element, x y z w, 32);
    )+};
}

aligned_fours! {
    f64: double4_16a double4_32a,
    i64: longlong4_16a longlong4_32a,
    u64: ulonglong4_16a ulonglong4_32a,
    c_long: long4_16a long4_32a,
    c_ulong: ulong4_16a ulong4_32a
}
