//! The sums of products that tensor cores compute.
//!
//! PTX leaves their order and rounding open. What is here gives the bits of an H100 or H200.

use super::exact::Rounding;
use super::{FloatMode, FloatOp, HOST_FUSES};
use crate::types::{Format, Type};

/// How many bits below the largest exponent of a sum its terms keep.
const KEPT_BITS: i32 = 25;

/// The exponent of zero, which is far enough down not to count when two are added.
const NO_EXPONENT: i32 = -1000;

#[derive(Clone, Copy)]
pub(crate) enum Summation {
    Integer {
        saturates: bool,
    },
    /// Counts the bits that differ.
    Xor,
    /// Adds this many exact products at a time to the total. All terms are first cut to the
    /// precision of the largest, and an `f32` sum is then rounded toward zero.
    Aligned {
        terms: usize,
    },
    /// Fused multiply-adds in `f64`, starting from the addend.
    Chained(Rounding),
    /// Fused multiply-adds in `f32`, in chains of this many, each of which joins the total.
    Chains {
        terms: usize,
    },
}

#[derive(Clone, Copy)]
pub(crate) struct Arithmetic {
    pub summation: Summation,
    pub addend: Type,
    pub result: Type,
}

/// One value of a matrix. Every type's values are among those of `f64`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Element {
    value: f64,
    /// As it is encoded, so that a subnormal has that of the smallest normal.
    exponent: i32,
}

impl Element {
    #[inline]
    pub fn new(ty: Type, raw: u64) -> Element {
        match ty {
            Type::Int(int) => Element {
                value: int.extend(raw) as i64 as f64,
                exponent: 0,
            },
            Type::Float(Format::TF32) => {
                Element::of(Format::F32, Format::F32.widen(raw & 0xffff_e000))
            }
            Type::Float(format) | Type::Pair(format) => {
                Element::of(format, format.widen(format.lane(raw, 0)))
            }
        }
    }

    #[inline]
    fn of(format: Format, value: f64) -> Element {
        let encoded = (Format::F64.abs(value.to_bits()) >> 52) as i32 - Format::F64.bias();
        let counts = value != 0.0 && value.is_finite();
        Element {
            value,
            exponent: if counts {
                encoded.max(1 - format.bias())
            } else {
                NO_EXPONENT
            },
        }
    }
}

impl Arithmetic {
    /// The bits of `addend + a · b`.
    #[inline(always)]
    pub fn dot(self, a: &[Element], b: &[Element], addend: u64) -> u64 {
        let addend = Element::new(self.addend, addend).value;
        let pairs = a.iter().zip(b).map(|(a, b)| (a.value, b.value));
        let steps = |terms| a.chunks(terms).zip(b.chunks(terms));
        let format = match self.result {
            Type::Float(format) | Type::Pair(format) => format,
            Type::Int(_) => Format::F64,
        };
        match self.summation {
            Summation::Integer { saturates } => {
                let total = pairs.fold(addend, |total, (a, b)| total + a * b);
                if saturates {
                    total as i32 as u64
                } else {
                    total as i64 as u64
                }
            }
            Summation::Xor => {
                pairs.fold(addend, |total, (a, b)| total + (a - b).abs()) as i64 as u64
            }
            Summation::Aligned { terms } => {
                let is_mixed = self.addend != self.result;
                let working = if is_mixed { Format::F32 } else { format };
                let mut total = addend;
                for (a, b) in steps(terms) {
                    total = aligned_sum(a, b, total, working);
                }
                format.nearest(total)
            }
            Summation::Chained(rounding) => fused_sum(pairs, addend, rounding),
            Summation::Chains { terms } => {
                let chains = steps(terms).map(|(a, b)| chain(a, b));
                let total = chains.fold(addend as f32, |total, part| total + part);
                format.nearest(total.into())
            }
        }
    }
}

fn fused_sum(pairs: impl Iterator<Item = (f64, f64)>, addend: f64, rounding: Rounding) -> u64 {
    let mode = FloatMode {
        rounding,
        ..FloatMode::plain(Format::F64)
    };
    pairs.fold(addend.to_bits(), |total, (a, b)| {
        FloatOp::FusedMultiplyAdd.apply(mode, [a.to_bits(), b.to_bits(), total])
    })
}

#[inline(always)]
fn chain(a: &[Element], b: &[Element]) -> f32 {
    let pairs = a
        .iter()
        .zip(b)
        .map(|(a, b)| (a.value as f32, b.value as f32));
    pairs.fold(-0.0, |total, (a, b)| {
        if HOST_FUSES {
            return a.mul_add(b, total);
        }
        let operands = [a, b, total].map(|it| u64::from(it.to_bits()));
        let sum = FloatOp::FusedMultiplyAdd.apply(FloatMode::plain(Format::F32), operands);
        f32::from_bits(sum as u32)
    })
}

/// Every step here is exact in `f64` but the two that cut bits off.
#[inline(always)]
fn aligned_sum(a: &[Element], b: &[Element], addend: f64, format: Format) -> f64 {
    let (lowest, rounding) = match format {
        Format::F16 => (-21, Rounding::NearestEven),
        _ => (-133, Rounding::TowardZero),
    };
    let exponents = a.iter().zip(b).map(|(a, b)| a.exponent + b.exponent);
    let largest = exponents.fold(Element::of(format, addend).exponent.max(lowest), i32::max);
    let power_of_two =
        |exponent: i32| f64::from_bits(((exponent + Format::F64.bias()) as u64) << 52);
    let scale = power_of_two(KEPT_BITS - largest);
    let mut sum = (addend * scale).trunc();
    // An iterator's `fold` may not be inlined, and there `trunc` would be a library call.
    for (a, b) in a.iter().zip(b) {
        sum += (a.value * b.value * scale).trunc();
    }
    sum *= power_of_two(largest - KEPT_BITS);
    // Overflow gives infinity even though the rounding is toward zero, and zero has no sign.
    if sum.abs() >= power_of_two(format.bias() + 1) {
        return sum * f64::INFINITY;
    }
    format.widen(format.round(Format::F64.unpack(sum.to_bits()), rounding)) + 0.0
}
