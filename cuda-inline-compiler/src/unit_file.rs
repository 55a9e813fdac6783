//! A source file among a request's libraries.

use cuda_inline_model::block::{Block, LinkedFile};

/// No binary format begins so, nor does PTX.
const MAGIC: &[u8] = b"\0cuda-inline unit\0";

/// A file that has been read as a block, in the form that a request can link.
pub fn linked_unit(name: String, unit: &Block) -> LinkedFile {
    let bytes = [MAGIC, &unit.encode()].concat();
    LinkedFile { name, bytes }
}

pub(crate) fn is_unit(library: &LinkedFile) -> bool {
    library.bytes.starts_with(MAGIC)
}

pub(crate) fn block_of(unit: &LinkedFile) -> Option<Block> {
    Block::decode(unit.bytes.strip_prefix(MAGIC)?)
}
