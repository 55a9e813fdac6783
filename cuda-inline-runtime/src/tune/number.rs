//! The kinds of number in an output, read from their bytes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Number {
    /// Of so many bytes.
    Signed(usize),
    Unsigned(usize),
    F64,
    F32,
    F16,
    Bf16,
    E4M3,
    E5M2,
}

impl Number {
    /// The components of one of the toolkit's types. Any but floats are taken as bytes.
    pub fn in_library_type(name: &str) -> Number {
        let marks = [
            ("bfloat16", Number::Bf16),
            ("half", Number::F16),
            ("float", Number::F32),
            ("double", Number::F64),
            ("e4m3", Number::E4M3),
            ("e5m2", Number::E5M2),
        ];
        let found = marks.into_iter().find(|(mark, _)| name.contains(mark));
        found.map_or(Number::Unsigned(1), |it| it.1)
    }

    pub fn size(self) -> usize {
        match self {
            Number::Signed(size) | Number::Unsigned(size) => size,
            Number::F64 => 8,
            Number::F32 => 4,
            Number::F16 | Number::Bf16 => 2,
            Number::E4M3 | Number::E5M2 => 1,
        }
    }

    /// By what share two right answers may differ: room for another order of additions in the wide
    /// types, and for a few roundings in the narrow ones, whose sums are mostly kept wider.
    pub fn usual_tolerance(self) -> f64 {
        match self {
            Number::Signed(_) | Number::Unsigned(_) => 0.0,
            Number::F64 => 1e-10,
            Number::F32 => 1e-4,
            Number::F16 => 4e-3,
            Number::Bf16 => 2e-2,
            Number::E4M3 => 0.125,
            Number::E5M2 => 0.25,
        }
    }

    /// The value of the float at the start of `bytes`, or `None` for an integer.
    pub fn float(self, bytes: &[u8]) -> Option<f64> {
        Some(match self {
            Number::Signed(_) | Number::Unsigned(_) => return None,
            Number::F64 => f64::from_le_bytes(*bytes.first_chunk()?),
            Number::F32 => f32::from_le_bytes(*bytes.first_chunk()?).into(),
            Number::F16 => narrow(self.bits(bytes) as u32, 5, 10),
            Number::Bf16 => narrow(self.bits(bytes) as u32, 8, 7),
            Number::E5M2 => narrow(self.bits(bytes) as u32, 5, 2),
            // It has no infinities, and its highest exponent holds numbers.
            Number::E4M3 if bytes[0] & 0x7f == 0x7f => f64::NAN,
            Number::E4M3 => finite(self.bits(bytes) as u32, 4, 3),
        })
    }

    fn bits(self, bytes: &[u8]) -> u128 {
        let mut wide = [0; 16];
        wide[..self.size()].copy_from_slice(&bytes[..self.size()]);
        u128::from_le_bytes(wide)
    }

    pub fn show(self, bytes: &[u8]) -> String {
        let unused = 128 - 8 * self.size();
        match (self, self.float(bytes)) {
            (Number::F64, Some(value)) => format!("{value:?}"),
            (_, Some(value)) => format!("{:?}", value as f32),
            (Number::Signed(_), None) => {
                (((self.bits(bytes) << unused) as i128) >> unused).to_string()
            }
            (_, None) => self.bits(bytes).to_string(),
        }
    }
}

/// A float in IEEE 754's form.
fn narrow(bits: u32, exponent_bits: u32, fraction_bits: u32) -> f64 {
    let infinity = ((1 << exponent_bits) - 1) << fraction_bits;
    let magnitude = bits & ((1 << (exponent_bits + fraction_bits)) - 1);
    match finite(bits, exponent_bits, fraction_bits) {
        _ if magnitude > infinity => f64::NAN,
        value if magnitude == infinity => f64::INFINITY.copysign(value),
        value => value,
    }
}

fn finite(bits: u32, exponent_bits: u32, fraction_bits: u32) -> f64 {
    let exponent = (bits >> fraction_bits) & ((1 << exponent_bits) - 1);
    let digits = bits & ((1 << fraction_bits) - 1) | u32::from(exponent > 0) << fraction_bits;
    let bias = (1 << (exponent_bits - 1)) - 1;
    let scale = 2f64.powi(exponent.max(1) as i32 - bias - fraction_bits as i32);
    let sign = if bits >> (exponent_bits + fraction_bits) == 0 {
        1.0
    } else {
        -1.0
    };
    sign * f64::from(digits) * scale
}

#[cfg(all(test, feature = "f16", feature = "f8"))]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_float_reads_as_its_own_crate_has_it() {
        for bits in 0..=u16::MAX {
            let bytes = bits.to_le_bytes();
            for (number, expected) in [
                (Number::F16, half::f16::from_bits(bits).to_f64()),
                (Number::Bf16, half::bf16::from_bits(bits).to_f64()),
                (Number::E4M3, float8::F8E4M3::from_bits(bytes[0]).to_f64()),
                (Number::E5M2, half::f16::from_bits(bits << 8).to_f64()),
            ] {
                let found = number.float(&bytes).unwrap();
                let is_same = found == expected || found.is_nan() && expected.is_nan();
                assert!(is_same, "{number:?} {bits:#x}: {found}, not {expected}");
            }
        }
    }
}
