//! Writing the Rust items. Nothing here can fail.

mod handle;
mod imports;
mod unusable;

use cuda_inline_model::block::Block;
pub use handle::{Handle, Parameter};
pub use imports::confirm_imports;
pub use unusable::Unusable;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use crate::source::Source;
use crate::{environment, watch};

/// An expression for the runtime's `Block`.
pub fn block(block: &Block, hash: &[u8; 32], embedded: &[Vec<u8>]) -> TokenStream {
    let encoded = Literal::byte_string(&block.encode());
    let hash = Literal::byte_string(hash);
    let embedded = embedded.iter().map(|bytes| Literal::byte_string(bytes));
    quote!(::cuda_inline::__private::Block::new(#encoded, *#hash, &[#(#embedded),*]))
}

/// Makes cargo expand again when an input changes. It adds nothing to the binary.
pub fn tracking(source: &Source) -> TokenStream {
    let paths = source.paths().filter_map(|path| path.to_str());
    let variables = environment::tracking();
    let searches = watch::request(&source.tried_paths);
    quote!(#(const _: &[::core::primitive::u8] = ::core::include_bytes!(#paths);)* #variables #searches)
}
