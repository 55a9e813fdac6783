//! The tuning file on disk.
//!
//! A writer reads it again under a lock, and moves a whole new file into its place. So readers need
//! no lock, racing writers lose nothing, and one that is killed leaves the file as it was.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use cuda_inline_compiler::{Cache, report};

use super::record::{Contents, Question, Record};

/// A writer holds the lock for milliseconds, so one that takes this long has been stopped.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

/// `None` if no file is named and the cache is off.
static PATH: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let named = std::env::var_os("CUDA_INLINE_TUNING_FILE").and_then(|it| path::absolute(it).ok());
    named.or_else(|| Some(Cache::from_env().dir()?.join("tuning.txt")))
});

/// The stored answers to `question`: one for each toolkit and reference kernel.
pub(super) fn find(question: &Question) -> Vec<Record> {
    let Some(path) = &*PATH else {
        return Vec::new();
    };
    let contents = read(path)
        .inspect_err(|error| warn(path, error))
        .unwrap_or_default();
    contents.flaw.iter().for_each(|flaw| warn(path, flaw));
    Vec::from_iter(
        contents
            .records
            .into_iter()
            .filter(|it| it.question == *question),
    )
}

/// A result that cannot be stored is still good for this process, so that is a warning.
pub(super) fn store(record: Record) {
    if let Some(path) = &*PATH
        && let Err(error) = update(path, record)
    {
        warn(path, error);
    }
}

fn warn(path: &Path, problem: impl std::fmt::Display) {
    static HAS_WARNED: AtomicBool = AtomicBool::new(false);
    let path = path.display();
    let warning =
        format_args!("the tuning file {path} is left as it is, and gets no new results: {problem}");
    report::warn_once(&HAS_WARNED, warning);
}

fn read(path: &Path) -> io::Result<Contents> {
    let text = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("it is not a plain file")),
        _ => fs::read_to_string(path),
    };
    text.map(|it| Contents::parse(&it))
        .map_err(|error| match error.kind() {
            ErrorKind::InvalidData => {
                io::Error::other("it is not UTF-8; save it as that, or name another file")
            }
            _ => error,
        })
}

fn update(path: &Path, record: Record) -> io::Result<()> {
    // A link stays one, and all names of the file share a lock.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    read(&path)?;
    fs::create_dir_all(path.parent().unwrap_or(&path))?;
    let _lock = Lock::take(beside(&path, ".lock"))?;
    let mut contents = read(&path)?;
    if let Some(flaw) = contents.flaw {
        return Err(io::Error::other(flaw.to_string()));
    }
    contents.insert(record);
    let draft = beside(&path, ".new");
    let replaced = write_draft(&draft, &path, &contents).and_then(|()| replace(&draft, &path));
    replaced.inspect_err(|_| _ = fs::remove_file(&draft))
}

/// Windows may refuse while the file is being read, which takes no lock and is soon over.
fn replace(draft: &Path, path: &Path) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match fs::rename(draft, path) {
            Err(error)
                if cfg!(windows)
                    && error.kind() == ErrorKind::PermissionDenied
                    && began.elapsed() < Duration::from_secs(2) =>
            {
                std::thread::sleep(Duration::from_millis(2))
            }
            outcome => return outcome,
        }
    }
}

fn write_draft(draft: &Path, original: &Path, contents: &Contents) -> io::Result<()> {
    let permissions = fs::metadata(original).ok().map(|it| it.permissions());
    if permissions.as_ref().is_some_and(|it| it.readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let _ = fs::remove_file(draft);
    let mut file = File::create_new(draft)?;
    file.write_all(contents.to_string().as_bytes())?;
    permissions.map(|it| file.set_permissions(it)).transpose()?;
    file.sync_all()
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The operating system's lock on a file of its own, which dies with its holder.
struct Lock {
    path: PathBuf,
    file: File,
}

impl Lock {
    fn take(path: PathBuf) -> io::Result<Lock> {
        let began = Instant::now();
        while began.elapsed() < LONGEST_WAIT {
            // Windows does not lock a file that is open only to append.
            let file = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(&path)?;
            match file.try_lock() {
                Ok(()) if is_still_at(&file, &path) => return Ok(Lock { path, file }),
                Ok(()) | Err(TryLockError::WouldBlock) => {
                    std::thread::sleep(Duration::from_millis(2))
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        Err(io::Error::other(format!(
            "another process does not let go of {}",
            path.display()
        )))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
        }
        // Closing would not do, since a forked child may have the file too.
        let _ = self.file.unlock();
    }
}

/// The last holder may have removed it since it was opened.
#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    matches!((file.metadata(), fs::metadata(path)), (Ok(held), Ok(named)) if held.ino() == named.ino())
}

/// There is no way to tell, so the lock's file is never removed.
#[cfg(not(unix))]
fn is_still_at(_: &File, _: &Path) -> bool {
    true
}

#[cfg(test)]
mod tests {
    use super::super::record::tests::FORMAT_1;
    use super::*;

    fn record(key: usize) -> Record {
        let mut record = Contents::parse(FORMAT_1).records.remove(0);
        record.question.key = key.to_string();
        record
    }

    #[test]
    fn racing_writers_lose_nothing_and_leave_one_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("new/tuning.txt");
        std::thread::scope(|scope| {
            for thread in 0..8 {
                scope.spawn(move || {
                    (0..10).for_each(|it| update(path, record(thread * 10 + it)).unwrap())
                });
            }
        });
        assert_eq!(read(path).unwrap().records.len(), 80);
        let files = fs::read_dir(path.parent().unwrap()).unwrap().count();
        assert_eq!(
            files,
            1 + usize::from(cfg!(windows)),
            "the lock stays only there"
        );
    }

    #[test]
    fn a_new_result_changes_one_line() {
        let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
        fs::write(&file, FORMAT_1).unwrap();
        let mut again = Contents::parse(FORMAT_1).records.remove(0);
        again.winner = "8".to_owned();
        update(&file, again).unwrap();
        assert_eq!(
            fs::read_to_string(&file).unwrap(),
            FORMAT_1.replace("| 32 |", "| 8 |")
        );
    }

    #[test]
    fn what_cannot_be_read_whole_is_never_overwritten() {
        let utf16 = "\u{feff}#"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (bytes, cause) in [
            (
                FORMAT_1.replace("format 1", "format 2").into_bytes(),
                "newer",
            ),
            (FORMAT_1.replace("| 16 |", "|").into_bytes(), "line 5"),
            (utf16, "UTF-8"),
        ] {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, &bytes).unwrap();
            let error = update(file.path(), record(1)).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
            assert_eq!(fs::read(&file).unwrap(), bytes);
        }
    }
}
