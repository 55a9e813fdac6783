//! Decides which thread of a block runs next.
//!
//! Warps take turns. In a turn, each ready lane runs until it has to wait, and then the warp
//! operations that have all their members complete. If none does, the lanes that wait at the
//! earliest volatile access, atomic or `activemask` execute it together. Going earliest first
//! lets the others catch up, which is how a GPU reconverges, so code written for lanes in lockstep
//! gives the values that it gives there. Lanes that only poll an unchanged flag do not hold up
//! the rest, and a turn has a limited length, so whoever is to set the flag gets to run.

use super::barrier::Barriers;
use super::report::Fault;
use super::thread::{LocalMemory, State, Thread, lanes_where};
use super::{Machine, members};
use crate::error::{Error, ErrorKind};
use crate::program::{Function, Input, Op, Register, Special, WARP_SIZE};

const ROUNDS_PER_TURN: usize = 256;

/// The threads of a block. They are made once, and serve every block of the grid.
pub(super) struct Block<'m> {
    threads: Vec<Thread<'m>>,
    /// The kernel's registers for `blockIdx`, the only inputs that change from block to block.
    index_registers: Vec<(Register, usize)>,
}

impl<'m> Block<'m> {
    pub fn new(
        machine: &mut Machine<'m, '_>,
        kernel: &'m Function,
        thread_count: usize,
    ) -> Result<Self, Error> {
        let threads = (0..thread_count).map(|index| {
            let mut local = LocalMemory::default();
            let frame = machine.new_frame(kernel, index, &mut local)?;
            Ok(Thread::new(index, frame, local))
        });
        let threads = threads
            .collect::<Result<_, Fault>>()
            .map_err(|fault| fault.at_launch())?;
        let index_registers = kernel
            .inputs
            .iter()
            .filter_map(|&(register, input)| match input {
                Input::Special(Special::BlockIndex(axis)) => Some((register, axis)),
                _ => None,
            });
        Ok(Block {
            threads,
            index_registers: index_registers.collect(),
        })
    }

    pub fn run(&mut self, machine: &mut Machine<'m, '_>) -> Result<(), Error> {
        machine.order.start_block();
        for thread in &mut self.threads {
            thread.restart();
            for &(register, axis) in &self.index_registers {
                thread.frame.set(register, machine.block_index[axis].into());
            }
        }
        let threads = self.threads.as_mut_slice();
        let mut barriers = Barriers::default();
        let mut live_warps = u32::MAX >> (32 - threads.len().div_ceil(WARP_SIZE));
        while live_warps != 0 {
            let mut progressed = false;
            for warp in members(live_warps) {
                let lanes = warp * WARP_SIZE..threads.len().min((warp + 1) * WARP_SIZE);
                progressed |= machine.take_turn(&mut threads[lanes.clone()])?;
                if threads[lanes]
                    .iter()
                    .all(|thread| thread.state == State::Exited)
                {
                    live_warps &= !(1 << warp);
                } else {
                    progressed |= barriers.arrive(machine, threads, warp)?;
                }
                progressed |= barriers.release(machine, threads, live_warps);
            }
            if !progressed {
                return Err(machine.report_deadlock(threads));
            }
        }
        Ok(())
    }
}

impl<'m> Machine<'m, '_> {
    /// Says whether any lane got further.
    fn take_turn(&mut self, warp: &mut [Thread<'m>]) -> Result<bool, Error> {
        let mut progressed = false;
        for _ in 0..ROUNDS_PER_TURN {
            for thread in warp
                .iter_mut()
                .filter(|thread| thread.state == State::Ready)
            {
                thread.state = self
                    .execute(thread)
                    .or_else(|fault| self.halt(thread, fault))?;
                progressed = true;
            }
            if self.complete_warp_ops(warp)? {
                progressed = true;
                continue;
            }
            loop {
                let Some(lanes) = earliest_group(warp) else {
                    return Ok(progressed);
                };
                progressed = true;
                if self.execute_together(warp, lanes)? {
                    break;
                }
            }
        }
        // The early lanes may be waiting, in a way not seen as polling, for the later ones.
        while let Some(lanes) = earliest_group(warp) {
            self.execute_together(warp, lanes)?;
        }
        Ok(true)
    }

    /// Executes the instruction that some lanes have converged on. False if they only poll in vain.
    fn execute_together(&mut self, warp: &mut [Thread<'m>], lanes: u32) -> Result<bool, Error> {
        let mut advanced = false;
        for lane in members(lanes) {
            let thread = &mut warp[lane];
            let (instruction, address) = (thread.current(), thread.source(0));
            let result = instruction.destinations[0];
            let outcome = match instruction.op {
                Op::Load(access) => self.load(thread, instruction, access),
                Op::Store(access) => self.store(thread, instruction, access),
                Op::Atomic(op, access) => self.atomic(thread, op, access),
                _ => {
                    thread.frame.set(result, lanes.into());
                    Ok(())
                }
            };
            thread.state = outcome
                .map(|()| State::Ready)
                .or_else(|fault| self.halt(thread, fault))?;
            let reads = matches!(instruction.op, Op::Load(_) | Op::Atomic(..));
            let poll = reads.then(|| (thread.frame.next, address, thread.frame.get(result)));
            advanced |= poll.is_none() || poll != thread.last_poll;
            thread.last_poll = poll;
        }
        Ok(advanced)
    }

    /// Ends the launch, or for an unwritten value only the thread.
    ///
    /// Such a value is most often one that a thread which has not had its turn was to write. If
    /// the others run on as far as they can, that shows as a race, which names both lines.
    fn halt(&mut self, thread: &Thread<'m>, fault: Fault) -> Result<State, Error> {
        let error = self.report(thread, fault);
        if error.kind() != ErrorKind::UnwrittenShared {
            return Err(error);
        }
        self.unwritten.get_or_insert(error);
        Ok(State::Halted)
    }

    /// A block with a halted thread cannot finish. Whatever stops it, only a race says more.
    pub(super) fn root_cause(&mut self, error: Error) -> Error {
        self.unwritten
            .take()
            .filter(|_| error.kind() != ErrorKind::Race)
            .unwrap_or(error)
    }
}

/// The converging lanes that are least far through the program.
fn earliest_group(warp: &[Thread<'_>]) -> Option<u32> {
    let converging = warp
        .iter()
        .filter(|thread| thread.state == State::Converging);
    let earliest = converging.min_by(|a, b| a.compare_progress(b))?;
    Some(lanes_where(warp, |thread| {
        thread.state == State::Converging && thread.compare_progress(earliest).is_eq()
    }))
}
