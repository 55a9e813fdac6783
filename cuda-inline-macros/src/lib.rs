//! Internal to `cuda-inline`: the `cuda!`, `#[kernel]` and `#[share]` macros, which are documented there.
//!
//! The first two run one pipeline: capture the text, read its declarations, describe the block for the
//! runtime, check it with NVRTC, and expand. An error is collected rather than returned, and the
//! items are still emitted, so that one typo is one error and not one for each call site.

#![forbid(unsafe_code)]

mod alternatives;
mod attribute;
mod block;
mod check;
mod claims;
mod describe;
mod editor;
mod environment;
mod expand;
mod imports;
mod items;
mod names;
mod parcel;
mod remap;
mod report;
mod reserved;
mod settings;
mod share;
mod source;
mod text;
mod types;
mod watch;

use cuda_inline_model::{Abi, Cpu, System};
use parcel::{Answers, Caller};
use proc_macro::TokenStream;

/// Defines a macro once for each platform. `cfg` in here tells of the build's host, so it is the
/// facade, which is built for the target, that chooses among them.
macro_rules! for_each_target {
    (#[$kind:ident] $a:ident $b:ident $c:ident $d:ident = |$($input:ident),+| $output:expr) => {
        for_each_target!($kind $a Linux X86 |$($input),+| $output);
        for_each_target!($kind $b Linux Arm |$($input),+| $output);
        for_each_target!($kind $c Windows X86 |$($input),+| $output);
        for_each_target!($kind $d Windows Arm |$($input),+| $output);
    };
    ($kind:ident $name:ident $system:ident $cpu:ident |$($input:ident),+| $output:expr) => {
        #[allow(missing_docs)]
        #[$kind]
        pub fn $name($($input: TokenStream),+) -> TokenStream {
            $(let $input = proc_macro2::TokenStream::from($input);)+
            Abi::new(System::$system, Cpu::$cpu).as_target(|| $output).into()
        }
    };
}

for_each_target! {
    #[proc_macro] cuda_linux cuda_linux_arm cuda_windows cuda_windows_arm
    = |input| block::expand(Answers::default(), input)
}

for_each_target! {
    #[proc_macro_attribute] kernel_linux kernel_linux_arm kernel_windows kernel_windows_arm
    = |arguments, item| attribute::expand(Answers::default(), arguments, item)
}

for_each_target! {
    #[proc_macro_attribute] share_linux share_linux_arm share_windows share_windows_arm
    = |arguments, item| share::attribute(arguments, item)
}

/// Goes on with a shared struct or enum, now without the fields that `#[cfg]` takes out.
#[doc(hidden)]
#[proc_macro_derive(Share)]
pub fn derive_share(item: TokenStream) -> TokenStream {
    parcel::call_again(Caller::Share, item.into()).into()
}

// Goes on with a macro once the items that it names have handed over their C++.
for_each_target! {
    #[proc_macro] resume_linux resume_linux_arm resume_windows resume_windows_arm
    = |input| parcel::resume(input, |caller, answers, input| match caller {
        Caller::Block => block::expand(answers, input),
        Caller::Kernel => attribute::resume(answers, input),
        Caller::Share => share::expand(answers, input),
    })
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
