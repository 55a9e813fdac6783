//! Reading the record that a checked slice leaves when it is indexed out of bounds.
//!
//! The macro's `span.cuh` writes it; the two must agree on its layout.

use std::ffi::CStr;

use cudarc::driver::CudaStream;

use crate::module::Module;
use crate::{Error, Result};

pub(crate) const RECORD_NAME: &str = "__cuda_inline_fault";

/// Eleven words, then the parameter's name and the file's.
const WORDS: usize = 11;
const NAME_BYTES: usize = 64;
const FILE_BYTES: usize = 256;
const RECORD_BYTES: usize = WORDS * 8 + NAME_BYTES + FILE_BYTES;

/// Reports and clears the module's fault, once the stream's work is done.
pub(crate) fn take_fault(module: &Module, stream: &CudaStream) -> Result<()> {
    if !module.checks_bounds {
        return Ok(());
    }
    let (library, mut record) = (module.library()?, [0u8; RECORD_BYTES]);
    library.read(RECORD_NAME, &mut record, stream)?;
    let Some(error) = decode(&record) else {
        return Ok(());
    };
    library.write(RECORD_NAME, &[0u8; RECORD_BYTES], stream)?;
    Err(error)
}

/// The error that `record` describes, if any.
pub(crate) fn decode(record: &[u8]) -> Option<Error> {
    let (words, texts) = record.split_at_checked(WORDS * 8)?;
    let word = |index: usize| u64::from_le_bytes(words.as_chunks().0[index]);
    let [count, index, is_negative, len, line, bx, by, bz, tx, ty, tz] = std::array::from_fn(word);
    if count == 0 {
        return None;
    }
    let text = |bytes| {
        CStr::from_bytes_until_nul(bytes)
            .unwrap_or_default()
            .to_string_lossy()
    };
    let (name, file) = texts.split_at_checked(NAME_BYTES)?;
    let (parameter, file) = (text(name).into_owned(), text(file));
    let index = if is_negative == 0 {
        i128::from(index)
    } else {
        i128::from(index as i64)
    };
    let place = match line {
        0 => "a line that this NVRTC is too old to tell".to_owned(),
        line => format!("{file}:{line}"),
    };
    let others = match count - 1 {
        0 => String::new(),
        others => format!("\n  and {others} more bad indexes in this launch"),
    };
    let message = format!(
        "index {index} is out of bounds for `{parameter}`, whose length is {len}\n  \
         at {place}\n  in block ({bx}, {by}, {bz}), thread ({tx}, {ty}, {tz}){others}"
    );
    Some(Error::OutOfBounds {
        parameter,
        index,
        len: len as usize,
        message,
    })
}
