//! Floating-point constants, which only an export needs.
//!
//! Such a [`Value`] holds the bits of an `f64`, rounded to a `float`'s precision if it is one.

use cuda_inline_model::macros::library;

use super::{Outcome, Value};
use crate::Scalar;
use crate::symbol::{Symbol, sym};

impl Value {
    fn of_real(real: f64, ty: Scalar) -> Value {
        let real = match ty {
            Scalar::Float => f64::from(real as f32),
            _ => real,
        };
        let number = real.to_bits().into();
        Value { number, ty }
    }

    /// `None` for an integer.
    pub fn real(self) -> Option<f64> {
        (!self.ty.is_integral()).then(|| f64::from_bits(self.number as u64))
    }

    /// Converts it as a cast does.
    pub fn to(self, ty: Scalar) -> Value {
        match (self.real(), ty) {
            // By way of a `double` it would be rounded twice.
            (None, Scalar::Float) => Value::of_real((self.number as f32).into(), ty),
            (None, Scalar::Double) => Value::of_real(self.number as f64, ty),
            (None, _) => Value::new(self.number, ty),
            (Some(real), Scalar::Float | Scalar::Double) => Value::of_real(real, ty),
            (Some(real), Scalar::Bool) => Value::truth(real != 0.0),
            (Some(real), _) => Value::new(real as i128, ty),
        }
    }

    /// Reads a floating-point literal. A `long double` is a `double` on the device.
    pub fn of_real_literal(text: &str) -> Option<Value> {
        let text = text.replace('\'', "").to_ascii_lowercase();
        let digits = text.trim_end_matches(['f', 'l']);
        let ty = match text.ends_with('f') {
            true => Scalar::Float,
            false => Scalar::Double,
        };
        let real = match digits.strip_prefix("0x") {
            Some(digits) => hexadecimal(digits)?,
            None if !digits.contains(['.', 'e']) => return None,
            None if ty == Scalar::Float => digits.parse::<f32>().ok()?.into(),
            None => digits.parse().ok()?,
        };
        Some(Value::of_real(real, ty))
    }

    /// The value of a floating-point macro of `<math.h>` or `<float.h>`.
    pub fn of_real_macro(name: &str) -> Option<Value> {
        let (real, ty) = match name {
            "INFINITY" | "HUGE_VALF" => (f64::INFINITY, Scalar::Float),
            "HUGE_VAL" => (f64::INFINITY, Scalar::Double),
            "FLT_MAX" => (f32::MAX.into(), Scalar::Float),
            "FLT_MIN" => (f32::MIN_POSITIVE.into(), Scalar::Float),
            "FLT_EPSILON" => (f32::EPSILON.into(), Scalar::Float),
            "DBL_MAX" => (f64::MAX, Scalar::Double),
            "DBL_MIN" => (f64::MIN_POSITIVE, Scalar::Double),
            "DBL_EPSILON" => (f64::EPSILON, Scalar::Double),
            _ => return Value::of_real_literal(library::find(name)?.1.text[name.len()..].trim()),
        };
        Some(Value::of_real(real, ty))
    }

    pub fn real_unary(self, real: f64, operator: Symbol) -> Value {
        match operator {
            sym::MINUS => Value::of_real(-real, self.ty),
            sym::PLUS => self,
            _ => Value::truth(real == 0.0),
        }
    }

    /// For operands that are both of one floating-point type. A `double` has over twice the digits of
    /// a `float`, so a result that is rounded to each in turn is the same as one rounded once.
    pub fn real_binary(self, operator: Symbol, other: Value) -> Outcome<Value> {
        let [left, right] = [self, other].map(|it| f64::from_bits(it.number as u64));
        let real = |result| Value::of_real(result, self.ty);
        Ok(match operator {
            sym::PLUS => real(left + right),
            sym::MINUS => real(left - right),
            sym::STAR => real(left * right),
            sym::SLASH if right == 0.0 => return Err("it divides by zero".into()),
            sym::SLASH => real(left / right),
            sym::LESS => Value::truth(left < right),
            sym::GREATER => Value::truth(left > right),
            sym::LESS_EQUAL => Value::truth(left <= right),
            sym::GREATER_EQUAL => Value::truth(left >= right),
            sym::EQUAL => Value::truth(left == right),
            sym::NOT_EQUAL => Value::truth(left != right),
            sym::AND => Value::truth(left != 0.0 && right != 0.0),
            sym::OR => Value::truth(left != 0.0 || right != 0.0),
            _ => return Err("it uses an operator that only integers have".into()),
        })
    }
}

/// The value of `1.8p3`.
fn hexadecimal(digits: &str) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In one step the factor itself could be out of range.
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}
