//! The compiler's only input.

use crate::Arch;

/// Everything that decides what a compile produces, apart from the toolkit.
#[derive(Clone, Debug)]
pub struct Request {
    /// A name for logs and dumps, such as `src/main.rs: saxpy`. The only field not in the cache
    /// key.
    pub label: String,
    /// The target.
    pub arch: Arch,
    /// The translation unit.
    pub source: String,
    /// In-memory headers: the name as an `#include` spells it, and the text.
    pub headers: Vec<(String, String)>,
    /// The user's NVRTC flags.
    pub flags: Vec<String>,
    /// Macros set at run time. Each replaces any `-D` or `-U` of the same name in `flags`.
    pub defines: Vec<(String, String)>,
    /// Name expressions, such as `reduce<float, 256>`, to instantiate and lower.
    pub names: Vec<String>,
    /// Device code to link in.
    pub libraries: Vec<Library>,
    /// Whether to link cudadevrt, which a kernel needs to launch another.
    pub device_runtime: bool,
    /// How far to compile.
    pub goal: Goal,
}

/// Device code to link: PTX, a cubin, a fatbin, an object, an archive or LTO-IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Library {
    /// The file's name, for messages.
    pub name: String,
    /// The file's content.
    pub bytes: Vec<u8>,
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
}
