//! Compiling for a program that will run on another platform, as the macros do in a cross build.
//!
//! NVRTC gives device code the types of the platform on which it runs itself. Those for the two
//! kinds of Linux differ in the sign of `char`, for which its front end has an option. It has none
//! for the size of `long`, so another system is refused.

use cuda_inline_model::Abi;

use crate::native::{Compile, Sources, Status};
use crate::sources::c_flags;
use crate::{Error, Request, Toolkit, workers};

/// The option with which the NVRTC here compiles `request` as its own platform's would, if it needs
/// one.
pub(crate) fn option(request: &Request) -> Result<Option<String>, Error> {
    let abi = request.abi;
    if abi.system != Abi::NATIVE.system {
        return Err(refusal(abi, "gives `long` another size"));
    }
    Ok((!has_native_types(abi)).then(|| char_option(abi)))
}

/// NVIDIA does not document the option, so the toolkit has to show that it obeys.
pub(crate) fn confirm(request: &Request, toolkit: &Toolkit) -> Result<(), Error> {
    let abi = request.abi;
    if has_native_types(abi) {
        return Ok(());
    }
    let source = format!(
        "static_assert((char(-1) < 0) == {}, \"\");",
        abi.is_char_signed()
    );
    let output = workers::call(&Compile {
        nvrtc: toolkit.nvrtc_paths(),
        sources: Sources::new(&source, &[], &[], toolkit.version())?,
        options: c_flags(&[char_option(abi)])?,
        shared_start: Vec::new(),
    })?;
    match output.status {
        Status::Compiled => Ok(()),
        _ => Err(refusal(abi, "gives `char` another sign")),
    }
}

/// Of two platforms with one system.
fn has_native_types(abi: Abi) -> bool {
    abi.is_char_signed() == Abi::NATIVE.is_char_signed()
}

fn char_option(abi: Abi) -> String {
    let prefix = if abi.is_char_signed() { "" } else { "un" };
    format!("-Xcudafe=--{prefix}signed_chars")
}

fn refusal(abi: Abi, difference: &str) -> Error {
    Error::Unsupported(format!(
        "this build is for {abi}, and the NVRTC here, on {}, {difference}: build on {abi}, or \
         leave the kernels to be compiled there at run time",
        Abi::NATIVE
    ))
}
