//! The device's `printf`.

use super::Machine;
use super::report::Fault;
use super::thread::Thread;
use crate::types::Int;

/// Keeps a wild `%*d` from exhausting memory. Rust's formatting takes no more either.
const MAX_FIELD: usize = 60_000;

/// What lies between a `%` and its conversion letter.
#[derive(Default)]
struct Specification {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
}

/// The arguments, which the caller has packed into memory, each at its own alignment.
struct Arguments {
    address: u64,
    count: u32,
}

impl Machine<'_, '_> {
    /// Prints, and returns the number of arguments as a GPU does.
    pub(super) fn printf(
        &mut self,
        thread: &Thread<'_>,
        format: u64,
        values: u64,
    ) -> Result<u32, Fault> {
        let format = self.read_string(thread, format, usize::MAX)?;
        let mut arguments = Arguments {
            address: values,
            count: 0,
        };
        let mut output = Vec::new();
        let mut rest = format.as_slice();
        while let Some(&byte) = rest.split_off_first() {
            match byte {
                b'%' => output.extend(self.conversion(thread, &mut rest, &mut arguments)?),
                _ => output.push(byte),
            }
        }
        // Printing is slow, and an endless loop that prints should still reach the step limit soon.
        self.steps += 1000;
        (self.launch.print)(&String::from_utf8_lossy(&output));
        Ok(arguments.count)
    }

    pub(super) fn read_string(
        &mut self,
        thread: &Thread<'_>,
        address: u64,
        limit: usize,
    ) -> Result<Vec<u8>, Fault> {
        let bytes = (0..limit as u64)
            .map(|offset| Ok(self.read_defined(thread, address.wrapping_add(offset), 1)? as u8));
        bytes.take_while(|byte| !matches!(byte, Ok(0))).collect()
    }

    fn argument(
        &mut self,
        thread: &Thread<'_>,
        arguments: &mut Arguments,
        size: usize,
    ) -> Result<u64, Fault> {
        let address = arguments
            .address
            .checked_next_multiple_of(size as u64)
            .unwrap_or(0);
        *arguments = Arguments {
            address: address.wrapping_add(size as u64),
            count: arguments.count + 1,
        };
        self.read_defined(thread, address, size)
    }

    /// field: "*" | digit*
    fn field(
        &mut self,
        thread: &Thread<'_>,
        rest: &mut &[u8],
        arguments: &mut Arguments,
    ) -> Result<i32, Fault> {
        if !take(rest, b"*").is_empty() {
            return Ok(self.argument(thread, arguments, 4)? as i32);
        }
        let digits = take(rest, b"0123456789").iter();
        Ok(digits.fold(0, |number: i32, digit| {
            number
                .saturating_mul(10)
                .saturating_add((digit - b'0').into())
        }))
    }

    /// conversion: flag* field ("." field)? length letter
    fn conversion(
        &mut self,
        thread: &Thread<'_>,
        rest: &mut &[u8],
        arguments: &mut Arguments,
    ) -> Result<Vec<u8>, Fault> {
        let start = *rest;
        let mut spec = Specification {
            flags: take(rest, b"-+ #0").to_vec(),
            ..Specification::default()
        };
        let width = self.field(thread, rest, arguments)?;
        spec.width = MAX_FIELD.min(width.unsigned_abs() as usize);
        spec.flags.extend((width < 0).then_some(b'-'));
        if !take(rest, b".").is_empty() {
            let precision = usize::try_from(self.field(thread, rest, arguments)?).ok();
            spec.precision = precision.map(|digits| digits.min(MAX_FIELD));
        }
        let bits = match take(rest, b"hlzjt") {
            b"" => 32,
            b"h" => 16,
            b"hh" => 8,
            b"l" if cfg!(windows) => 32,
            _ => 64,
        };
        let mut next = |size| self.argument(thread, arguments, size);
        Ok(match rest.split_off_first().copied() {
            Some(b'%') => b"%".to_vec(),
            Some(letter @ (b'd' | b'i' | b'u' | b'o' | b'x' | b'X')) => {
                let ty = Int {
                    bits,
                    signed: matches!(letter, b'd' | b'i'),
                };
                spec.integer(letter, ty.value(next(if bits == 64 { 8 } else { 4 })?))
            }
            Some(letter) if b"fFeEgGaA".contains(&letter) => {
                spec.float(letter, f64::from_bits(next(8)?))
            }
            Some(b'c') => spec.pad("", &[next(4)? as u8], false),
            Some(b'p') => match next(8)? {
                0 => spec.pad("", b"(nil)", false),
                pointer => spec.pad("0x", format!("{pointer:x}").as_bytes(), false),
            },
            Some(b's') => match next(8)? {
                0 => spec.pad("", b"(null)", false),
                text => spec.pad(
                    "",
                    &self.read_string(thread, text, spec.precision.unwrap_or(usize::MAX))?,
                    false,
                ),
            },
            _ => [b"%", &start[..start.len() - rest.len()]].concat(),
        })
    }
}

