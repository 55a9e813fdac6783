//! Rust's arithmetic on constants.

use std::{f32, f64, fmt};

use cuda_inline_model::literal;
use cuda_inline_syntax::{Scalar, Type, Unit};

use crate::parcel::Shape;
use crate::types::builtin::{self, C_SCALARS, SCALARS};

/// An integer, a `bool`, or the bits of a float.
#[derive(Clone, Copy)]
pub struct Number {
    pub scalar: Scalar,
    pub bits: i128,
}

/// The type that has this name in Rust.
pub fn named(name: &str) -> Option<Scalar> {
    match builtin::named(name)?.0 {
        Type::Scalar(scalar) => Some(scalar),
        _ => None,
    }
}

/// The shape, and the size and alignment, of the number, vector or half type that has this name in Rust.
pub fn built_in(name: &str) -> Option<(Shape, (u64, u64))> {
    match builtin::named(name)?.0 {
        Type::Scalar(scalar) => Some((shape_of(scalar), (scalar.size(), scalar.size()))),
        Type::Library(it) => Some((
            Shape::of(format!("::{}", it.name), it.size),
            (it.size, it.align),
        )),
        _ => None,
    }
}

pub fn shape_of(scalar: Scalar) -> Shape {
    // Under their own names they come back to Rust as `usize` and `isize`.
    let spelling = match scalar {
        Scalar::Size => "size_t".to_owned(),
        Scalar::PtrDiff => "ptrdiff_t".to_owned(),
        Scalar::LongLong | Scalar::Int64 => return shape_of(Scalar::RustI64),
        Scalar::UnsignedLongLong | Scalar::UnsignedInt64 => return shape_of(Scalar::RustU64),
        _ => Unit::default().spell(&Type::Scalar(scalar)),
    };
    Shape::of(spelling, scalar.size())
}

pub fn scalar_of(shape: &Shape) -> Option<Scalar> {
    thread_local! {
        static SHAPES: Vec<(Shape, Scalar)> =
            SCALARS.iter().chain(&C_SCALARS).map(|it| (shape_of(it.1), it.1)).collect();
    }
    SHAPES.with(|all| all.iter().find(|it| it.0 == *shape).map(|it| it.1))
}

/// An expression of this value, whatever its width.
pub fn integer_in_cpp(value: i128) -> String {
    match (i64::try_from(value), u64::try_from(value)) {
        (Ok(_), _) => literal::integer(value),
        (_, Ok(_)) => format!("{value}ull"),
        _ => format!(
            "(unsigned __int128){}ull << 64 | {}ull",
            (value >> 64) as u64,
            value as u64
        ),
    }
}

impl Number {
    /// `value`, wrapped as `as` does it. A `u128` can have only the values of an `i128`.
    pub fn integer(value: i128, scalar: Scalar) -> Option<Number> {
        let spare = 128 - 8 * scalar.size() as u32;
        let bits = match scalar.is_signed() {
            true => value << spare >> spare,
            false => i128::try_from((value as u128) << spare >> spare).ok()?,
        };
        Some(Number { scalar, bits })
    }

    fn exactly(value: i128, scalar: Scalar) -> Option<Number> {
        Number::integer(value, scalar).filter(|it| it.bits == value)
    }

    /// Which NaN arithmetic gives depends on the processor, and rustc takes the plain one.
    pub fn real(value: f64, scalar: Scalar) -> Number {
        let value = if value.is_nan() { f64::NAN } else { value };
        let bits = match scalar {
            Scalar::Float => (value as f32).to_bits().into(),
            _ => value.to_bits().into(),
        };
        Number { scalar, bits }
    }

    pub fn truth(holds: bool) -> Number {
        let (scalar, bits) = (Scalar::Bool, holds.into());
        Number { scalar, bits }
    }

    fn as_real(self) -> Option<f64> {
        match self.scalar {
            Scalar::Float => Some(f32::from_bits(self.bits as u32).into()),
            Scalar::Double => Some(f64::from_bits(self.bits as u64)),
            _ => None,
        }
    }

    fn width(self) -> u32 {
        8 * self.scalar.size() as u32
    }

