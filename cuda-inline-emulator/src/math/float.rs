//! Floating-point instructions, in every format and rounding mode.

use super::exact::Rounding;
use crate::types::Format;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    FusedMultiplyAdd,
    Divide,
    Reciprocal,
    SquareRoot,
    Abs,
    Negate,
    CopySign,
    /// `min` or `max`. With `xor_sign`, of the magnitudes, and signed like the product.
    Extreme {
        max: bool,
        keeps_nan: bool,
        xor_sign: bool,
    },
    Test(Class),
    // A GPU only approximates the rest. Here they are computed in `f64` and rounded.
    DivideFast,
    ReciprocalSquareRoot,
    Sine,
    Cosine,
    Log2,
    Exp2,
    Tanh,
    /// The seeds of `f64` division and roots, which read and write only the high 32 bits.
    CoarseReciprocal,
    CoarseReciprocalSquareRoot,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Class {
    Finite,
    Infinite,
    Number,
    NotANumber,
    Normal,
    Subnormal,
}

/// A limit on a result, applied after rounding.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Clamp {
    None,
    /// `.sat`: to between 0 and 1, with NaN as 0.
    Unit,
    /// `.relu`: to 0 and above.
    NonNegative,
}

#[derive(Clone, Copy)]
pub(crate) struct FloatMode {
    pub format: Format,
    pub paired: bool,
    pub rounding: Rounding,
    /// `.ftz`: subnormal operands and results count as zero.
    pub flush: bool,
    pub clamp: Clamp,
}

impl FloatMode {
    pub(super) fn plain(format: Format) -> FloatMode {
        FloatMode {
            format,
            paired: false,
            rounding: Rounding::NearestEven,
            flush: false,
            clamp: Clamp::None,
        }
    }

    /// Whether it rounds as the host does.
    pub fn is_default(self) -> bool {
        self.rounding == Rounding::NearestEven && !self.flush && self.clamp == Clamp::None
    }
}

impl Clamp {
    pub(super) fn apply(self, format: Format, bits: u64) -> u64 {
        match self {
            Clamp::None => bits,
            Clamp::Unit if format.is_nan(bits) => 0,
            Clamp::NonNegative if format.is_nan(bits) => format.nan(),
            _ if bits & format.sign_bit() != 0 => 0,
            Clamp::Unit => bits.min(format.one()),
            Clamp::NonNegative => bits,
        }
    }
}

/// Whether `mul_add` rounds once. MinGW's does not.
pub(crate) const HOST_FUSES: bool = !cfg!(all(windows, target_env = "gnu"));

/// The operations that the host rounds as a GPU does, when the mode is the default.
macro_rules! on_host {
    ($op:expr, $operands:expr, $float:ty, $format:expr) => {{
        let [a, b, c] = $operands.map(|bits| <$float>::from_bits(bits as _));
        let result = match $op {
            FloatOp::Add => a + b,
            FloatOp::Subtract => a - b,
            FloatOp::Multiply => a * b,
            FloatOp::FusedMultiplyAdd if HOST_FUSES => a.mul_add(b, c),
            FloatOp::Divide => a / b,
            FloatOp::Reciprocal => 1.0 / a,
            FloatOp::SquareRoot => a.sqrt(),
            _ => return None,
        };
        Some(if result.is_nan() {
            $format.nan()
        } else {
            result.to_bits().into()
        })
    }};
}

impl FloatOp {
    #[inline]
    pub fn apply(self, mode: FloatMode, operands: [u64; 3]) -> u64 {
        self.on_host(mode, operands)
            .unwrap_or_else(|| self.in_software(mode, operands))
    }

    #[inline]
    fn on_host(self, mode: FloatMode, operands: [u64; 3]) -> Option<u64> {
        if mode.rounding != Rounding::NearestEven || mode.clamp != Clamp::None {
            return None;
        }
        match mode.format {
            Format::F32 if mode.flush => self.flushed_on_host(operands),
            _ if mode.flush => None,
            Format::F32 => on_host!(self, operands, f32, Format::F32),
            Format::F64 => on_host!(self, operands, f64, Format::F64),
            Format::F16 => self.halves_on_host(Format::F16, mode.paired, operands),
            Format::BF16 => self.halves_on_host(Format::BF16, mode.paired, operands),
            _ => None,
        }
    }

    /// Flushing changes a result only if that is at most the smallest normal, and not zero.
    #[inline]
    fn flushed_on_host(self, operands: [u64; 3]) -> Option<u64> {
        const F32: Format = Format::F32;
        let result: u64 = on_host!(self, operands.map(|raw| F32.flush(raw)), f32, F32)?;
        (!(1..=F32.min_normal()).contains(&F32.abs(result))).then_some(result)
    }

