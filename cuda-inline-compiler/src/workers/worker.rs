//! One worker process, as its parent sees it.
//!
//! A thread of ours, the keeper, starts the process, and in the end kills and collects it. Linux
//! kills a worker when the thread that started it ends, so that cannot be the caller's.

use std::io::{self, ErrorKind, Read, Write};
use std::process::ExitStatus;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::os::{self, Child, Connection};
use crate::native::message::{self, Part};
use crate::native::{Call, Failure, GREETING};

/// Empty if it could not be built.
static PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/worker.exe"));

/// How often a silent worker is looked at.
const TICK: Duration = Duration::from_secs(1);

pub(super) type Keeper = JoinHandle<io::Result<Option<ExitStatus>>>;
type Answer<C> = Result<<C as Call>::Answer, Failure>;

/// Dropping it ends the process.
pub(super) struct Worker {
    connection: Connection,
    process: Arc<OnceLock<u32>>,
    keeper: Keeper,
    _wanted: Sender<()>,
    has_greeted: bool,
    /// The answers that nobody waits for.
    unread: usize,
    /// The digests of the headers that it was given to keep parsed.
    pub parsed: Vec<Vec<u8>>,
}

pub(super) enum Fault {
    CannotStart(String),
    /// With what happened to the process, as a predicate.
    Lost(String),
}

impl Worker {
    /// Does not wait for the process. Its keeper calls `on_tick` now and then.
    pub fn start(on_tick: fn()) -> Result<Worker, Fault> {
        if PROGRAM.is_empty() {
            return Err(Fault::CannotStart("this build has none".to_owned()));
        }
        let cannot = |error: io::Error| Fault::CannotStart(error.to_string());
        let (connection, far_end) = Connection::pair(TICK).map_err(cannot)?;
        Worker::start_on(connection, far_end, on_tick).map_err(cannot)
    }

    fn start_on(connection: Connection, far_end: Connection, on_tick: fn()) -> io::Result<Worker> {
        let (wanted, is_wanted) = mpsc::channel();
        let process = Arc::new(OnceLock::new());
        let (id, line) = (process.clone(), connection.clone());
        let keeper = thread::Builder::new().name("cuda-inline-keeper".to_owned());
        let keeper = keeper.spawn(move || {
            let kept = keep(far_end, &id, &is_wanted, on_tick);
            line.hang_up();
            kept.map(collect)
        });
        Ok(Worker {
            connection,
            process,
            keeper: keeper?,
            _wanted: wanted,
            has_greeted: false,
            unread: 0,
            parsed: Vec::new(),
        })
    }

    /// Sends a short call whose answer is of no interest. A failure shows at the next call.
    pub fn call_ahead(&mut self, call: &impl Call) {
        let _ = self.connection.write_all(&encode(call));
        self.unread += 1;
    }

    /// Gives up once the process has used no processor time for `patience`.
    pub fn call<C: Call>(
        mut self,
        call: &C,
        patience: Duration,
    ) -> Result<(Worker, Answer<C>), Fault> {
        let answer = self.exchange(&encode(call), patience).and_then(|answer| {
            Part::take(&mut &answer[..]).ok_or_else(|| ErrorKind::InvalidData.into())
        });
        let digest = call.shared_start();
        let is_kept = os::KEEPS_PARSED_HEADERS && !digest.is_empty();
        if is_kept && !self.parsed.iter().any(|it| it == digest) {
            self.parsed.push(digest.to_vec());
        }
        match answer {
            Ok(answer) => Ok((self, answer)),
            Err(error) => Err(self.explain(&error, patience)),
        }
    }

    fn exchange(&mut self, call: &[u8], patience: Duration) -> io::Result<Vec<u8>> {
        let mut line = Watched {
            connection: &mut self.connection,
            process: &self.process,
            patience,
        };
        if !self.has_greeted {
            let mut greeting = [0];
            line.read_exact(&mut greeting)?;
            self.has_greeted = greeting == [GREETING];
        }
        for _ in 0..std::mem::take(&mut self.unread) {
            message::receive(&mut line)?;
        }
        line.write_all(call)?;
        message::receive(&mut line)
    }

