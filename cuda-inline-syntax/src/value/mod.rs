//! Integer constants, with C++'s conversions and operators.

mod real;

use cuda_inline_model::Abi;

use crate::Scalar;
use crate::symbol::{Symbol, sym};

/// A result whose error is a lower-case clause that says why something could not be worked out.
pub type Outcome<T> = Result<T, String>;

impl Scalar {
    /// `sizeof`, which is also `alignof`.
    pub fn size(self) -> u64 {
        use Scalar::*;
        match self {
            Bool | Char | SignedChar | UnsignedChar => 1,
            Short | UnsignedShort => 2,
            Int | UnsignedInt | Float => 4,
            Long | UnsignedLong => Abi::target().long_size(),
            LongLong | UnsignedLongLong | Int64 | UnsignedInt64 | RustI64 | RustU64 => 8,
            Size | PtrDiff | Double => 8,
            Int128 | UnsignedInt128 => 16,
        }
    }

    /// Whether it has negative values.
    pub fn is_signed(self) -> bool {
        use Scalar::*;
        if self == Char {
            return Abi::target().is_char_signed();
        }
        !matches!(
            self,
            Bool | UnsignedChar
                | UnsignedShort
                | UnsignedInt
                | UnsignedLong
                | UnsignedLongLong
                | UnsignedInt64
                | RustU64
                | UnsignedInt128
                | Size
        )
    }

    /// Whether it is `bool` or an integer type.
    pub fn is_integral(self) -> bool {
        !matches!(self, Scalar::Float | Scalar::Double)
    }

    pub(crate) fn holds(self, number: i128) -> bool {
        Value::new(number, self).number == number
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub number: i128,
    pub ty: Scalar,
}

impl Value {
    /// `number`, converted to `ty`.
    pub fn new(number: i128, ty: Scalar) -> Value {
        let spare = 128 - 8 * ty.size() as u32;
        let number = match ty {
            Scalar::Bool => (number != 0) as i128,
            _ if ty.is_signed() => number << spare >> spare,
            _ => ((number as u128) << spare >> spare) as i128,
        };
        Value { number, ty }
    }

    pub fn truth(holds: bool) -> Value {
        Value {
            number: holds as i128,
            ty: Scalar::Bool,
        }
    }

    pub fn is_true(self) -> bool {
        self.real().map_or(self.number != 0, |real| real != 0.0)
    }

    /// Reads an integer literal.
    pub fn of_number(text: &str) -> Outcome<Value> {
        let lower = text.replace('\'', "").to_ascii_lowercase();
        let digits = lower.trim_end_matches(['u', 'l', 'z']);
        let suffix = &lower[digits.len()..];
        let (radix, digits) = match digits.as_bytes() {
            [b'0', b'x', ..] => (16, &digits[2..]),
            [b'0', b'b', ..] => (2, &digits[2..]),
            [b'0', ..] => (8, digits),
            _ => (10, digits),
        };
        let number = u64::from_str_radix(digits, radix)
            .map_err(|_| format!("`{text}` is not a 64-bit integer"))? as i128;
        let ty = Self::literal_types(suffix, radix).find(|ty| ty.holds(number));
        Ok(Value::new(number, ty.unwrap_or(Scalar::UnsignedLongLong)))
    }

    /// The types that a literal may have, narrowest first.
    fn literal_types(suffix: &str, radix: u32) -> impl Iterator<Item = Scalar> {
        use Scalar::*;
        let is_unsigned = suffix.contains('u');
        let longs = suffix.matches('l').count();
        let narrowest = if suffix.contains('z') { 4 } else { 2 * longs };
        let widths = [Int, UnsignedInt, Long, UnsignedLong, LongLong].into_iter();
        widths
            .skip(narrowest)
            .filter(move |ty| match ty.is_signed() {
                true => !is_unsigned,
                false => is_unsigned || radix != 10,
            })
    }