    pub fn cast(self, to: Scalar) -> Option<Number> {
        match (self.as_real(), to) {
            (Some(real), Scalar::Float | Scalar::Double) => Some(Number::real(real, to)),
            (None, Scalar::Float) => Some(Number::real((self.bits as f32).into(), to)),
            (None, Scalar::Double) => Some(Number::real(self.bits as f64, to)),
            (None, _) => Number::integer(self.bits, to),
            (Some(real), _) => {
                let least = Number::associated(to, "MIN")?.bits;
                let most = Number::associated(to, "MAX").map_or(i128::MAX, |it| it.bits);
                Number::integer((real as i128).clamp(least, most), to)
            }
        }
    }

    pub fn unary(self, operator: char) -> Option<Number> {
        let bits = match (operator, self.scalar) {
            ('-', Scalar::Float | Scalar::Double) => self.bits ^ (1 << (self.width() - 1)),
            // The literal in `-128i8` is out of range by itself.
            ('-', _) => return Number::exactly(self.bits.checked_neg()?, self.scalar),
            (_, Scalar::Bool) => self.bits ^ 1,
            _ => return Number::integer(!self.bits, self.scalar),
        };
        Some(Number { bits, ..self })
    }

    pub fn binary(self, operator: &str, other: Number) -> Option<Number> {
        if let Some(holds) = self.compare(operator, other) {
            return Some(Number::truth(holds));
        }
        if let (Some(left), Some(right)) = (self.as_real(), other.as_real()) {
            // An `f64` has over twice the digits of an `f32`, so rounding to each in turn does no harm.
            let result = match operator {
                "+" => left + right,
                "-" => left - right,
                "*" => left * right,
                "/" => left / right,
                "%" => left % right,
                _ => return None,
            };
            return Some(Number::real(result, self.scalar));
        }
        let (left, right) = (self.bits, other.bits);
        let shift = || u32::try_from(right).ok().filter(|it| *it < self.width());
        let result = match operator {
            "+" => left.checked_add(right)?,
            "-" => left.checked_sub(right)?,
            "*" => left.checked_mul(right)?,
            "/" => left.checked_div(right)?,
            "%" => left.checked_rem(right)?,
            "&" | "&&" => left & right,
            "|" | "||" => left | right,
            "^" => left ^ right,
            ">>" => left >> shift()?,
            "<<" => return Number::integer(left << shift()?, self.scalar),
            _ => return None,
        };
        Number::exactly(result, self.scalar)
    }

    fn compare(self, operator: &str, other: Number) -> Option<bool> {
        let order = match (self.as_real(), other.as_real()) {
            (Some(left), Some(right)) => left.partial_cmp(&right),
            _ => Some(self.bits.cmp(&other.bits)),
        };
        Some(match operator {
            "==" => order.is_some_and(|it| it.is_eq()),
            "!=" => order.is_none_or(|it| it.is_ne()),
            "<" => order.is_some_and(|it| it.is_lt()),
            "<=" => order.is_some_and(|it| it.is_le()),
            ">" => order.is_some_and(|it| it.is_gt()),
            ">=" => order.is_some_and(|it| it.is_ge()),
            _ => return None,
        })
    }

    pub fn method(self, name: &str, arguments: &[Number]) -> Option<Number> {
        match self.as_real() {
            Some(real) => {
                self.real_method(real, name, arguments.first().and_then(|it| it.as_real()))
            }
            None => self.integer_method(name, arguments.first().map(|it| it.bits)),
        }
    }

    fn real_method(self, real: f64, name: &str, other: Option<f64>) -> Option<Number> {
        let result = match (name, self.scalar) {
            ("abs", _) => real.abs(),
            ("recip", _) => real.recip(),
            ("min", _) => real.min(other?),
            ("max", _) => real.max(other?),
            ("to_radians", Scalar::Float) => (real as f32).to_radians().into(),
            ("to_radians", _) => real.to_radians(),
            ("to_bits", Scalar::Float) => return Number::integer(self.bits, Scalar::UnsignedInt),
            ("to_bits", _) => return Number::integer(self.bits, Scalar::RustU64),
            _ => return None,
        };
        Some(Number::real(result, self.scalar))
    }

