//! What `#[share]` and `#![import]` ask of a type.

use super::{DeviceType, Outline, TypeInfo};

/// A type that a kernel can be given as a value. Besides the [`DeviceType`]s, those are Rust's own
/// enums and what holds one, which must never be read back from the device.
///
/// # Safety
///
/// The description must be true of every byte.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no meaning on the device",
    note = "put `#[cuda_inline::share]` on it"
)]
pub unsafe trait ByValue: Copy + 'static {
    /// As [`DeviceType::OUTLINE`].
    const VALUE_OUTLINE: &'static Outline;

    /// As [`DeviceType::describe`].
    fn describe_value() -> TypeInfo;
}

// SAFETY: a `DeviceType` promises the same.
#[diagnostic::do_not_recommend]
unsafe impl<T: DeviceType> ByValue for T {
    const VALUE_OUTLINE: &'static Outline = T::OUTLINE;

    fn describe_value() -> TypeInfo {
        T::describe()
    }
}

/// Leads from a struct to the struct or the enum that one of its fields holds or points to. That is
/// how a block names a type which came along with an import.
#[diagnostic::on_unimplemented(
    message = "this block uses a type that came along with `{Self}`, and that is less visible than it",
    note = "import that type too"
)]
pub trait Part<const FIELD: usize> {
    /// The field's type, without its arrays and pointers.
    type Type;
}

/// Confirms that a pointer leads to the struct that `#[share]` took it to, where it could not ask.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the shared struct of this name in this file",
    note = "put `#[cuda_inline::share]` on it; if it has that, point to it under another name, from a `use … as`"
)]
pub trait OnCycle<const ID: u64> {}

/// Whether `value` takes `size` bytes, and has each number at that offset and in that many bytes.
///
/// # Safety
///
/// It must run only at build, where reading padding or a pointer is an error.
pub const unsafe fn has_numbers<T>(value: &T, size: u64, mut numbers: &[(u64, u64, i128)]) -> bool {
    if size_of::<T>() as u64 != size {
        return false;
    }
    while let [(offset, size, number), rest @ ..] = numbers {
        let mut at = 0;
        while at < *size as usize {
            // SAFETY: rustc refuses a read that is out of bounds.
            let byte = unsafe { *(&raw const *value).cast::<u8>().add(*offset as usize + at) };
            if byte != number.to_le_bytes()[at] {
                return false;
            }
            at += 1;
        }
        numbers = rest;
    }
    true
}
