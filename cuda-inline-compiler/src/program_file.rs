//! A program or a DLL that this build holds, as a file: Windows runs neither from memory.
//!
//! Its folder is named for its content and kept between runs, so that a virus scanner reads it once.
//! That is below the user's own folder, since in a shared one others could put a DLL beside it.

use std::fs::{self, File};
use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};
use std::io::{self, ErrorKind, Read};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use windows_sys::Win32::Storage::FileSystem::FILE_SHARE_READ;

use crate::folders;

/// The age at which another build's file is removed. That build would write it again.
const MOST_AGE: Duration = Duration::from_secs(7 * 24 * 3600);

/// A file of code, which can be neither changed nor removed while this lasts.
pub struct ProgramFile {
    path: PathBuf,
    _held: File,
}

impl ProgramFile {
    /// A file called `name` with exactly these bytes.
    pub fn holding(name: &str, bytes: &[u8]) -> io::Result<ProgramFile> {
        let root = folders::program_dir().ok_or(io::Error::other("there is no home folder"))?;
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        let folder = root.join(format!("{:016x}", hasher.finish()));
        let path = folder.join(name);
        ProgramFile::open(&path, bytes).or_else(|_| {
            remove_old(&root, name);
            // This also fails if another process has just put the same file there, and runs it.
            let written = fs::create_dir_all(&folder).and_then(|()| write(&path, bytes));
            ProgramFile::open(&path, bytes).map_err(|error| {
                let cause = written.err().unwrap_or(error);
                io::Error::other(format!("cannot write {}: {cause}", path.display()))
            })
        })
    }

    fn open(path: &Path, bytes: &[u8]) -> io::Result<ProgramFile> {
        let mut file = File::options()
            .read(true)
            .share_mode(FILE_SHARE_READ)
            .open(path)?;
        let mut found = Vec::new();
        file.read_to_end(&mut found)?;
        if found != bytes {
            return Err(ErrorKind::InvalidData.into());
        }
        Ok(ProgramFile {
            path: path.to_owned(),
            _held: file,
        })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

/// Puts the file in place in one step.
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let temporary = path.with_extension(format!("{:016x}.tmp", RandomState::new().hash_one(())));
    let written = fs::write(&temporary, bytes).and_then(|()| fs::rename(&temporary, path));
    written.inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// One that is running stays.
fn remove_old(root: &Path, name: &str) {
    let age = |path: &Path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
    for folder in folders::names_in(root).map(|it| root.join(it)) {
        let file = folder.join(name);
        if age(&file) > Some(MOST_AGE) && fs::remove_file(file).is_ok() {
            let _ = fs::remove_dir(folder);
        }
    }
}