    fn integer_method(self, name: &str, other: Option<i128>) -> Option<Number> {
        let value = self.bits;
        let count = |count: u32| Number::integer(count.into(), Scalar::UnsignedInt);
        let unsigned = u128::try_from(value).ok();
        let pattern = value as u128 & (u128::MAX >> (128 - self.width()));
        let divisor = || u128::try_from(other?).ok().filter(|it| *it > 0);
        let result = match name {
            "abs" => value.checked_abs()?,
            "pow" => value.checked_pow(other?.try_into().ok()?)?,
            "isqrt" => value.checked_isqrt()?,
            "div_ceil" => unsigned?.div_ceil(divisor()?) as i128,
            "next_multiple_of" => unsigned?.checked_next_multiple_of(divisor()?)? as i128,
            "next_power_of_two" => unsigned?.checked_next_power_of_two()? as i128,
            "is_power_of_two" => return Some(Number::truth(unsigned?.is_power_of_two())),
            "ilog2" => return count(value.checked_ilog2()?),
            "count_ones" => return count(pattern.count_ones()),
            "trailing_zeros" => return count(value.trailing_zeros().min(self.width())),
            "leading_zeros" => return count(pattern.leading_zeros() + self.width() - 128),
            "wrapping_add" => return Number::integer(value.wrapping_add(other?), self.scalar),
            "wrapping_sub" => return Number::integer(value.wrapping_sub(other?), self.scalar),
            "wrapping_mul" => return Number::integer(value.wrapping_mul(other?), self.scalar),
            _ => return None,
        };
        Number::exactly(result, self.scalar)
    }

    /// `f32::consts::PI` and its kin.
    pub fn mathematical(scalar: Scalar, name: &str) -> Option<Number> {
        macro_rules! one_of {
            ($($known:ident)+) => {
                match name {
                    $(stringify!($known) => (f32::consts::$known, f64::consts::$known),)+
                    _ => return None,
                }
            };
        }
        let (narrow, wide) = one_of!(PI TAU E SQRT_2 LN_2 LN_10 LOG2_E LOG2_10 LOG10_E LOG10_2 FRAC_1_SQRT_2
            FRAC_1_PI FRAC_2_PI FRAC_2_SQRT_PI FRAC_PI_2 FRAC_PI_3 FRAC_PI_4 FRAC_PI_6 FRAC_PI_8);
        let value = if scalar == Scalar::Float {
            narrow.into()
        } else {
            wide
        };
        Some(Number::real(value, scalar))
    }

    /// Those, and `u32::MAX` and its kin.
    pub fn associated(scalar: Scalar, name: &str) -> Option<Number> {
        macro_rules! of_float {
            ($ty:ident) => {
                match name {
                    "MAX" => $ty::MAX.into(),
                    "MIN" => $ty::MIN.into(),
                    "MIN_POSITIVE" => $ty::MIN_POSITIVE.into(),
                    "EPSILON" => $ty::EPSILON.into(),
                    "MANTISSA_DIGITS" => {
                        return Number::integer($ty::MANTISSA_DIGITS.into(), Scalar::UnsignedInt)
                    }
                    "MAX_EXP" => return Number::integer($ty::MAX_EXP.into(), Scalar::Int),
                    "MIN_EXP" => return Number::integer($ty::MIN_EXP.into(), Scalar::Int),
                    "INFINITY" => f64::INFINITY,
                    "NEG_INFINITY" => f64::NEG_INFINITY,
                    "NAN" => f64::NAN,
                    _ => return Number::mathematical(scalar, name),
                }
            };
        }
        let width = 8 * scalar.size() as u32;
        let least = if scalar.is_signed() {
            -1 << (width - 1)
        } else {
            0
        };
        match (scalar, name) {
            (Scalar::Float, _) => Some(Number::real(of_float!(f32), scalar)),
            (Scalar::Double, _) => Some(Number::real(of_float!(f64), scalar)),
            (_, "MIN") => Number::integer(least, scalar),
            (_, "MAX") => Number::integer(!least, scalar),
            (_, "BITS") => Number::integer(width.into(), Scalar::UnsignedInt),
            _ => None,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.scalar {
            Scalar::Float => write!(formatter, "{:?}", f32::from_bits(self.bits as u32)),
            Scalar::Double => write!(formatter, "{:?}", f64::from_bits(self.bits as u64)),
            Scalar::Bool => write!(formatter, "{}", self.bits != 0),
            _ => write!(formatter, "{}", self.bits),
        }
    }
}
