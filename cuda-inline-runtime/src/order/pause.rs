//! The captures in progress, and the pause in cudarc's event tracking that they need.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use cudarc::driver::{CudaContext, CudaStream};

use super::barrier::Barrier;
use super::tracking;
use crate::Result;
use crate::base::driver;

/// An [`Epoch`], so that a launch needs no lock while no thread captures.
static EPOCH: AtomicU64 = AtomicU64::new(0);

static CAPTURES: RwLock<Captures> = RwLock::new(Captures {
    contexts: Vec::new(),
    paused: Vec::new(),
    retired: Vec::new(),
});

struct Captures {
    /// One for each capture.
    contexts: Vec<Arc<CudaContext>>,
    /// Each stays paused until no capture is left on its GPU, since a barrier must end the pause.
    paused: Vec<Arc<CudaContext>>,
    /// What is to be dropped when the last capture has ended.
    retired: Vec<Retired>,
}

fn read() -> RwLockReadGuard<'static, Captures> {
    CAPTURES.read().unwrap_or_else(PoisonError::into_inner)
}

fn write() -> RwLockWriteGuard<'static, Captures> {
    CAPTURES.write().unwrap_or_else(PoisonError::into_inner)
}

/// How many captures have begun, above how many are in progress.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Epoch(u64);

impl Epoch {
    const BEGUN: u64 = 1 << 24;

    #[inline]
    pub fn now() -> Epoch {
        Epoch(EPOCH.load(Ordering::SeqCst))
    }

    #[inline]
    pub fn has_captures(self) -> bool {
        !self.0.is_multiple_of(Epoch::BEGUN)
    }
}

impl Captures {
    /// By GPU, since a green context and its primary one spoil each other's captures.
    fn any_beside(&self, context: &CudaContext) -> bool {
        let mut all = self.contexts.iter();
        all.any(|it| it.cu_device() == context.cu_device())
    }

    fn has_paused(&self, context: &Arc<CudaContext>) -> bool {
        self.paused.iter().any(|it| Arc::ptr_eq(it, context))
    }

    fn pause(&mut self, context: &Arc<CudaContext>) {
        tracking::note_pause(context);
        self.paused.push(Arc::clone(context));
        // SAFETY: this module's parent says how work is ordered meanwhile.
        unsafe { context.disable_event_tracking() };
    }

    fn resume_beside(&mut self, context: &CudaContext) {
        let is_beside = |it: &mut Arc<CudaContext>| it.cu_device() == context.cu_device();
        for paused in self.paused.extract_if(.., is_beside) {
            // SAFETY: the barrier covers the work that no event stands for.
            unsafe { paused.enable_event_tracking() };
            // Only a fault that ends the context can fail this, and every later call reports that.
            let _ = order(&paused);
        }
        let _ = driver::make_current(context);
    }
}

fn order(context: &CudaContext) -> Result<()> {
    driver::make_current(context)?;
    Barrier::new()?.across(context)
}

/// Counts as a capture for as long as it lives.
pub(crate) struct Pause(Arc<CudaContext>);

impl Pause {
    /// For a capture of `stream`.
    pub fn begin(stream: &CudaStream) -> Result<Pause> {
        let context = stream.context();
        let mut captures = write();
        let is_alone = !captures.any_beside(context);
        captures.contexts.push(Arc::clone(context));
        // First, so that a launch which the barrier misses finds the epoch changed.
        EPOCH.fetch_add(Epoch::BEGUN + 1, Ordering::SeqCst);
        // Another context object may be paused later, when a barrier would spoil this capture.
        let is_needed = context.is_event_tracking() || tracking::is_any_kept();
        let ordered = (is_alone && is_needed).then(|| order(context));
        if context.is_event_tracking() {
            captures.pause(context);
        }
        drop(captures);
        let pause = Pause(Arc::clone(context));
        ordered.transpose()?;
        // No barrier covers its work so far, and nothing can wait for that once it is captured.
        if !is_alone && is_paused(context) {
            driver::finish(stream)?;
        }
        Ok(pause)
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        let mut captures = write();
        let mut all = captures.contexts.iter();
        let position = all.position(|it| Arc::ptr_eq(it, &self.0));
        (captures.contexts).swap_remove(position.expect("`begin` added it"));
        if !captures.any_beside(&self.0) {
            captures.resume_beside(&self.0);
        }
        EPOCH.fetch_sub(1, Ordering::SeqCst);
        if captures.contexts.is_empty() {
            captures.retired.clear();
        }
    }
}

/// Whether the context's tracking is off only because of a capture.
pub(crate) fn is_paused(context: &Arc<CudaContext>) -> bool {
    read().has_paused(context)
}

/// Whether a capture of this context could now turn its tracking off with no barrier.
pub(super) fn may_pause_unordered(context: &CudaContext) -> bool {
    context.is_managing_stream_synchronization() && read().any_beside(context)
}

/// Whether cudarc orders the context's streams, or would but for a capture.
pub(crate) fn is_usually_tracking(context: &Arc<CudaContext>) -> bool {
    let captures = read();
    let is_on = context.is_event_tracking() || captures.has_paused(context);
    is_on && context.is_in_multi_stream_mode()
}

/// Runs `work`, which would spoil a capture on the context's GPU, unless there is one.
pub(super) fn unless_capturing<T>(context: &CudaContext, work: impl FnOnce() -> T) -> Option<T> {
    let captures = read();
    (!captures.any_beside(context)).then(work)
}

/// Drops `code` once the kernels that may be running from it in these contexts have ended. Waiting
/// for a whole context spoils a capture on any thread, so that is put off until there is none.
pub(crate) fn drop_when_idle(contexts: Vec<Arc<CudaContext>>, code: impl Send + Sync + 'static) {
    let _code = Box::new(code);
    let mut captures = write();
    captures.retired.push(Retired { contexts, _code });
    if captures.contexts.is_empty() {
        captures.retired.clear();
    }
}

struct Retired {
    contexts: Vec<Arc<CudaContext>>,
    _code: Box<dyn Send + Sync>,
}

impl Drop for Retired {
    fn drop(&mut self) {
        for context in &self.contexts {
            context.record_err(context.check_err().and(context.synchronize()));
        }
    }
}
