//! Telling one build of a toolkit's file from another, without loading it.

use crate::elf;
use crate::hash::sha256;
use std::fs::{self, File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::OnceLock;

/// Holds a header's version macros, a library's own headers, or an archive's dates.
const HEAD_BYTES: u64 = 16 * 1024;
/// A file up to this size is hashed whole.
const SMALL_FILE_BYTES: u64 = 64 * 1024;

/// A file of a toolkit.
pub(crate) struct Part {
    pub path: PathBuf,
    pub size: u64,
    /// Changes whenever the file is replaced or written to, but also differs between copies.
    pub stamp: [u64; 3],
    fingerprint: OnceLock<[u8; 32]>,
}

impl Part {
    /// The file at `path`, if there is one. This costs one system call.
    pub fn at(path: PathBuf) -> Option<Part> {
        let metadata = fs::metadata(&path).ok().filter(Metadata::is_file)?;
        Some(Part {
            path,
            size: metadata.len(),
            stamp: stamp(&metadata),
            fingerprint: OnceLock::new(),
        })
    }

    /// The same for every copy of one build: a hash of the file's start, and of its ELF notes,
    /// where the build id is. That can lie 100 MB in, so the table of sections leads the way.
    pub fn fingerprint(&self) -> &[u8; 32] {
        self.fingerprint.get_or_init(|| {
            let is_small = self.size <= SMALL_FILE_BYTES;
            let head = self.read(0, if is_small { self.size } else { HEAD_BYTES });
            let table = elf::section_table(&head).map(|(at, size)| self.read(at, size));
            let table = table.unwrap_or_default();
            let notes =
                elf::notes(&table).flat_map(|(at, size)| self.read(at, size.min(HEAD_BYTES)));
            sha256(&[&head, &notes.collect::<Vec<u8>>()])
        })
    }

    /// What cannot be read cannot be compiled with either, so it may count as empty.
    fn read(&self, offset: u64, length: u64) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(length as usize);
        let _ = File::open(&self.path).and_then(|mut file| {
            file.seek(SeekFrom::Start(offset))?;
            file.take(length).read_to_end(&mut bytes)
        });
        bytes
    }
}

#[cfg(unix)]
fn stamp(metadata: &Metadata) -> [u64; 3] {
    use std::os::unix::fs::MetadataExt;
    // Unlike the modification time, the change time cannot be set back by an installer.
    [
        metadata.ino(),
        metadata.ctime() as u64,
        metadata.ctime_nsec() as u64,
    ]
}

#[cfg(not(unix))]
fn stamp(metadata: &Metadata) -> [u64; 3] {
    let nanos = |time: std::io::Result<std::time::SystemTime>| {
        let since = time
            .ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        since.unwrap_or_default().as_nanos() as u64
    };
    [nanos(metadata.created()), nanos(metadata.modified()), 0]
}
