//! Keeping the folder below its size, without listing it on every write.
//!
//! The *length* of the tally file is the number of blocks in use. A writer appends a byte per
//! block, which needs no lock. When the tally passes the limit, that writer lists the folder,
//! removes the least recently used entries, and sets the tally to what is really left.

use super::files::{self, BLOCK_BYTES, Kind, OwnFile, Usage};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::time::Duration;

const TALLY: &str = "cuda-inline.tally";

/// A sweep also runs after this many blocks (64 MiB), which bounds the drift from lost appends.
const SWEEP_EVERY_BLOCKS: u64 = 16 * 1024;

/// A lock or temporary file this old belongs to a dead process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Counts `length` more bytes, and says whether a sweep is due.
pub(super) fn charge(root: &Path, length: u64, max_size: u64) -> bool {
    let blocks = length.div_ceil(BLOCK_BYTES);
    let append = || -> io::Result<u64> {
        let mut tally = open_tally(root, true)?;
        let before = tally.metadata()?.len();
        files::check_size_limit(before + blocks)?;
        tally.write_all(&vec![0; blocks as usize])?;
        Ok(before)
    };
    match append() {
        // With no tally, nothing is known of what the folder holds.
        Ok(0) => true,
        Ok(before) => {
            let after = before + blocks;
            after > max_size / BLOCK_BYTES
                || after / SWEEP_EVERY_BLOCKS > before / SWEEP_EVERY_BLOCKS
        }
        // A tally that is another user's must not stop eviction, but a read-only folder of many
        // entries must not be listed on every miss either. So one time in sixteen will do.
        Err(_) => files::random().is_multiple_of(16),
    }
}

/// Removes leftovers and, if the folder is over `max_size`, the oldest entries other than `keep`.
pub(super) fn sweep(root: &Path, max_size: u64, keep: &Path) {
    let mut files = files::list(root);
    files.retain(|file| !(is_abandoned(file) && remove(&file.path).is_ok()));
    files.sort_by_key(|file| file.modified);
    let mut total: u64 = files.iter().map(|file| file.bytes).sum();
    // Going well below the limit keeps sweeps rare.
    let goal = if total > max_size {
        max_size - max_size / 5
    } else {
        total
    };
    for file in files
        .iter()
        .filter(|file| file.kind == Kind::Entry && file.path != keep)
    {
        if total > goal && remove(&file.path).is_ok() {
            total -= file.bytes;
        }
    }
    let blocks = total / BLOCK_BYTES;
    let _ = files::check_size_limit(blocks).and_then(|()| open_tally(root, false)?.set_len(blocks));
}

/// Removes all our files, and the folders that this empties. It goes on past a failure.
pub(super) fn clean(root: &Path) -> io::Result<Usage> {
    let files = files::list(root);
    let tally = root.join(TALLY);
    let paths = files
        .iter()
        .map(|file| &file.path)
        .chain(tally.exists().then_some(&tally));
    let results: Vec<_> = paths.map(|path| remove(path)).collect();
    for (_, dir) in files::architecture_dirs(root) {
        let _ = fs::remove_dir(dir);
    }
    results.into_iter().collect::<io::Result<()>>()?;
    Ok(files.iter().collect())
}

fn open_tally(root: &Path, append: bool) -> io::Result<File> {
    files::create(&root.join(TALLY), append)
}

fn is_abandoned(file: &OwnFile) -> bool {
    file.kind == Kind::Transient
        && file
            .modified
            .elapsed()
            .is_ok_and(|age| age > ABANDONED_AFTER)
}

/// Another process may have got there first.
fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(io::Error::new(
            error.kind(),
            format!("cannot remove {}: {error}", path.display()),
        )),
        _ => Ok(()),
    }
}