    /// Rounding first to `f64` can only change a fused result, by putting it halfway between two.
    #[inline(always)]
    fn halves_on_host(self, format: Format, paired: bool, operands: [u64; 3]) -> Option<u64> {
        let lane = |lane| {
            let widened = operands.map(|raw| format.widen(format.lane(raw, lane)).to_bits());
            let result: u64 = on_host!(self, widened, f64, Format::F64)?;
            let value = f64::from_bits(result);
            let is_tie = result.trailing_zeros() + 1 == format.spare_bits().into();
            let is_normal = value.abs() >= format.widen(format.min_normal());
            let is_sure = self != FloatOp::FusedMultiplyAdd || (is_normal && !is_tie);
            is_sure.then(|| format.nearest(value))
        };
        Some(lane(0)? | if paired { lane(1)? << format.bits() } else { 0 })
    }

    #[inline(never)]
    fn in_software(self, mode: FloatMode, operands: [u64; 3]) -> u64 {
        let format = mode.format;
        let flush = |bits| if mode.flush { format.flush(bits) } else { bits };
        let lane = |lane| {
            let operands = operands.map(|raw| flush(format.lane(raw, lane)));
            mode.clamp.apply(format, flush(self.scalar(mode, operands)))
        };
        if mode.paired {
            lane(0) | (lane(1) << format.bits())
        } else {
            lane(0)
        }
    }

    fn scalar(self, mode: FloatMode, [a, b, c]: [u64; 3]) -> u64 {
        let format = mode.format;
        let rounding = mode.rounding;
        let sign = format.sign_bit();
        let exact = |bits| format.unpack(bits);
        let round = |value| match mode.flush {
            true => format.round_flushing(value, rounding),
            false => format.round(value, rounding),
        };
        let approximate = |function: fn(f64) -> f64| format.nearest(function(format.widen(a)));
        match self {
            FloatOp::Add => round(exact(a).add(exact(b), rounding)),
            FloatOp::Subtract => round(exact(a).add(exact(b ^ sign), rounding)),
            FloatOp::Multiply => round(exact(a).multiply(exact(b))),
            FloatOp::FusedMultiplyAdd => round(exact(a).multiply(exact(b)).add(exact(c), rounding)),
            FloatOp::Divide => round(exact(a).divide(exact(b))),
            FloatOp::Reciprocal => round(exact(format.one()).divide(exact(a))),
            FloatOp::SquareRoot => round(exact(a).square_root()),
            FloatOp::Abs => format.abs(a),
            FloatOp::Negate => a ^ sign,
            FloatOp::CopySign => (a & sign) | format.abs(b),
            FloatOp::Extreme {
                max,
                keeps_nan,
                xor_sign,
            } => extreme(format, [a, b], max, keeps_nan, xor_sign),
            FloatOp::Test(class) => class.contains(format, a).into(),
            // It multiplies by a reciprocal, which is lost where it would be subnormal.
            FloatOp::DivideFast if format.widen(b).abs() > 1.0 / f64::from(f32::MIN_POSITIVE) => {
                round(exact(a).multiply(exact(b & sign)))
            }
            FloatOp::DivideFast => round(exact(a).divide(exact(b))),
            FloatOp::ReciprocalSquareRoot => approximate(|x| x.sqrt().recip()),
            FloatOp::Sine => approximate(f64::sin),
            FloatOp::Cosine => approximate(f64::cos),
            FloatOp::Log2 => approximate(f64::log2),
            FloatOp::Exp2 => approximate(f64::exp2),
            FloatOp::Tanh => approximate(f64::tanh),
            FloatOp::CoarseReciprocal => coarse(a, f64::recip),
            FloatOp::CoarseReciprocalSquareRoot => coarse(a, |x| x.sqrt().recip()),
        }
    }
}

fn extreme(format: Format, [a, b]: [u64; 2], max: bool, keeps_nan: bool, xor_sign: bool) -> u64 {
    if xor_sign {
        let magnitude = extreme(
            format,
            [a, b].map(|it| format.abs(it)),
            max,
            keeps_nan,
            false,
        );
        let sign = (a ^ b) & format.sign_bit();
        return if format.is_nan(magnitude) {
            magnitude
        } else {
            magnitude | sign
        };
    }
    match (format.is_nan(a), format.is_nan(b)) {
        // The total order puts -0 below +0, as a GPU does.
        (false, false) if format.widen(a).total_cmp(&format.widen(b)).is_gt() == max => a,
        (false, false) => b,
        (false, true) if !keeps_nan => a,
        (true, false) if !keeps_nan => b,
        _ => format.nan(),
    }
}

