//! Compiling for a program that will run on another platform, as the macros do in a cross build.
//!
//! NVRTC gives device code the types of the platform on which it runs itself. The two kinds of
//! Linux differ in the signs of `char` and `wchar_t`, and its front end has an option for the first.
//! Whatever else would come out wrong is refused.

use cuda_inline_model::Abi;

use crate::native::{Compile, Sources, Status};
use crate::sources::c_flags;
use crate::{Code, Error, Request, Toolkit, workers};

/// The option with which the NVRTC here compiles `request` as its own platform's would, if it needs
/// one.
pub(crate) fn option(request: &Request) -> Result<Option<String>, Error> {
    let abi = request.abi;
    if abi.system != Abi::NATIVE.system {
        return Err(refusal(abi, "gives `long` another size"));
    } else if has_native_types(abi) {
        return Ok(None);
    }
    let headers = request.headers.iter().map(|it| &it.text);
    let defines = request.defines.iter().map(|it| &it.value);
    let mut texts = (headers
        .chain(defines)
        .chain(&request.flags)
        .chain(&request.names))
    .chain([&request.source]);
    match texts.any(|text| uses_wide_characters(text)) {
        true => Err(refusal(abi, "gives `wchar_t` another sign")),
        false => Ok(Some(char_option(abi))),
    }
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

fn uses_wide_characters(text: &str) -> bool {
    let code = Code::of(text);
    let is_prefix = |at: usize| code.text()[at + 1..].starts_with('"');
    // A flag has no space before its value, and a macro may stand for the type.
    ["wchar_t", "__WCHAR_TYPE__"]
        .iter()
        .any(|it| code.text().contains(it))
        || code.find_word("L").any(is_prefix)
}

fn refusal(abi: Abi, difference: &str) -> Error {
    Error::Unsupported(format!(
        "this build is for {abi}, and the NVRTC here, on {}, {difference}: build on {abi}, or \
         leave the kernels to be compiled there at run time",
        Abi::NATIVE
    ))
}
