//! A block's sixteen barriers.
//!
//! As on a GPU, a barrier counts warps. A warp arrives once all its threads have either come to the
//! barrier or exited, and a warp that has wholly exited is no longer awaited.

use super::order::{Clock, join};
use super::report::Fault;
use super::thread::{State, Thread, lanes_where};
use super::{Machine, members};
use crate::error::Error;
use crate::math::Logic;
use crate::program::{Barrier, Op, WARP_SIZE};
use crate::source_map::Site;

pub(super) const BARRIER_COUNT: usize = 16;

#[derive(Default)]
pub(super) struct Barriers([Arrivals; BARRIER_COUNT]);

#[derive(Default)]
struct Arrivals {
    warps: usize,
    /// How many warps complete the barrier, unless it is the whole block.
    expected: Option<usize>,
    /// The warps that wait, as a mask.
    waiting: u32,
    /// The first thread to wait at a `__syncthreads`, which all others have to join.
    first_aligned: Option<usize>,
    /// What the arrived warps knew, if they may not be the whole block.
    known: Option<Clock>,
    threads: u64,
    true_predicates: u64,
}

fn barrier_of(thread: &Thread<'_>) -> Option<Barrier> {
    let Op::Barrier(barrier) = thread.current().op else {
        return None;
    };
    Some(barrier)
}

/// The compiler may duplicate a barrier, so two instructions from one site count as one.
fn is_same_barrier<'m>(a: &Thread<'m>, b: &Thread<'m>) -> bool {
    a.compare_progress(b).is_eq() || (a.current().site != Site::UNKNOWN && a.sites().eq(b.sites()))
}

impl Barriers {
    /// Lets a warp arrive if all its live threads are at one barrier, and says whether it did.
    pub fn arrive(
        &mut self,
        machine: &mut Machine<'_, '_>,
        threads: &mut [Thread<'_>],
        warp: usize,
    ) -> Result<bool, Error> {
        let start = warp * WARP_SIZE;
        let own = &threads[start..threads.len().min(start + WARP_SIZE)];
        let live = lanes_where(own, |thread| thread.state != State::Exited);
        let Some(leader) = members(live).next().map(|lane| start + lane) else {
            return Ok(false);
        };
        let (number, count) = (
            threads[leader].source(0) as u32,
            threads[leader].source(1) as u32,
        );
        if lanes_where(own, |thread| {
            thread.state == State::AtBarrier && thread.source(0) as u32 == number
        }) != live
        {
            return Ok(false);
        }
        let arrivals = self
            .0
            .get_mut(number as usize)
            .filter(|_| (count as usize).is_multiple_of(WARP_SIZE));
        let arrivals = arrivals.ok_or_else(|| {
            machine.report(&threads[leader], Fault::InvalidBarrier { number, count })
        })?;
        let all_warps = threads.len().div_ceil(WARP_SIZE);
        arrivals.expected =
            Some(count as usize / WARP_SIZE).filter(|&warps| warps != 0 && warps != all_warps);
        arrivals.warps += 1;

        for index in members(live).map(|lane| start + lane) {
            let thread = &threads[index];
            let Some(barrier) = barrier_of(thread) else {
                continue;
            };
            if barrier.aligned && barrier.waits && count == 0 {
                let first = &threads[*arrivals.first_aligned.get_or_insert(index)];
                if !is_same_barrier(thread, first) {
                    return Err(machine.report_different_barriers(thread, first));
                }
            }
            arrivals.threads += 1;
            arrivals.true_predicates += (thread.source(2) & 1) ^ u64::from(barrier.negate);
            arrivals.waiting |= u32::from(barrier.waits) << warp;
            threads[index].state = if barrier.waits {
                State::Arrived
            } else {
                State::Ready
            };
        }
        if count != 0 {
            machine.order.synchronize_lanes(warp, live, true);
            let known = machine.order.snapshot(leader);
            arrivals.known = Some(
                arrivals
                    .known
                    .as_ref()
                    .map_or(known.clone(), |others| join(others, &known)),
            );
        }
        Ok(true)
    }

    /// Releases the threads of every barrier that is complete, and says if there was one.
    pub fn release(
        &mut self,
        machine: &mut Machine<'_, '_>,
        threads: &mut [Thread<'_>],
        live_warps: u32,
    ) -> bool {
        let mut released = false;
        for arrivals in self.0.iter_mut().filter(|arrivals| arrivals.warps != 0) {
            if arrivals.warps
                < arrivals
                    .expected
                    .unwrap_or(live_warps.count_ones() as usize)
            {
                continue;
            }
            let arrivals = std::mem::take(arrivals);
            let partial = arrivals
                .known
                .as_ref()
                .filter(|_| arrivals.waiting != live_warps);
            if partial.is_none() {
                machine.order.synchronize_block();
            }
            let waited = |thread: &&mut Thread<'_>| {
                thread.state == State::Arrived
                    && (arrivals.waiting >> (thread.index / WARP_SIZE)) & 1 == 1
            };
            for thread in threads.iter_mut().filter(waited) {
                if let Some(known) = partial {
                    machine.order.learn(thread.index, known);
                }
                let result = match barrier_of(thread).and_then(|barrier| barrier.reduction) {
                    Some(Logic::And) => (arrivals.true_predicates == arrivals.threads).into(),
                    Some(_) => (arrivals.true_predicates != 0).into(),
                    None => arrivals.true_predicates,
                };
                thread.frame.set(thread.current().destinations[0], result);
                thread.state = State::Ready;
            }
            released = true;
        }
        released
    }
}
