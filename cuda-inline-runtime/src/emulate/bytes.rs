//! Copying values to and from the plain bytes that the emulator works on.
//!
//! A kernel can write anything, and Rust may not read padding or hold a `bool` other than 0 or 1.
//! So the emulator gets a copy, made field by field.

use std::ops::Range;
use std::{ptr, slice};

use crate::types::{ByValue, Contents, Field, TypeInfo};
use crate::{DeviceType, Error, Result};

/// Where the data of one type lies.
pub(super) struct Layout {
    size: usize,
    data: Vec<Range<usize>>,
    bools: Vec<usize>,
}

impl Layout {
    pub fn of<T: ByValue>() -> Result<Layout> {
        let mut layout = Layout {
            size: size_of::<T>(),
            data: Vec::new(),
            bools: Vec::new(),
        };
        layout.add(&T::describe_value(), 0)?;
        Ok(layout)
    }

    fn add(&mut self, ty: &TypeInfo, offset: usize) -> Result<()> {
        match &ty.contents {
            Contents::Foreign => {
                let message = format!(
                    "`{}` is not known to be plain data; put `#[share]` on it, or emulate with the struct that `cuda!` generates",
                    ty.spelling
                );
                return Err(Error::unsupported(message));
            }
            Contents::Record(fields) => {
                return fields
                    .iter()
                    .try_for_each(|Field(_, _, at, ty)| self.add(ty, offset + at));
            }
            Contents::Array(element) => {
                let mut starts = (0..ty.size).step_by(element.size.max(1));
                return starts.try_for_each(|at| self.add(element, offset + at));
            }
            Contents::Bool => self.bools.push(offset),
            Contents::Scalar | Contents::Opaque | Contents::Pointer(_) | Contents::Enum(_) => {}
        }
        match self.data.last_mut() {
            Some(last) if last.end == offset => last.end += ty.size,
            _ => self.data.push(offset..offset + ty.size),
        }
        Ok(())
    }
}

/// The bytes of `values`, with zeros for padding.
pub(super) fn store<T: ByValue>(values: &[T]) -> Result<Vec<u8>> {
    let layout = Layout::of::<T>()?;
    let mut bytes = vec![0; size_of_val(values)];
    let chunks = bytes.chunks_exact_mut(layout.size.max(1));
    for (value, bytes) in values.iter().zip(chunks) {
        let start = ptr::from_ref(value).cast::<u8>();
        for range in &layout.data {
            // SAFETY: the range is data of `T`, so it is within the value and initialised.
            let data = unsafe { slice::from_raw_parts(start.add(range.start), range.len()) };
            bytes[range.clone()].copy_from_slice(data);
        }
    }
    Ok(bytes)
}

/// Overwrites `values` with `bytes`. Any byte but 0 makes a `bool` true, as it would in C++.
pub(super) fn load<T: DeviceType>(bytes: &mut [u8], values: &mut [T]) -> Result<()> {
    let layout = Layout::of::<T>()?;
    assert_eq!(bytes.len(), size_of_val(values));
    for bytes in bytes.chunks_exact_mut(layout.size.max(1)) {
        for &at in &layout.bools {
            bytes[at] = u8::from(bytes[at] != 0);
        }
    }
    // SAFETY: the sizes are equal, and any bytes are valid for a `DeviceType` outside its `bool`s.
    unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), values.as_mut_ptr().cast(), bytes.len()) };
    Ok(())
}
