//! Internal to `cuda-inline`: the `cuda!` and `#[kernel]` macros, which are documented there.
//!
//! Both run one pipeline: capture the text, read its declarations, describe the block for the
//! runtime, check it with NVRTC, and expand. An error is collected rather than returned, and the
//! items are still emitted, so that one typo is one error and not one for each call site.

#![forbid(unsafe_code)]

mod attribute;
mod block;
mod check;
mod claims;
mod describe;
mod environment;
mod expand;
mod names;
mod report;
mod settings;
mod source;
mod text;
mod types;

use proc_macro::TokenStream;

#[allow(missing_docs)]
#[proc_macro]
pub fn cuda(input: TokenStream) -> TokenStream {
    block::expand(input.into()).into()
}

#[allow(missing_docs)]
#[proc_macro_attribute]
pub fn kernel(arguments: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(Vec::new(), arguments.into(), item.into()).into()
}

/// Goes on with a `#[kernel]` once a `cuda!` block has handed over its text.
#[doc(hidden)]
#[proc_macro]
pub fn resume_kernel(input: TokenStream) -> TokenStream {
    attribute::resume(input.into()).into()
}
