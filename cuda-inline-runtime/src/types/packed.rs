//! The toolkit's packed and raw floating-point types, which Rust holds as their bytes.

#![allow(non_camel_case_types)]

macro_rules! packed {
    ($($size:literal: $($name:ident)+;)+) => {$($(
        #[doc = super::toolkit_type_doc!($name)]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($size))]
        pub struct $name {
            /// Its bits, the lowest first.
            pub bytes: [u8; $size],
        }

        // SAFETY: it is `repr(C)` and holds only bytes.
        unsafe impl cudarc::driver::DeviceRepr for $name {}
        // SAFETY: as above.
        unsafe impl cudarc::driver::ValidAsZeroBits for $name {}
        super::device_types!(Opaque: $name = concat!("::", stringify!($name)));
    )+)+};
}

packed! {
    1: __nv_fp8_e8m0 __nv_fp6_e2m3 __nv_fp6_e3m2 __nv_fp4_e2m1 __nv_fp4x2_e2m1;
    2: __half_raw __nv_bfloat16_raw __nv_fp8x2_e4m3 __nv_fp8x2_e5m2 __nv_fp8x2_e8m0
       __nv_fp6x2_e2m3 __nv_fp6x2_e3m2 __nv_fp4x4_e2m1;
    4: __half2_raw __nv_bfloat162_raw __nv_fp8x4_e4m3 __nv_fp8x4_e5m2 __nv_fp8x4_e8m0
       __nv_fp6x4_e2m3 __nv_fp6x4_e3m2;
}
