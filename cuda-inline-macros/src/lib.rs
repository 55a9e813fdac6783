//! Internal to `cuda-inline`: the `cuda!` and `#[kernel]` macros, which are documented there.
//!
//! Both run one pipeline: capture the text, read its declarations, describe the block for the
//! runtime, check it with NVRTC, and expand. An error is collected rather than returned, and the
//! items are still emitted, so that one typo is one error and not one for each call site.

#![forbid(unsafe_code)]

mod alternatives;
mod attribute;
mod block;
mod block_text;
mod check;
mod claims;
mod describe;
mod environment;
mod expand;
mod items;
mod names;
mod remap;
mod report;
mod settings;
mod source;
mod text;
mod types;
mod watch;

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

/// Has cargo watch the paths that a block's searches tried, given the facade's folder for that.
#[doc(hidden)]
#[proc_macro]
pub fn watch_in(input: TokenStream) -> TokenStream {
    let output = watch::watch_in(input.into());
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// The last step of watching a folder.
#[doc(hidden)]
#[proc_macro]
pub fn replace_with_link(input: TokenStream) -> TokenStream {
    let output = watch::replace_with_link(input.into());
    output.unwrap_or_else(syn::Error::into_compile_error).into()
}
