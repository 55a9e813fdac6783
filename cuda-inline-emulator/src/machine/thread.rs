//! The state that belongs to one thread.

use std::cmp::Ordering;
use std::ops::Range;

use super::undefined::Shadow;
use crate::program::{Function, Instruction, Register, WARP_SIZE};
use crate::source_map::Site;

pub(super) struct Thread<'m> {
    /// The position in the block, with `threadIdx.x` varying fastest.
    pub index: usize,
    pub state: State,
    pub frame: Frame<'m>,
    pub callers: Vec<Frame<'m>>,
    pub local: LocalMemory,
    /// The machine's step count at which this thread is over its limit, once it has started.
    pub deadline: Option<u64>,
    /// The instruction, address and result of the last volatile or atomic read.
    pub last_poll: Option<(usize, u64, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Ready,
    /// Waits for the warp's other lanes to catch up, if they can, and execute in step with it.
    Converging,
    /// Waits at a warp operation for the lanes in its mask.
    InWarpOp,
    /// Waits at a barrier for the rest of its warp.
    AtBarrier,
    /// Waits at a barrier, with its whole warp, for other warps.
    Arrived,
    /// Used an unwritten value, and goes no further.
    Halted,
    Exited,
}

pub(super) struct Frame<'m> {
    pub function: &'m Function,
    /// The index of the next instruction.
    pub next: usize,
    pub registers: Vec<u64>,
    pub undefined: Shadow,
    /// Where the function's locals start among the thread's.
    pub first_local: usize,
}

/// A stack of separately bounded objects. Each has the alignment here that its address has.
#[derive(Default)]
pub(super) struct LocalMemory {
    pub objects: Vec<Range<usize>>,
    pub bytes: Vec<u8>,
    pub undefined: Shadow,
}

impl<'m> Thread<'m> {
    pub fn new(index: usize, frame: Frame<'m>, local: LocalMemory) -> Self {
        Thread {
            index,
            state: State::Exited,
            frame,
            callers: Vec::new(),
            local,
            deadline: None,
            last_poll: None,
        }
    }

    /// Readies the thread for another block. Its registers keep their inputs, so this is cheap.
    pub fn restart(&mut self) {
        while self.leave().is_some() {}
        (self.state, self.deadline, self.last_poll) = (State::Ready, None, None);
        self.frame.next = 0;
        self.frame.undefined.clear();
        self.local.undefined.clear();
    }

    /// Goes back to the caller, if there is one, and frees the frame's locals.
    pub fn leave(&mut self) -> Option<()> {
        let callee = std::mem::replace(&mut self.frame, self.callers.pop()?);
        self.local.objects.truncate(callee.first_local);
        self.local
            .bytes
            .truncate(self.local.objects.last().map_or(0, |last| last.end));
        Some(())
    }

    pub fn lane(&self) -> usize {
        self.index % WARP_SIZE
    }

    /// The instruction that the thread is executing or waiting at.
    pub fn current(&self) -> &'m Instruction {
        self.frame.current()
    }

    /// The thread's frames, outermost first.
    fn frames(&self) -> impl DoubleEndedIterator<Item = &Frame<'m>> {
        self.callers.iter().chain([&self.frame])
    }

    /// The site of the current instruction, then those of the calls that led to it.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.frames().rev().map(|frame| frame.current().site)
    }

    /// Orders two threads by how far through the program they are.
    #[inline]
    pub fn compare_progress(&self, other: &Self) -> Ordering {
        if self.callers.is_empty() && other.callers.is_empty() {
            return self.frame.next.cmp(&other.frame.next);
        }
        let position = |frame: &Frame<'m>| (frame.next, std::ptr::from_ref(frame.function));
        self.frames()
            .map(position)
            .cmp(other.frames().map(position))
    }

    /// The value of one of the current instruction's sources.
    pub fn source(&self, index: usize) -> u64 {
        self.frame.get(self.current().sources[index])
    }
}

impl<'m> Frame<'m> {
    pub fn current(&self) -> &'m Instruction {
        &self.function.code[self.next.saturating_sub(1)]
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> u64 {
        self.registers[register.0 as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: u64) {
        self.registers[register.0 as usize] = value;
    }

    #[inline(always)]
    pub fn enables(&self, instruction: &Instruction) -> bool {
        (self.get(instruction.guard) & 1 == 1) == instruction.guard_value
    }
}

/// The lanes of a warp that pass a test, as a mask.
pub(super) fn lanes_where<'m>(warp: &[Thread<'m>], test: impl Fn(&Thread<'m>) -> bool) -> u32 {
    warp.iter()
        .rev()
        .fold(0, |mask, thread| (mask << 1) | u32::from(test(thread)))
}
