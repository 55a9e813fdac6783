//! Lets one process compile while the others wait. No result depends on it.
//!
//! The lock is the operating system's, so it dies with its holder. A holder that is stopped, or on
//! a host that has gone away, keeps it; so a live one keeps changing the file's date, and waiters
//! give up when that stops. They compare dates only with each other, since hosts' clocks differ.

use super::files;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long to wait for a holder that shows no sign of life, and for any holder.
const MAX_SILENCE: Duration = Duration::from_secs(10);
const MAX_WAIT: Duration = Duration::from_secs(600);
const MIN_POLL: Duration = Duration::from_millis(2);
const MAX_POLL: Duration = Duration::from_millis(200);

pub(super) struct Lock {
    path: PathBuf,
    file: Arc<File>,
    /// Dropping this ends the heartbeat.
    _alive: Sender<()>,
}

impl Lock {
    /// Takes the lock. `None` means going on without: the holder has finished or gone silent, or
    /// locks do not work here. `announce` is called before any waiting.
    pub fn acquire(path: PathBuf, announce: impl FnOnce()) -> Option<Lock> {
        let created = files::create(&path, false);
        // Another user's lock file can still be waited on.
        let file = created.or_else(|_| files::open(&path)).ok()?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                announce();
                wait(&file, &path, MAX_SILENCE)?;
            }
            Err(TryLockError::Error(_)) => {
                let _ = fs::remove_file(&path);
                return None;
            }
        }
        let file = Arc::new(file);
        Some(Lock {
            path,
            _alive: start_heartbeat(Arc::downgrade(&file)),
            file,
        })
    }
}

/// Waits to take over from a holder that dies. One that finishes removes the file instead, so that
/// after a failed compile the waiters all go on at once, not one by one.
fn wait(file: &File, path: &Path, max_silence: Duration) -> Option<()> {
    // Opening the file makes NFS fetch its date afresh.
    let pulse = || {
        files::open(path)
            .and_then(|file| file.metadata()?.modified())
            .ok()
    };
    let start = Instant::now();
    let (mut last_pulse, mut heard) = (pulse()?, start);
    while heard.elapsed() < max_silence && start.elapsed() < MAX_WAIT {
        thread::sleep((start.elapsed() / 16).clamp(MIN_POLL, MAX_POLL));
        let attempt = file.try_lock();
        let pulse = pulse()?;
        match attempt {
            Ok(()) => return Some(()),
            Err(TryLockError::Error(_)) => return None,
            Err(TryLockError::WouldBlock) if pulse != last_pulse => {
                (last_pulse, heard) = (pulse, Instant::now());
            }
            Err(TryLockError::WouldBlock) => {}
        }
    }
    None
}

/// It does not keep the file open, since Windows may not remove one until it is closed.
fn start_heartbeat(file: Weak<File>) -> Sender<()> {
    let (alive, ended) = mpsc::channel();
    // Without a heartbeat, the worst is that others compile too.
    let _ = thread::Builder::new()
        .name("cuda-inline-lock".to_owned())
        .spawn(move || {
            while ended.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let _ = file.upgrade().map(|it| it.set_modified(SystemTime::now()));
            }
        });
    alive
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
        // Closing would not do: the heartbeat thread, or a forked child, may still have the file.
        let _ = self.file.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_holder_is_given_up_on() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let holder = File::create(&path).unwrap();
        holder.lock().unwrap();
        let waiter = File::open(&path).unwrap();
        assert_eq!(wait(&waiter, &path, Duration::from_millis(50)), None);
        let _ = holder.unlock();
        assert_eq!(wait(&waiter, &path, MAX_SILENCE), Some(()));
    }

    #[test]
    fn a_live_holder_keeps_changing_the_date() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let lock = Lock::acquire(path.clone(), || ()).unwrap();
        lock.file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let beats = (0..600).any(|_| {
            thread::sleep(HEARTBEAT / 10);
            fs::metadata(&path).unwrap().modified().unwrap() > SystemTime::UNIX_EPOCH
        });
        assert!(beats);
        drop(lock);
        assert!(!path.exists());
    }
}
