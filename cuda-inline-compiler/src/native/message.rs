//! How calls and answers travel between the library and a worker.
//!
//! The worker cannot use the model's codec, since it is built without cargo. Both ends come from
//! one build, so there is no format to keep.

use std::ffi::{CString, OsString};
use std::io::{self, Read};
use std::path::PathBuf;

/// A value that can be part of a message.
pub(crate) trait Part: Sized {
    fn put(&self, out: &mut Vec<u8>);

    /// Reads a value from the front of `input`, and moves `input` past it.
    fn take(input: &mut &[u8]) -> Option<Self>;
}

/// What `write` writes, led by its length.
pub(crate) fn written_by(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = vec![0; 8];
    write(&mut bytes);
    let length = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&length.to_ne_bytes());
    bytes
}

/// The next message, without its length.
pub(crate) fn receive(from: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let mut bytes = vec![0; u64::from_ne_bytes(length) as usize];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

/// Declares structs, each a [`Part`] as its fields in order.
macro_rules! parts {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* pub $field:ident: $ty:ty,)+
    })+) => {$(
        $(#[$meta])* $vis struct $name {
            $($(#[$field_meta])* pub $field: $ty,)+
        }

        impl Part for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }

            fn take(input: &mut &[u8]) -> Option<Self> {
                Some($name { $($field: Part::take(input)?),+ })
            }
        }
    )+};
}
pub(super) use parts;

fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&bytes.len().to_ne_bytes());
    out.extend_from_slice(bytes);
}

impl Part for Vec<u8> {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self, out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let (length, rest) = input.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(usize::from_ne_bytes(*length))?;
        *input = rest;
        Some(bytes.to_vec())
    }
}

impl Part for u32 {
    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.to_ne_bytes());
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let (bytes, rest) = input.split_first_chunk()?;
        *input = rest;
        Some(u32::from_ne_bytes(*bytes))
    }
}

impl Part for String {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self.as_bytes(), out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        String::from_utf8(Part::take(input)?).ok()
    }
}

impl Part for CString {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self.as_bytes_with_nul(), out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        CString::from_vec_with_nul(Part::take(input)?).ok()
    }
}

impl Part for PathBuf {
    fn put(&self, out: &mut Vec<u8>) {
        put_bytes(self.as_os_str().as_encoded_bytes(), out);
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        // SAFETY: `put` wrote them, in a program of the same Rust and target.
        Some(unsafe { OsString::from_encoded_bytes_unchecked(Part::take(input)?) }.into())
    }
}

impl<T: Part> Part for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u32).put(out);
        for item in self {
            item.put(out);
        }
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        let mut items = Vec::new();
        for _ in 0..u32::take(input)? {
            items.push(T::take(input)?);
        }
        Some(items)
    }
}

impl<T: Part, E: Part> Part for Result<T, E> {
    fn put(&self, out: &mut Vec<u8>) {
        u32::from(self.is_ok()).put(out);
        match self {
            Ok(value) => value.put(out),
            Err(error) => error.put(out),
        }
    }

    fn take(input: &mut &[u8]) -> Option<Self> {
        Some(match u32::take(input)? {
            0 => Err(E::take(input)?),
            _ => Ok(T::take(input)?),
        })
    }
}
