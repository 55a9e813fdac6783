//! PTX's types and state spaces, as data.

use crate::math::Format;

/// An integer type. Untyped bits count as unsigned, and a predicate is one such bit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Int {
    pub bits: u8,
    pub signed: bool,
}

impl Int {
    pub const fn unsigned(bits: u8) -> Int {
        Int {
            bits,
            signed: false,
        }
    }

    /// Widens the low bits of a register to 64, by sign or by zeros.
    ///
    /// A register's bits above its type are arbitrary, so every reader goes through this.
    #[inline]
    pub fn extend(self, raw: u64) -> u64 {
        let spare = 64 - u32::from(self.bits);
        if self.signed {
            ((raw << spare) as i64 >> spare) as u64
        } else {
            raw << spare >> spare
        }
    }

    #[inline]
    pub fn value(self, raw: u64) -> i128 {
        let wide = self.extend(raw);
        if self.signed {
            i128::from(wide as i64)
        } else {
            i128::from(wide)
        }
    }

    pub fn saturate(self, value: i128) -> u64 {
        let limit = 1i128 << (self.bits - u8::from(self.signed));
        value.clamp(if self.signed { -limit } else { 0 }, limit - 1) as u64
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Int(Int),
    Float(Format),
    /// Two floats in one register, as in `f16x2`.
    Pair(Format),
}

impl Type {
    pub const B64: Type = Type::Int(Int::unsigned(64));

    pub fn named(name: &str) -> Option<Type> {
        if name == "pred" {
            return Some(Type::Int(Int::unsigned(1)));
        } else if let Some(format) = Format::named(name) {
            return Some(Type::Float(format));
        } else if let Some(lane) = name.strip_suffix("x2") {
            return Format::named(lane)
                .filter(|format| format.bits() <= 16)
                .map(Type::Pair);
        }
        match name.split_at_checked(1)? {
            (class @ ("b" | "u" | "s"), bits @ ("8" | "16" | "32" | "64")) => {
                Some(Type::Int(Int {
                    bits: bits.parse().ok()?,
                    signed: class == "s",
                }))
            }
            _ => None,
        }
    }

    /// The integer type that holds the same bits.
    pub fn storage(self) -> Int {
        match self {
            Type::Int(int) => int,
            Type::Float(format) => Int::unsigned(format.bits()),
            Type::Pair(format) => Int::unsigned(2 * format.bits()),
        }
    }

    pub fn bytes(self) -> usize {
        usize::from(self.storage().bits).div_ceil(8)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Space {
    Generic,
    Global,
    Const,
    Shared,
    Local,
    Param,
}

impl Space {
    pub fn named(name: &str) -> Option<Space> {
        Some(match name {
            "global" => Space::Global,
            "const" => Space::Const,
            "shared" | "shared::cta" => Space::Shared,
            "local" => Space::Local,
            "param" | "param::entry" | "param::func" => Space::Param,
            _ => return None,
        })
    }
}
