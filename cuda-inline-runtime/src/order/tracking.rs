//! What we know of cudarc's event tracking in each of its context objects.

use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use cudarc::driver::{CudaContext, result};
use once_cell::sync::OnceCell;

use crate::Result;
use crate::base::{List, driver, recording};

pub(crate) struct Tracking {
    /// Keeps any later context from having its address.
    _context: Weak<CudaContext>,
    is_kept: OnceCell<()>,
    was_paused: AtomicBool,
}

const LIST_BITS: u32 = 6;

/// By the context's address.
static CONTEXTS: [List<usize, Tracking>; 1 << LIST_BITS] = [const { List::new() }; _];

static IS_ANY_KEPT: AtomicBool = AtomicBool::new(false);

/// Whether a launch in any context has relied on events.
pub(super) fn is_any_kept() -> bool {
    IS_ANY_KEPT.load(Ordering::SeqCst)
}

/// A hash of so many bits.
#[inline]
pub(super) fn spread(address: usize, bits: u32) -> usize {
    ((address as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - bits)) as usize
}

#[inline]
fn of(context: &Arc<CudaContext>) -> &'static Tracking {
    let address = Arc::as_ptr(context).addr();
    CONTEXTS[spread(address, LIST_BITS)].get_or_make(address, || Tracking {
        _context: Arc::downgrade(context),
        is_kept: OnceCell::new(),
        was_paused: AtomicBool::new(false),
    })
}

/// Sees that cudarc goes on ordering work in this context when its last stream is dropped. The first
/// call also waits for the work that it never ordered.
#[inline]
pub(crate) fn keep(context: &Arc<CudaContext>) -> Result<()> {
    let is_kept = &of(context).is_kept;
    let begin = || count_a_stream(context).and_then(|()| finish_untracked_work(context));
    is_kept.get_or_try_init(begin).copied()
}

/// No event stands for work from before the first stream. `new_stream` waits for that, but `fork`
/// does not. It is all on default streams, each of which is ordered with the legacy one.
#[cold]
fn finish_untracked_work(context: &Arc<CudaContext>) -> Result<()> {
    match recording::default_stream_takes_work(context) {
        true => driver::finish(&context.default_stream()),
        false => Ok(()),
    }
}

/// Leaves cudarc counting a stream that is gone, and so does not keep the context alive.
#[cold]
fn count_a_stream(context: &Arc<CudaContext>) -> Result<()> {
    IS_ANY_KEPT.store(true, Ordering::SeqCst);
    let stream = Arc::into_inner(context.new_stream()?).expect("it was just made");
    let stream = ManuallyDrop::new(stream);
    // SAFETY: the stream is never used or dropped, so its two resources are released only here.
    unsafe {
        drop(ptr::read(stream.context()));
        Ok(result::stream::destroy(stream.cu_stream())?)
    }
}

/// Whether a slice of this context may lack events through our doing, rather than the user's.
pub(crate) fn was_paused(context: &Arc<CudaContext>) -> bool {
    of(context).was_paused.load(Ordering::Acquire)
}

pub(super) fn note_pause(context: &Arc<CudaContext>) {
    of(context).was_paused.store(true, Ordering::Release);
}
