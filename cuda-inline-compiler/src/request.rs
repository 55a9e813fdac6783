//! The compiler's only input.

use cuda_inline_model::block::{Define, LinkedFile};
use cuda_inline_model::wire::Wire;
use cuda_inline_model::{Abi, Arch, wire_structs};

/// Everything that decides what a compile produces, apart from the toolkit.
#[derive(Clone, Debug)]
pub struct Request {
    /// A name for logs and dumps, such as `src/main.rs: saxpy`. The only field not in the cache
    /// key.
    pub label: String,
    /// The target.
    pub arch: Arch,
    /// The platform of the program that will launch the code.
    pub abi: Abi,
    /// The translation unit.
    pub source: String,
    /// In-memory headers.
    pub headers: Vec<Header>,
    /// The user's NVRTC flags.
    pub flags: Vec<String>,
    /// Macros set at run time. Each replaces any `-D` or `-U` of the same name in `flags`.
    pub defines: Vec<Define>,
    /// Name expressions, such as `reduce<float, 256>`, to instantiate and lower.
    pub names: Vec<String>,
    /// Device code to link in.
    pub libraries: Vec<LinkedFile>,
    /// Whether to link cudadevrt, which a kernel needs to launch another.
    pub device_runtime: bool,
    /// How far to compile.
    pub goal: Goal,
}

wire_structs! {
    /// A header that is held in memory.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Header {
        /// Its name, as an `#include` spells it.
        pub name: String,
        /// Its text.
        pub text: String,
    }
}

impl Header {
    /// The header `name`, which holds `text`.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Header {
        Header {
            name: name.into(),
            text: text.into(),
        }
    }
}

/// How far to compile. Names are lowered for every goal; only `Cubin` links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    /// Machine code.
    Cubin,
    /// Stop at PTX.
    Ptx,
    /// Check the syntax and types only, or stop at PTX where NVRTC is too old for that.
    Syntax,
}

impl Request {
    /// A request for the cubin of `source`, with nothing else set.
    pub fn new(label: impl Into<String>, arch: Arch, source: impl Into<String>) -> Request {
        Request {
            label: label.into(),
            arch,
            abi: Abi::target(),
            source: source.into(),
            headers: Vec::new(),
            flags: Vec::new(),
            defines: Vec::new(),
            names: Vec::new(),
            libraries: Vec::new(),
            device_runtime: false,
            goal: Goal::Cubin,
        }
    }

    /// All of a request but its label.
    pub(crate) fn encode(&self) -> Vec<u8> {
        // With no `..`, a new field cannot be left out by accident.
        let Request {
            label: _,
            arch,
            abi,
            source,
            headers,
            flags,
            defines,
            names,
            libraries,
            device_runtime,
            goal,
        } = self;
        let mut out = Vec::with_capacity(source.len() + 1024);
        arch.put(&mut out);
        (abi.platform() as u8).put(&mut out);
        source.put(&mut out);
        headers.put(&mut out);
        flags.put(&mut out);
        defines.put(&mut out);
        names.put(&mut out);
        libraries.put(&mut out);
        (*device_runtime, *goal as u8).put(&mut out);
        out
    }
}
