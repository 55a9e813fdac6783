//! One capture: running the user's work on a capturing stream, and judging what that left.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;

use cudarc::driver::result::stream::StreamKind;
use cudarc::driver::sys::CUresult::*;
use cudarc::driver::{CudaStream, DriverError};

use super::executable::{Executable, Recorded};
use super::nodes::{Nodes, Survey};
use super::replay::Replay;
use crate::base::driver::{self, PrivateStream};
use crate::base::{Cause, error, recording};
use crate::capture::{self, Capture, Uses};
use crate::order::pause::Pause;
use crate::{Error, Result};

/// Whether to refuse what is likely to be a mistake.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scrutiny {
    Strict,
    /// For `Graph::capture`, which has always let its launches use any buffer.
    OfCopies,
    /// For that without event tracking, which has always left copies to its caller too.
    None,
}

pub(super) struct Recorder<'a> {
    pub stream: &'a Arc<CudaStream>,
    pub scrutiny: Scrutiny,
}

/// What is left of a capture, whether or not its work succeeded.
struct Ended {
    nodes: Result<Nodes, DriverError>,
    uses: Uses,
    /// What cudarc kept from a drop inside, and would raise on a later call.
    deferred: Result<()>,
}

impl Recorder<'_> {
    /// Captures `work`, and has `accept` put the result to use.
    pub fn record<A, T, E: From<Error>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
        accept: impl FnOnce(&Recorded) -> Result<A>,
    ) -> Result<(A, Replay, T), E> {
        let (worked, ended) = self.run(work)?;
        let recorded = ended.nodes.map_err(|error| self.spoiled(error));
        let recorded = recorded.and_then(Recorded::new);
        let worked = worked.unwrap_or_else(|payload| {
            panic::resume_unwind(self.abandon(recorded.as_ref().ok(), (), payload))
        });
        let (recorded, value) = match (recorded, worked) {
            (Ok(recorded), Ok(value)) => (recorded, value),
            // The work's own error is then the driver's, which names no cause or remedy.
            (Err(error), worked) => return Err(self.abandon(None, worked, error.into())),
            (Ok(recorded), Err(error)) => return Err(self.abandon(Some(&recorded), (), error)),
        };
        let judged = (ended.deferred).and_then(|()| self.judge(&recorded.survey, &ended.uses));
        let replay = judged.and_then(|()| Replay::new(ended.uses, &recorded.survey, self.stream));
        match replay.and_then(|replay| Ok((accept(&recorded)?, replay))) {
            Ok((accepted, replay)) => Ok((accepted, replay, value)),
            Err(error) => Err(self.abandon(Some(&recorded), value, error.into())),
        }
    }

    fn run<T>(&self, work: impl FnOnce() -> T) -> Result<(thread::Result<T>, Ended)> {
        let (stream, context) = (self.stream, self.stream.context());
        context.bind_to_thread()?;
        if capture::is_active() || !recording::takes_work(stream) {
            return Err(Cause::CaptureInCapture.into());
        }
        let idle = PrivateStream::new(context, StreamKind::NonBlocking)?;
        // The default stream cannot be captured, so another stands in. It is a blocking one, which
        // makes the driver refuse work on the default stream that the graph would silently lack.
        let new_stand_in = || PrivateStream::new(context, StreamKind::Default);
        let stand_in = driver::is_legacy(stream).then(new_stand_in).transpose()?;
        let capturing = stand_in.as_ref().map_or(stream, |stand_in| &stand_in.0);

        let is_strict = self.scrutiny == Scrutiny::Strict;
        let newest_allocation = is_strict
            .then(|| driver::newest_allocation(&idle.0))
            .flatten();
        let _pause = Pause::begin(stream)?;
        recording::begin(
            capturing,
            stand_in.is_some() || driver::is_per_thread(stream),
        )?;
        let capture = Capture {
            named: Arc::clone(stream),
            capturing: Arc::clone(capturing),
            idle: Arc::clone(&idle.0),
            newest_allocation,
            uses: Uses::default(),
        };
        let (worked, uses) = capture.during(|| panic::catch_unwind(AssertUnwindSafe(work)));
        let ended = Ended {
            nodes: recording::end(capturing).map(Nodes),
            uses,
            deferred: error::in_capture(|| Ok(context.check_err()?)),
        };
        Ok((worked, ended))
    }

    fn judge(&self, survey: &Survey, uses: &Uses) -> Result<()> {
        if survey.frees_older_memory {
            return Err(Cause::FreeInCapture.into());
        }
        let judges_copies = self.scrutiny != Scrutiny::None;
        let lacks_memory = !uses.borrowed.iter().all(|&it| driver::has_memory(it));
        if lacks_memory || judges_copies && survey.touches_freed_memory {
            return Err(Cause::FreedElsewhereInCapture.into());
        }
        if judges_copies && survey.copies_unpinned {
            return Err(Cause::UnpinnedCopyInCapture.into());
        }
        if uses.borrows_newer_buffer {
            return Err(Cause::AllocatedElsewhereInCapture.into());
        }
        if self.scrutiny == Scrutiny::Strict && uses.leaves_work_out {
            return Err(Cause::RanElsewhereInCapture.into());
        }
        Ok(())
    }

    fn spoiled(&self, error: DriverError) -> Error {
        let error = Error::from(error);
        let cause = match error {
            Error::Driver { error, .. } if error.0 == CUDA_ERROR_STREAM_CAPTURE_UNJOINED => {
                Cause::UnjoinedStream
            }
            Error::Driver { error, .. } if error.0 == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED => {
                Cause::SpoiledCapture(driver::is_legacy(self.stream))
            }
            _ => return error,
        };
        error.about(Error::from(cause))
    }

    /// Sees that the buffers of a capture that failed can be dropped, without failing a later call.
    fn abandon<E>(&self, recorded: Option<&Recorded>, value: impl Sized, error: E) -> E {
        let has_outputs = |it: &&Recorded| !it.survey.outputs.is_empty();
        if let Some(recorded) = recorded.filter(has_outputs) {
            let _ = Executable::new(recorded, self.stream);
        }
        drop(value);
        let _ = self.stream.context().check_err();
        error
    }
}

impl Recorded {
    fn new(nodes: Nodes) -> Result<Recorded> {
        let survey = nodes.survey()?;
        Ok(Recorded { nodes, survey })
    }
}