    /// Reads a character literal.
    pub fn of_character(text: &str) -> Outcome<Value> {
        let inside = text
            .split_once('\'')
            .and_then(|(_, rest)| rest.strip_suffix('\''));
        match unescape(inside.unwrap_or_default())[..] {
            [] => Err(format!("`{text}` is an empty character")),
            [byte] => Ok(Value::new(byte.into(), Scalar::Char)),
            ref bytes => {
                let number = bytes.iter().fold(0, |all, &it| all << 8 | i128::from(it));
                Ok(Value::new(number, Scalar::Int))
            }
        }
    }

    fn promoted(self) -> Scalar {
        if self.ty.size() < 4 {
            Scalar::Int
        } else {
            self.ty
        }
    }

    /// The type that the usual arithmetic conversions give.
    pub fn common_type(self, other: Value) -> Scalar {
        let (left, right) = (self.promoted(), other.promoted());
        let rank = |ty: Scalar| (!ty.is_integral(), ty.size(), !ty.is_signed());
        if rank(left) >= rank(right) {
            left
        } else {
            right
        }
    }

    pub fn unary(self, operator: Symbol) -> Value {
        if let Some(real) = self.real() {
            return self.real_unary(real, operator);
        }
        match operator {
            sym::MINUS => Value::new(self.number.wrapping_neg(), self.promoted()),
            sym::TILDE => Value::new(!self.number, self.promoted()),
            sym::PLUS => Value::new(self.number, self.promoted()),
            _ => Value::truth(!self.is_true()),
        }
    }

    pub fn binary(self, operator: Symbol, other: Value) -> Outcome<Value> {
        let ty = self.common_type(other);
        if !ty.is_integral() {
            return self.to(ty).real_binary(operator, other.to(ty));
        }
        let left = Value::new(self.number, ty).number;
        let right = Value::new(other.number, ty).number;
        let by = other.number.clamp(0, 127);
        let number = match operator {
            sym::PLUS => left.wrapping_add(right),
            sym::MINUS => left.wrapping_sub(right),
            sym::STAR => left.wrapping_mul(right),
            sym::SLASH => left.checked_div(right).ok_or("it divides by zero")?,
            sym::PERCENT => left.checked_rem(right).ok_or("it divides by zero")?,
            sym::AMPERSAND => left & right,
            sym::PIPE => left | right,
            sym::CARET => left ^ right,
            sym::SHIFT_LEFT => return Ok(Value::new(self.number << by, self.promoted())),
            sym::SHIFT_RIGHT => return Ok(Value::new(self.number >> by, self.promoted())),
            _ => {
                return Ok(Value::truth(match operator {
                    sym::LESS => left < right,
                    sym::GREATER => left > right,
                    sym::LESS_EQUAL => left <= right,
                    sym::GREATER_EQUAL => left >= right,
                    sym::EQUAL => left == right,
                    sym::NOT_EQUAL => left != right,
                    sym::AND => left != 0 && right != 0,
                    sym::OR => left != 0 || right != 0,
                    _ => return Err("it uses an operator that constants do not have".into()),
                }));
            }
        };
        Ok(Value::new(number, ty))
    }
}

/// The bytes that the inside of a literal stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let mut rest = text.bytes().peekable();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let (radix, most, mut code) = match rest.next().unwrap_or(b'\\') {
            b'x' => (16, usize::MAX, 0),
            digit @ b'0'..=b'7' => (8, 2, digit - b'0'),
            letter => {
                let control = b"abtnvfr".iter().position(|&known| known == letter);
                (8, 0, control.map_or(letter, |index| 7 + index as u8))
            }
        };
        for _ in 0..most {
            let Some(digit) = rest.peek().and_then(|&next| (next as char).to_digit(radix)) else {
                break;
            };
            code = code.wrapping_mul(radix as u8).wrapping_add(digit as u8);
            rest.next();
        }
        bytes.push(code);
    }
    bytes
}
