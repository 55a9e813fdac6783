//! `cvt`, between any two types.

use super::exact::{Exact, Magnitude, Rounding};
use super::float::Clamp;
use super::format::Format;
use crate::types::{Int, Type};

#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    pub to: Type,
    pub from: Type,
    pub rounding: Rounding,
    /// `.rni` and its kin: rounds to a whole number.
    pub integral: bool,
    /// `.ftz`, which concerns only `f32`.
    pub flush: bool,
    /// `.satfinite`: gives the largest finite value in place of infinity.
    pub finite: bool,
    pub clamp: Clamp,
}

impl Conversion {
    /// `b` is used only where two scalars make a pair, and gives the low half.
    #[inline]
    pub fn apply(self, a: u64, b: u64) -> u64 {
        match (self.to, self.from) {
            (Type::Int(to), Type::Int(from)) if self.clamp == Clamp::None => {
                to.extend(from.extend(a))
            }
            (Type::Int(to), Type::Int(from)) => to.saturate(from.value(a)),
            (Type::Int(to), _) => self.integer(to, self.read(a, 0)),
            (Type::Float(Format::TF32), _) => self.float(Format::TF32, self.read(a, 0)) << 13,
            (Type::Float(to), _) => self.float(to, self.read(a, 0)),
            (Type::Pair(to), from) => {
                let (high, low) = match from {
                    Type::Pair(_) => (self.read(a, 1), self.read(a, 0)),
                    _ => (self.read(a, 0), self.read(b, 0)),
                };
                (self.float(to, high) << to.bits()) | self.float(to, low)
            }
        }
    }

    fn read(self, raw: u64, lane: u8) -> Exact {
        match self.from {
            Type::Int(from) => Exact::from_integer(from.value(raw)),
            Type::Float(from) | Type::Pair(from) => {
                from.unpack(self.flushed(from, from.lane(raw, lane)))
            }
        }
    }

    fn flushed(self, format: Format, bits: u64) -> u64 {
        if self.flush && format == Format::F32 {
            format.flush(bits)
        } else {
            bits
        }
    }

    fn integer(self, to: Int, value: Exact) -> u64 {
        match value.to_integer(self.rounding) {
            Some(integer) => to.saturate(integer),
            // NaN gives the top bit alone where 64 bits are involved, and otherwise zero.
            None if to.bits == 64 || self.from == Type::Float(Format::F64) => {
                to.extend(1 << (to.bits - 1))
            }
            None => 0,
        }
    }

    fn float(self, to: Format, value: Exact) -> u64 {
        let value = if self.integral {
            value.round_to_integral(self.rounding)
        } else {
            value
        };
        let mut bits = self.flushed(to, to.round(value, self.rounding));
        let is_nan = matches!(value.magnitude, Magnitude::Nan);
        if self.finite && !is_nan && to.abs(bits) == to.infinity() {
            bits -= 1;
        }
        self.clamp.apply(to, bits)
    }
}
