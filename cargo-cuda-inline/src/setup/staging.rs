//! Makes an install appear whole or not at all.

use anyhow::{Context, Result};
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Discovery looks only at folders that are named as a version, so it passes these over.
const PREFIX: &str = ".cuda-inline-partial-";

/// A temporary folder on the destination's file system, removed when dropped.
pub struct Staging {
    destination: PathBuf,
    temporary: TempDir,
    /// Makes runs take turns. The system releases it however the process ends.
    _lock: Option<File>,
}

impl Staging {
    pub fn beside(destination: &Path) -> Result<Staging> {
        let parent = destination.parent().unwrap_or(destination);
        let unwritable = || format!("cannot write to {}; choose another --dir", parent.display());
        fs::create_dir_all(parent).with_context(unwritable)?;
        let lock = lock(parent);
        if lock.is_some() {
            remove_leftovers(parent);
        }
        let temporary = TempDir::with_prefix_in(PREFIX, parent).with_context(unwritable)?;
        Ok(Staging {
            destination: destination.to_owned(),
            temporary,
            _lock: lock,
        })
    }

    /// Where to build what becomes the destination.
    pub fn content(&self) -> PathBuf {
        self.temporary.path().join("toolkit")
    }

    /// A folder for temporary files.
    pub fn scratch(&self) -> &Path {
        self.temporary.path()
    }

    /// Moves the content into place, discarding whatever was there.
    pub fn commit(self) -> Result<()> {
        let failure = || format!("cannot move the toolkit to {}", self.destination.display());
        if self.destination.symlink_metadata().is_ok() {
            fs::rename(&self.destination, self.scratch().join("old")).with_context(failure)?;
        }
        fs::rename(self.content(), &self.destination).with_context(failure)
    }
}

/// `None` where a folder cannot be locked. Runs then overlap, which wastes only a download.
fn lock(dir: &Path) -> Option<File> {
    let file = File::open(dir).ok()?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            eprintln!("waiting for another setup in {}", dir.display());
            file.lock().ok()?;
        }
        Err(TryLockError::Error(_)) => return None,
    }
    Some(file)
}

/// Removes what killed runs left. One that cannot be removed does no harm.
fn remove_leftovers(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