fn coarse(bits: u64, function: fn(f64) -> f64) -> u64 {
    const HIGH_WORD: u64 = u64::MAX << 32;
    let result = function(f64::from_bits(bits & HIGH_WORD));
    HIGH_WORD
        & if result.is_nan() {
            u64::MAX >> 1
        } else {
            result.to_bits()
        }
}

impl Class {
    fn contains(self, format: Format, bits: u64) -> bool {
        let magnitude = format.abs(bits);
        let subnormal = (1..format.min_normal()).contains(&magnitude);
        match self {
            Class::Finite => magnitude < format.infinity(),
            Class::Infinite => magnitude == format.infinity(),
            Class::Number => !format.is_nan(bits),
            Class::NotANumber => format.is_nan(bits),
            // PTX counts zero as normal.
            Class::Normal => magnitude < format.infinity() && !subnormal,
            Class::Subnormal => subnormal,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mode(format: Format, rounding: Rounding) -> FloatMode {
        FloatMode {
            format,
            paired: false,
            rounding,
            flush: false,
            clamp: Clamp::None,
        }
    }

    /// Operands near the values at which something changes.
    fn operands(format: Format) -> impl Iterator<Item = [u64; 3]> {
        let mut state = 1u64;
        let mut random = move || {
            state = state
                .wrapping_mul(6364136223846793005)
                .wrapping_add(1442695040888963407);
            state ^ (state >> 29)
        };
        let anchors = [0, format.min_normal(), format.one(), format.infinity()];
        std::iter::repeat_with(move || {
            [(); 3].map(|()| {
                let near = anchors[random() as usize % 4] ^ (random() >> (random() % 64));
                format.lane(near ^ (random() & format.sign_bit()), 0)
            })
        })
    }

    #[test]
    fn software_agrees_with_the_host() {
        use FloatOp::*;
        let plain = [Format::F16, Format::BF16, Format::F32, Format::F64].map(FloatMode::plain);
        let flushing = FloatMode {
            flush: true,
            ..plain[2]
        };
        for mode in plain.into_iter().chain([flushing]) {
            for op in [
                Add,
                Subtract,
                Multiply,
                FusedMultiplyAdd,
                Divide,
                Reciprocal,
                SquareRoot,
            ] {
                if matches!(op, FusedMultiplyAdd) && !HOST_FUSES {
                    continue;
                }
                let on_host = |it| Some((it, op.on_host(mode, it)?));
                let results: Vec<_> = operands(mode.format)
                    .take(50_000)
                    .filter_map(on_host)
                    .collect();
                assert!(results.len() > 10_000);
                for (operands, result) in results {
                    assert_eq!(op.in_software(mode, operands), result, "{operands:x?}");
                }
            }
        }
    }

    /// The expected bits are an H200's.
    #[test]
    fn flushing_looks_at_the_result_in_full_precision() {
        for (op, format, rounding, a, b, expected) in [
            (
                FloatOp::Multiply,
                Format::F32,
                Rounding::NearestEven,
                0x3f7f_ffff,
                0x80_0000,
                0,
            ),
            (
                FloatOp::Multiply,
                Format::F16,
                Rounding::NearestEven,
                0x400,
                0xbbff,
                0x8000,
            ),
            (
                FloatOp::Divide,
                Format::F32,
                Rounding::Up,
                0x80_0000,
                0x3f80_0001,
                0,
            ),
        ] {
            let mode = FloatMode {
                flush: true,
                ..mode(format, rounding)
            };
            assert_eq!(op.apply(mode, [a, b, 0]), expected, "{a:x} and {b:x}");
        }
    }

    #[test]
    fn directed_rounding_brackets_the_true_value() {
        let apply = |op: FloatOp, rounding, a: f32, b: f32| {
            let operands = [a, b, 0.0].map(|value| value.to_bits().into());
            f32::from_bits(op.apply(mode(Format::F32, rounding), operands) as u32)
        };
        assert_eq!(
            apply(FloatOp::Add, Rounding::Up, 1.0, 1e-45),
            1f32.next_up()
        );
        assert_eq!(
            apply(FloatOp::Subtract, Rounding::TowardZero, 1.0, 1e-45),
            1f32.next_down()
        );
        assert_eq!(
            apply(FloatOp::Multiply, Rounding::Down, f32::MAX, 2.0),
            f32::MAX
        );
        assert_eq!(
            apply(FloatOp::Multiply, Rounding::Down, f32::MAX, -2.0),
            f32::NEG_INFINITY
        );
        assert!(apply(FloatOp::Subtract, Rounding::Down, 1.0, 1.0).is_sign_negative());
    }
}
