//! Internal to `cuda-inline`: the facts that its crates must agree on.
//!
//! The reader and NVRTC both take the language from here: a [`Dialect`] is what nvcc would make of
//! some [`flags`] on a target with some [`Abi`].
//! The macros, the compiler and the runtime share a [`block::Block`].
//!
//! Nothing here is covered by `cuda-inline`'s compatibility promise.

#![forbid(unsafe_code)]

mod abi;
mod arch;
pub mod block;
pub mod chips;
mod dialect;
pub mod flags;
pub mod headers;
pub mod integers;
pub mod library;
pub mod limits;
pub mod literal;
pub mod macros;
pub mod math;
pub mod ptx;
pub mod shared;
mod standard;
pub mod std_names;
pub mod toolkits;
mod version;
pub mod wire;
mod words;

pub use abi::{Abi, Cpu, MOST_PACKED, System};
pub use arch::{Arch, NotAnArch};
pub use dialect::{Dialect, MacroFlag};
pub use standard::Standard;
pub use version::Version;
pub use words::{has_prefix, is_identifier, is_word_char, leading_name, listed};

/// The sources that decide what a compile produces, for the cache key.
pub const SOURCES: &[(&str, &str)] = &[
    ("abi", include_str!("abi.rs")),
    ("dialect", include_str!("dialect.rs")),
    ("flags", include_str!("flags.rs")),
    ("headers", include_str!("headers.rs")),
    ("integers", include_str!("integers.rs")),
    ("macros", include_str!("macros/mod.rs")),
    ("compiler macros", include_str!("macros/compiler.rs")),
    ("library macros", include_str!("macros/library.rs")),
    ("math", include_str!("math.rs")),
    ("standard", include_str!("standard.rs")),
    ("std names", include_str!("std_names.rs")),
    ("words", include_str!("words.rs")),
];
