//! The conditions of a `#[kernel]`'s safe call.

use std::fmt;

use super::Kernel;
use crate::base::Cause;
use crate::{Error, Result};

/// Evaluates what a kernel's author wrote, and words the refusals.
pub struct Conditions<'a>(&'a Kernel);

/// Pairs of a piece of a condition and its value.
type Values<'a> = &'a [(&'a str, &'a dyn fmt::Debug)];

impl<'a> Conditions<'a> {
    /// The author vouched for the kernel as it was built, and for no variant of it.
    pub fn of(kernel: &'a Kernel) -> Result<Self> {
        match kernel.is_variant {
            true => Err(kernel.name_in(Cause::DefineInSafeCall.into())),
            false => Ok(Conditions(kernel)),
        }
    }

    /// Refuses unless `holds` is `Some(true)`. `None` means that its arithmetic overflowed.
    pub fn require(&self, text: &str, holds: Option<bool>, values: Values<'_>) -> Result<()> {
        match self.evaluate(text, holds, values)? {
            true => Ok(()),
            false => Err(self.refuse(format!("it requires `{text}`"), values)),
        }
    }

    /// Refuses `None`, which means that the arithmetic in `text` overflowed.
    pub fn evaluate<T>(&self, text: &str, value: Option<T>, values: Values<'_>) -> Result<T> {
        value.ok_or_else(|| self.refuse(format!("`{text}` overflows or divides by zero"), values))
    }

    fn refuse(&self, mut message: String, values: Values<'_>) -> Error {
        let show = |(text, value): &(_, _)| format!("`{text}` is {value:?}");
        let values = Vec::from_iter(values.iter().map(show));
        if !values.is_empty() {
            message += &format!(", where {}", values.join(" and "));
        }
        self.0.name_in(Error::Condition { message })
    }
}

/// Arithmetic that cannot wrap. In a release build `w * h == x.len()` would otherwise hold for
/// sizes that it is there to refuse.
#[allow(missing_docs)]
pub trait Checked: Sized {
    fn add(self, other: Self) -> Option<Self>;
    fn sub(self, other: Self) -> Option<Self>;
    fn mul(self, other: Self) -> Option<Self>;
    fn div(self, other: Self) -> Option<Self>;
    fn rem(self, other: Self) -> Option<Self>;
    fn neg(self) -> Option<Self>;
}

/// Shifts by less than the type's width, of which a left one must lose no bit.
#[allow(missing_docs)]
pub trait CheckedShift: Sized {
    fn shl(self, by: impl TryInto<u32>) -> Option<Self>;
    fn shr(self, by: impl TryInto<u32>) -> Option<Self>;
}

macro_rules! checked {
    (integers: $($integer:ty),+; floats: $($float:ty),+) => {
        $(impl Checked for $integer {
            checked!(@each |a, b| add a.checked_add(b), sub a.checked_sub(b), mul a.checked_mul(b),
                div a.checked_div(b), rem a.checked_rem(b));

            fn neg(self) -> Option<Self> {
                self.checked_neg()
            }
        })+
        $(impl CheckedShift for $integer {
            fn shl(self, by: impl TryInto<u32>) -> Option<Self> {
                let by = by.try_into().ok()?;
                self.checked_shl(by).filter(|shifted| shifted >> by == self)
            }

            fn shr(self, by: impl TryInto<u32>) -> Option<Self> {
                self.checked_shr(by.try_into().ok()?)
            }
        })+
        $(impl Checked for $float {
            checked!(@each |a, b| add Some(a + b), sub Some(a - b), mul Some(a * b),
                div Some(a / b), rem Some(a % b));

            fn neg(self) -> Option<Self> {
                Some(-self)
            }
        })+
    };
    (@each |$a:ident, $b:ident| $($method:ident $result:expr),+) => {$(
        fn $method(self, $b: Self) -> Option<Self> {
            let $a = self;
            $result
        }
    )+};
}

checked!(integers: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize; floats: f32, f64);