    fn explain(self, error: &io::Error, patience: Duration) -> Fault {
        let has_greeted = self.has_greeted;
        let ending = self.dismiss().join().unwrap_or(Ok(None));
        match ending {
            Err(error) => Fault::CannotStart(error.to_string()),
            _ if error.kind() == ErrorKind::TimedOut => {
                Fault::Lost(format!("did nothing for {patience:?}"))
            }
            Ok(status) => {
                let how = status.map_or("ended".to_owned(), |it| format!("ended with {it}"));
                match has_greeted {
                    true => Fault::Lost(how),
                    false => Fault::CannotStart(format!("it {how}")),
                }
            }
        }
    }

    /// Ends the process. The keeper finishes once it is gone.
    pub fn dismiss(self) -> Keeper {
        self.keeper
    }
}

fn encode<C: Call>(call: &C) -> Vec<u8> {
    message::written_by(|out| {
        C::KIND.put(out);
        call.put(out);
    })
}

/// Starts the process, and returns once it has ended or is no longer wanted.
fn keep(
    far_end: Connection,
    id: &OnceLock<u32>,
    is_wanted: &Receiver<()>,
    on_tick: fn(),
) -> io::Result<Child> {
    let mut process = os::spawn(PROGRAM, far_end)?;
    id.get_or_init(|| process.id());
    while is_wanted.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
        && matches!(process.try_wait(), Ok(None))
    {
        on_tick();
    }
    Ok(process)
}

/// Ends the process and gives its status; `None` if the application has collected it.
fn collect(mut process: Child) -> Option<ExitStatus> {
    // The number of a process that has been collected may be another's by now.
    if let Ok(None) = process.try_wait() {
        let _ = process.kill();
    }
    process.wait().ok()
}

/// A connection that waits for as long as the process works, since a compile may take any time.
struct Watched<'a> {
    connection: &'a mut Connection,
    process: &'a OnceLock<u32>,
    patience: Duration,
}

impl Watched<'_> {
    fn persist(
        &mut self,
        mut step: impl FnMut(&mut Connection) -> io::Result<usize>,
    ) -> io::Result<usize> {
        let (mut used, mut idle) = (None, Duration::ZERO);
        while idle < self.patience {
            let began = Instant::now();
            match step(self.connection) {
                Err(error) if is_pause(&error) => {}
                outcome => return outcome,
            }
            let now_used = self.process.get().and_then(|&id| os::processor_time(id));
            // Where the system does not tell, no worker counts as stuck.
            let is_idle = std::mem::replace(&mut used, now_used) == now_used && used.is_some();
            idle = match is_idle {
                // A longer wait means that this process was stopped too.
                true => idle + began.elapsed().min(TICK),
                false => Duration::ZERO,
            };
        }
        Err(ErrorKind::TimedOut.into())
    }
}

fn is_pause(error: &io::Error) -> bool {
    use ErrorKind::{Interrupted, TimedOut, WouldBlock};
    matches!(error.kind(), Interrupted | TimedOut | WouldBlock)
}

impl Read for Watched<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.persist(|connection| connection.read(buffer))
    }
}

impl Write for Watched<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.persist(|connection| connection.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(all(test, any(target_os = "linux", windows)))]
mod tests {
    use super::*;

    /// A child that is forked while a worker starts has such a copy.
    #[test]
    fn a_workers_end_shows_although_its_end_of_the_line_has_a_copy() {
        let (connection, far_end) = Connection::pair(TICK).unwrap();
        let mut worker = Worker::start_on(connection, far_end.clone(), || ()).unwrap();
        let nonsense = message::written_by(|_| ());
        let error = worker.exchange(&nonsense, TICK * 30).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::UnexpectedEof);
    }
}
