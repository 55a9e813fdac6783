//! `#[share]` on constants. rustc gives each right value.

use std::f64::consts::{self, PI};
use std::ffi::c_long;

use cuda_inline::{Result, cuda, float3, kernel, share};

use crate::one;

#[share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Model {
    width: u32,
    heads: u32,
    rates: [f32; 2],
    kind: Kind,
}

#[share]
#[repr(u16)]
#[derive(Clone, Copy)]
enum Kind {
    Small = BASE as u16 + 1,
    Large,
}

#[share]
const BASE: u8 = 6;
#[share]
const SMALL: Model = Model {
    heads: 4,
    width: 64,
    rates: [0.5; 2],
    kind: Kind::Small,
};
#[share]
const LARGE: Model = Model {
    width: SMALL.width * 2,
    kind: Kind::Large,
    ..SMALL
};
#[share]
const DOWN: float3 = float3::new(0.0, -9.8, 0.0);
#[share]
const TABLE: [[i16; 2]; 2] = [[1, -2], [BASE as i16; 2]];

mod sealed {
    use cuda_inline::{cuda, share};

    cuda! { enum Side : short { Left = -2, Right }; }

    #[share]
    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Pair(pub u32, pub u8);
    #[share]
    #[repr(C)]
    #[derive(Clone, Copy)]
    pub struct Sealed(pub Pair, Side);
    #[share]
    pub const COPY: Sealed = Sealed(Pair(1, 2), Side::Right);
}

#[test]
fn private_fields_and_generated_enums_are_no_obstacle() -> Result<()> {
    #[share]
    const KEPT: sealed::Sealed = sealed::COPY;
    #[kernel(import(KEPT))]
    fn read(out: &mut [i32]) {
        cuda! { out[0] = KEPT._0._1 * 10 + KEPT._1; }
    }
    let mut out = [0];
    read().emulate(one(), (&mut out,))?;
    assert_eq!(out, [19]);
    Ok(())
}

/// Each constant must reach a kernel with its bytes and its type.
macro_rules! constants {
    ($($name:ident: $ty:ty = $value:expr;)+) => {
        $(#[share] const $name: $ty = $value;)+

        #[test]
        fn every_form_keeps_its_bits_and_its_type() -> Result<()> {
            $({
                #[kernel(import($name as VALUE), include("<type_traits>"), check_bounds(false))]
                fn store(out: &mut [$ty]) {
                    cuda! {
                        static_assert(std::is_same_v<decltype(VALUE), const std::remove_reference_t<decltype(*out.data())>>);
                        out[0] = VALUE;
                    }
                }
                let mut out = [<$ty>::default()];
                store().emulate(one(), (&mut out,))?;
                assert_eq!(out[0].to_le_bytes(), $name.to_le_bytes(), stringify!($name));
            })+
            Ok(())
        }
    };
}

constants! {
    THIRD: f32 = 1.0 / 3.0;
    NARROWED: f32 = (0.1 + 0.2) as f32 * -core::f32::consts::PI;
    ANGLE: f32 = (PI / 180.0 * consts::E) as f32;
    COUNTED: u32 = (-8i16).count_ones() + (-1i32).leading_zeros() + f32::MANTISSA_DIGITS + <u8>::MAX as u32;
    NESTED: u8 = sealed::COPY.0.1;
    TINY: f32 = f32::from_bits(1);
    NEGATIVE_ZERO: f64 = -0.0;
    PAYLOAD: f32 = f32::from_bits(0xffc0_1234);
    LOWEST: f64 = f64::NEG_INFINITY;
    ROUNDED: f64 = u64::MAX as f32 as f64 + THIRD as f64;
    LEAST: i64 = i64::MIN;
    MOST: u64 = !0;
    SMALLEST: i8 = -128;
    WRAPPED: u8 = (300 + BASE as i32) as u8 | 0b1000_0000;
    SATURATED: i16 = -1e9 as i16;
    SHIFTED: isize = -(1 << 40) >> 3;
    PADDED: usize = 100usize.next_multiple_of(size_of::<Model>()).div_ceil(3) + 2usize.pow(BASE as u32);
    CHOSEN: u32 = if BASE > 5 && THIRD < 0.5 { LARGE.width / LARGE.heads } else { 0 };
    PICKED: c_long = TABLE[0][1] as c_long * TABLE.len() as c_long + Kind::Large as c_long;
}

#[test]
fn arrays_and_structs_can_be_read_at_run_time() -> Result<()> {
    cuda! {
        #![import(LARGE, DOWN, TABLE)]
        #include <algorithm>
        __global__ void read(int at, float* out) {
            out[0] = sizeof(float[LARGE.width]), out[1] = LARGE.rates[at] + int(LARGE.kind), out[2] = DOWN.y;
            out[3] = TABLE[at][at] + std::min<unsigned char>(at, BASE);
        }
    }
    let mut out = [0.0; 4];
    read().emulate(one(), (1, &mut out))?;
    assert_eq!(out, [512.0, 8.5, DOWN.y, 7.0]);
    Ok(())
}

#[test]
fn a_signature_needs_no_import_for_its_lengths() -> Result<()> {
    #[kernel]
    fn last(rows: &mut [[u8; 2 * BASE as usize]]) {
        cuda! { rows[0][2 * BASE - 1] = sizeof rows[0]; }
    }
    let mut rows = [[0; 12]];
    last().emulate(one(), (&mut rows,))?;
    assert_eq!(rows[0][11], 12);
    Ok(())
}

#[test]
fn a_template_and_a_launch_bound_take_one() -> Result<()> {
    #[share]
    const THREADS: usize = 2;
    #[kernel(import(THREADS), launch_bounds(THREADS), instance("fill<THREADS>"))]
    fn fill<const N: usize>(out: &mut [usize]) {
        cuda! { out[0] = N + THREADS; }
    }
    let mut out = [0];
    fill::<THREADS>().emulate(one(), (&mut out,))?;
    assert_eq!(out, [4]);
    crate::assert_fails(
        fill::<THREADS>().emulate(cuda_inline::Grid::new(1, 3), (&mut out,)),
        &["allows 2"],
    );
    Ok(())
}
