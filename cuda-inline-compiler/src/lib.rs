//! Internal to cuda-inline: toolkit discovery, NVRTC, linking and the disk cache.
//!
//! A [`Request`] goes in and an [`Artifact`] comes out, through [`compile()`] or [`Cache::fetch`].
//! The request is both the compiler's only input and what the cache key is made from, so nothing
//! that is not hashed can change a result. Nothing here needs a GPU or a driver.

mod artifact;
mod bare_names;
pub mod block;
mod cache;
mod code;
mod compile;
mod cross;
mod diagnostic;
mod dialect;
pub mod driver;
mod dump;
mod elf;
mod error;
mod fixed_block;
mod flags;
mod folders;
mod hash;
mod libraries;
mod library;
mod link;
mod loader;
mod native;
mod per_process;
pub mod probe;
#[cfg(windows)]
mod program_file;
mod ptx;
pub mod report;
mod request;
mod resources;
mod shims;
mod sources;
mod too_old;
mod toolkit;
mod undefined;
mod unit_file;
#[cfg(windows)]
mod windows_names;
mod workers;

pub use artifact::Artifact;
pub use cache::{Cache, CacheInfo, Fetched, Usage};
pub use code::Code;
pub use compile::compile;
pub use cuda_inline_model::block::{Define, LinkedFile};
pub use cuda_inline_model::{Arch, Version};
pub use diagnostic::{Cause, Diagnostic, Note, NoteKind, Severity, ptx_file};
pub use dump::{dump, dump_dir};
pub use error::Error;
pub use fixed_block::FixedBlock;
pub use folders::setup_dir;
pub use hash::{hex, sha256};
pub use per_process::PerProcess;
#[cfg(windows)]
pub use program_file::ProgramFile;
pub use request::{Goal, Header, Request};
pub use resources::Resources;
pub use sources::{SOURCE_NAME, restore_names};
pub use toolkit::Toolkit;
pub use unit_file::linked_unit;
pub use workers::on_every_core;

use loader::Library;
