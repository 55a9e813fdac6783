//! Makes an install appear whole or not at all.

use anyhow::{Context, Result};
use std::fs::{self, File};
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
#[cfg(not(windows))]
fn lock(dir: &Path) -> Option<File> {
    use std::fs::TryLockError;

    let file = File::open(dir).ok()?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            announce_wait(dir);
            file.lock().ok()?;
        }
        Err(TryLockError::Error(_)) => return None,
    }
    Some(file)
}

/// Windows locks no folder. A file that nobody else may open does as well, and goes with its holder.
#[cfg(windows)]
fn lock(dir: &Path) -> Option<File> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::{thread, time::Duration};

    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const SHARING_VIOLATION: i32 = 32;
    const POLL: Duration = Duration::from_millis(100);
    let mut options = File::options();
    options
        .write(true)
        .create(true)
        .share_mode(0)
        .custom_flags(DELETE_ON_CLOSE);
    let open = || options.open(dir.join(".cuda-inline-lock"));
    let is_taken = |outcome: &std::io::Result<File>| {
        (outcome.as_ref()).is_err_and(|error| error.raw_os_error() == Some(SHARING_VIOLATION))
    };
    let mut outcome = open();
    if is_taken(&outcome) {
        announce_wait(dir);
    }
    while is_taken(&outcome) {
        thread::sleep(POLL);
        outcome = open();
    }
    outcome.ok()
}

fn announce_wait(dir: &Path) {
    eprintln!("waiting for another setup in {}", dir.display());
}

/// Removes what killed runs left. One that cannot be removed does no harm.
fn remove_leftovers(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
