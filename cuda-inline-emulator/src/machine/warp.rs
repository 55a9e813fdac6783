//! Shuffles, votes, matches, reductions and `__syncwarp`.

use super::report::Fault;
use super::thread::{State, Thread, lanes_where};
use super::undefined::{Cause, Origin};
use super::{Machine, members};
use crate::error::Error;
use crate::program::{Op, Shuffle, Vote, WARP_SIZE, WarpOp};
use crate::types::Int;

/// What one lane gets.
#[derive(Clone, Copy, Default)]
struct Outcome {
    value: u64,
    predicate: bool,
    origin: Option<Origin>,
}

/// The operation that a thread waits in, and its member mask.
pub(super) fn pending(thread: &Thread<'_>) -> Option<(WarpOp, u32)> {
    match (thread.state, thread.current().op) {
        (State::InWarpOp, Op::Warp(op)) => Some((op, thread.source(0) as u32)),
        _ => None,
    }
}

impl Machine<'_, '_> {
    /// Completes each operation that all its members have reached, and says if there was one.
    ///
    /// The members need not be at the same instruction, and those that have exited are not awaited.
    pub(super) fn complete_warp_ops(&mut self, warp: &mut [Thread<'_>]) -> Result<bool, Error> {
        let live = lanes_where(warp, |thread| thread.state != State::Exited);
        let mut undecided = lanes_where(warp, |thread| thread.state == State::InWarpOp);
        let mut completed = false;
        while let Some(leader) = members(undecided).next()
            && let Some((op, mask)) = pending(&warp[leader])
        {
            let present = lanes_where(warp, |thread| pending(thread) == Some((op, mask)));
            undecided &= !present;
            if let Some(stranger) = members(present & !mask).next() {
                return Err(self.report(&warp[stranger], Fault::NotInMask(mask)));
            } else if present == mask & live {
                complete(op, warp, present);
                // PTX promises this of `__syncwarp` alone. But the others also hold every member
                // until all have come, and code such as "load, reduce, lane 0 stores" relies on it.
                self.order
                    .synchronize_lanes(warp[0].index / WARP_SIZE, present, present == live);
                completed = true;
            }
        }
        Ok(completed)
    }
}

fn complete(op: WarpOp, warp: &mut [Thread<'_>], lanes: u32) {
    let mut outcomes = [Outcome::default(); WARP_SIZE];
    let mut previous = None;
    for lane in members(lanes) {
        let is_uniform = !matches!(op, WarpOp::Shuffle(_) | WarpOp::MatchAny(_));
        outcomes[lane] = previous
            .filter(|_| is_uniform)
            .unwrap_or_else(|| outcome(op, warp, lanes, lane));
        previous = Some(outcomes[lane]);
    }
    for lane in members(lanes) {
        let (
            thread,
            Outcome {
                value,
                predicate,
                origin,
            },
        ) = (&mut warp[lane], outcomes[lane]);
        let [first, second, ..] = thread.current().destinations;
        thread.frame.set(first, value);
        thread.frame.set(second, predicate.into());
        // Unlike the value, the predicate of a shuffle does not depend on what the other lane holds.
        thread
            .frame
            .mark(second, origin.filter(|_| matches!(op, WarpOp::MatchAll(_))));
        thread.frame.mark(first, origin);
        thread.state = State::Ready;
    }
}

fn outcome(op: WarpOp, warp: &[Thread<'_>], lanes: u32, lane: usize) -> Outcome {
    let operand = |lane: usize| warp[lane].source(1);
    let origin =
        |lane: usize, index: usize| warp[lane].frame.origin(warp[lane].current().sources[index]);
    let select = |test: &dyn Fn(usize) -> bool| {
        members(lanes)
            .filter(|&lane| test(lane))
            .fold(0u32, |mask, lane| mask | (1 << lane))
    };
    let equal = |ty: Int| select(&|other| ty.extend(operand(other)) == ty.extend(operand(lane)));
    let (value, predicate) = match op {
        WarpOp::Sync => (0, false),
        WarpOp::Shuffle(shuffle) => {
            let thread = &warp[lane];
            let in_range = source_lane(
                shuffle,
                lane as i32,
                thread.source(2) as i32,
                thread.source(3) as i32,
            );
            let (from, predicate) = (in_range.unwrap_or(lane), in_range.is_some());
            if lanes & (1 << from) != 0 {
                return Outcome {
                    value: operand(from),
                    predicate,
                    origin: origin(lane, 2).or(origin(from, 1)),
                };
            }
            let cause = Cause::InactiveLane(from as u8);
            let origin = Origin {
                site: thread.current().site,
                thread: thread.index as u16,
                cause,
            };
            return Outcome {
                value: 0,
                predicate,
                origin: Some(origin),
            };
        }
        WarpOp::Vote { vote, negate } => {
            let ballot = select(&|lane| (operand(lane) & 1 == 1) != negate);
            let value = match vote {
                Vote::Ballot => ballot,
                Vote::All => (ballot == lanes).into(),
                Vote::Any => (ballot != 0).into(),
                Vote::Uniform => (ballot == 0 || ballot == lanes).into(),
            };
            (value.into(), false)
        }
        WarpOp::MatchAny(ty) => (equal(ty).into(), false),
        WarpOp::MatchAll(ty) if equal(ty) == lanes => (lanes.into(), true),
        WarpOp::MatchAll(_) => (0, false),
        WarpOp::Reduce(op, ty) => {
            let total = members(lanes)
                .map(operand)
                .reduce(|a, b| op.apply(ty, [a, b, 0, 0]));
            (total.unwrap_or(0), false)
        }
    };
    Outcome {
        value,
        predicate,
        origin: members(lanes).find_map(|lane| origin(lane, 1)),
    }
}

/// The lane that a shuffle reads, unless that lies outside the reader's segment.
///
/// `control` has the bits that tell segments apart at bit 8, and the segment's far end at bit 0.
fn source_lane(shuffle: Shuffle, lane: i32, distance: i32, control: i32) -> Option<usize> {
    let (distance, segment_bits) = (distance & 31, (control >> 8) & 31);
    let segment = lane & segment_bits;
    let bound = segment | (control & 31 & !segment_bits);
    let source = match shuffle {
        Shuffle::Up => lane - distance,
        Shuffle::Down => lane + distance,
        Shuffle::Butterfly => lane ^ distance,
        Shuffle::Index => segment | (distance & !segment_bits),
    };
    let in_range = if shuffle == Shuffle::Up {
        source >= bound
    } else {
        source <= bound
    };
    in_range.then_some(source as usize)
}