/// Removes the leading bytes that are among `wanted`.
fn take<'a>(rest: &mut &'a [u8], wanted: &[u8]) -> &'a [u8] {
    let (taken, after) =
        rest.split_at(rest.iter().take_while(|byte| wanted.contains(byte)).count());
    *rest = after;
    taken
}

impl Specification {
    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> &'static str {
        let signs = [
            (negative, "-"),
            (self.has(b'+'), "+"),
            (self.has(b' '), " "),
        ];
        signs
            .iter()
            .find(|(wanted, _)| *wanted)
            .map_or("", |(_, sign)| sign)
    }

    fn pad(&self, prefix: &str, body: &[u8], allows_zeros: bool) -> Vec<u8> {
        let fill = |byte| vec![byte; self.width.saturating_sub(prefix.len() + body.len())];
        if self.has(b'-') {
            [prefix.as_bytes(), body, &fill(b' ')].concat()
        } else if self.has(b'0') && allows_zeros {
            [prefix.as_bytes(), &fill(b'0'), body].concat()
        } else {
            [&fill(b' '), prefix.as_bytes(), body].concat()
        }
    }

    fn integer(&self, letter: u8, value: i128) -> Vec<u8> {
        let (magnitude, least) = (value.unsigned_abs(), self.precision.unwrap_or(1));
        let digits = match letter {
            _ if value == 0 && least == 0 => String::new(),
            b'o' => format!("{magnitude:0least$o}"),
            b'x' => format!("{magnitude:0least$x}"),
            b'X' => format!("{magnitude:0least$X}"),
            _ => format!("{magnitude:0least$}"),
        };
        let prefix = match letter {
            b'd' | b'i' => self.sign(value < 0),
            b'o' if self.has(b'#') && !digits.starts_with('0') => "0",
            b'x' if self.has(b'#') && value != 0 => "0x",
            b'X' if self.has(b'#') && value != 0 => "0X",
            _ => "",
        };
        self.pad(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn float(&self, letter: u8, value: f64) -> Vec<u8> {
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let mut prefix = self.sign(value.is_sign_negative()).to_owned();
        let (mut digits, exponent) = match letter.to_ascii_lowercase() {
            _ if value.is_nan() => ("nan".to_owned(), String::new()),
            _ if value.is_infinite() => ("inf".to_owned(), String::new()),
            b'f' => (format!("{magnitude:.precision$}"), String::new()),
            b'e' => {
                let (digits, exponent) = scientific(magnitude, precision);
                (digits, format!("e{exponent:+03}"))
            }
            b'g' => self.shortest(magnitude, precision.max(1)),
            _ => {
                prefix += "0x";
                hexadecimal(magnitude, self.precision)
            }
        };
        if self.has(b'#') && value.is_finite() && !digits.contains('.') {
            digits.push('.');
        }
        let mut text = self.pad(&prefix, (digits + &exponent).as_bytes(), value.is_finite());
        if letter.is_ascii_uppercase() {
            text.make_ascii_uppercase();
        }
        text
    }

    /// `%g`
    fn shortest(&self, magnitude: f64, significant: usize) -> (String, String) {
        let (digits, exponent) = match scientific(magnitude, significant - 1) {
            (_, exponent) if (-4..significant as i32).contains(&exponent) => (
                format!(
                    "{magnitude:.*}",
                    (significant as i32 - 1 - exponent) as usize
                ),
                String::new(),
            ),
            (digits, exponent) => (digits, format!("e{exponent:+03}")),
        };
        (
            if self.has(b'#') {
                digits
            } else {
                without_trailing_zeros(&digits)
            },
            exponent,
        )
    }
}

fn without_trailing_zeros(digits: &str) -> String {
    if digits.contains('.') {
        digits.trim_end_matches('0').trim_end_matches('.')
    } else {
        digits
    }
    .to_owned()
}

fn scientific(magnitude: f64, precision: usize) -> (String, i32) {
    let text = format!("{magnitude:.precision$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.to_owned(), exponent.parse().unwrap_or(0))
}

/// `%a`
fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let (biased, fraction) = (
        magnitude.to_bits() >> 52,
        magnitude.to_bits() & ((1 << 52) - 1),
    );
    let exponent = if magnitude == 0.0 {
        0
    } else {
        biased.max(1) as i32 - 1023
    };
    let kept = precision.unwrap_or(FRACTION_DIGITS);
    let unit = 1u64 << (4 * FRACTION_DIGITS.saturating_sub(kept));
    let mantissa = (fraction | (u64::from(biased != 0) << 52)) as f64;
    let rounded = (mantissa / unit as f64).round_ties_even() as u64 * unit;
    let digits = format!("{:x}.{:013x}", rounded >> 52, rounded & ((1 << 52) - 1));
    let digits = match precision {
        None => without_trailing_zeros(&digits),
        Some(0) => digits[..1].to_owned(),
        Some(_) => format!("{digits:0<0$.0$}", kept + 2),
    };
    (digits, format!("p{exponent:+}"))
}
