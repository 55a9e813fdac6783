//! Runs launches, copies, fills and frees, and judges each against the work before it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use cuda_inline_emulator::{self as emulator, Argument, Footprint};

use crate::code::Code;
use crate::failure::{Failure, Result};
use crate::heap::{Allocation, Heap};
use crate::order::{Access, Clock, Order, Touch};
use crate::padding::first_beyond_padding;
use crate::report::{self, Doer, Done, Place, Run};
use crate::thread::{Checks, ThreadId};
use crate::work::{End, Fill, Launch, Transfer};

/// What the host gets for unwritten bytes that might be padding: a NaN or -1, where 0 would pass
/// for a result.
const UNWRITTEN: u8 = 0xff;

#[derive(Default)]
pub(crate) struct Machine {
    pub heap: Heap,
    pub code: Code,
    pub order: Order<Done>,
    /// What kernels have printed during the present call.
    pub printed: String,
    /// For each thread that is being watched, the allocations that its work has touched.
    pub watched: BTreeMap<ThreadId, BTreeSet<u64>>,
}

/// Where the next piece of work goes, and what it comes after.
#[derive(Clone)]
pub(crate) struct Turn {
    pub clock: Clock,
    pub place: Place,
}

/// The memory that a kernel may use.
pub(crate) struct Reach<'a> {
    /// The GPUs besides its own.
    pub gpus: &'a [usize],
    pub includes: &'a dyn Fn(&Allocation) -> bool,
    /// The most that `malloc` gives out.
    pub heap_bytes: usize,
    /// Set if the kernel touches memory from `malloc`.
    pub has_used_heap: Cell<bool>,
}

impl Machine {
    pub fn launch(&mut self, turn: &mut Turn, launch: &Arc<Launch>, reach: &Reach) -> Result {
        let (run, outcome) = self.emulate(launch, reach)?;
        let touches = run.touches_by_allocation();
        let done = turn.done(Doer::Kernel(run));
        let outcome = outcome.and_then(|()| self.check_reach(&done, &touches, reach));
        let is_from_malloc = |touch: &Touch| self.heap.holding(touch.allocation).is_none();
        reach.has_used_heap.set(touches.iter().any(is_from_malloc));
        let frees = touches.iter().filter(|it| it.access == Access::Free);
        let freed = Vec::from_iter(frees.map(|it| it.allocation));
        let ordered = self.judge(turn, &done, touches);
        freed.into_iter().for_each(|base| self.order.forget(base));
        // Work that came too early is likely to be the cause of any fault.
        ordered
            .and(outcome)
            .map_err(|failure| done.naming_kernel(failure))
    }

    fn emulate(&mut self, launch: &Arc<Launch>, reach: &Reach) -> Result<(Run, Result)> {
        let (kernel, module) = self.code.parts(launch.function)?;
        let names = Vec::from_iter(kernel.description.parameters.iter().map(String::as_str));
        let printed = RefCell::new(&mut self.printed);
        let settings = emulator::Launch {
            print: &|text| printed.borrow_mut().push_str(text),
            names: &names,
            peers: reach.gpus,
            heap_bytes: reach.heap_bytes,
            ..launch.settings(&kernel.entry().name)
        };
        let arguments = &mut Vec::from_iter(launch.parameters.iter().map(|it| Argument::Value(it)));
        let mut footprint = Footprint::default();
        let outcome = (kernel.ptx).launch(
            &settings,
            &module.instance,
            arguments,
            &mut self.heap.memory,
            Some(&mut footprint),
        );
        let run = Run {
            launch: Arc::clone(launch),
            ptx: Arc::clone(&kernel.ptx),
            description: Arc::clone(&kernel.description),
            touches: footprint.into_touches(),
        };
        Ok((run, outcome.map_err(Failure::from)))
    }

    fn check_reach(&self, done: &Done, touches: &[Touch], reach: &Reach) -> Result {
        for touch in touches {
            if let Some(allocation) = self.heap.holding(touch.allocation)
                && !(reach.includes)(allocation)
            {
                return Err(report::foreign(done, touch, allocation));
            }
        }
        Ok(())
    }

    pub fn copy(&mut self, turn: &mut Turn, transfer: Transfer) -> Result {
        let mut touches = Vec::new();
        for (end, access) in [(transfer.from, Access::Read), (transfer.to, Access::Write)] {
            if let End::Allocated(address) = end {
                touches.push(self.touch("a copy", address, transfer.len, access)?);
            }
        }
        let ordered = self.judge(turn, &turn.done(Doer::Driver("a copy")), touches);
        ordered.and(self.move_bytes(transfer))
    }

    fn move_bytes(&mut self, Transfer { to, from, len }: Transfer) -> Result {
        let is_on_host = |address| {
            self.heap
                .holding(address)
                .is_some_and(Allocation::is_on_host)
        };
        match (to, from) {
            (End::Allocated(to), End::Allocated(from)) if is_on_host(to) => {
                let mut bytes = vec![0; len];
                let read = self.read(from, &mut bytes);
                self.heap.memory.write(to, &bytes)?;
                read
            }
            (End::Allocated(to), End::Allocated(from)) => {
                self.heap.note_copy(to, from, len);
                Ok(self.heap.memory.copy(to, from, len)?)
            }
            (End::Allocated(to), End::Pageable(from)) => {
                Ok(self.heap.memory.write(to, from.as_ref())?)
            }
            (End::Pageable(mut to), End::Allocated(from)) => self.read(from, to.as_mut()),
            (End::Pageable(mut to), End::Pageable(from)) => {
                let bytes = from.as_ref().to_vec();
                to.as_mut().copy_from_slice(&bytes);
                Ok(())
            }
        }
    }

    /// Copies to the host, where unwritten bytes can no longer be followed.
    fn read(&self, address: u64, bytes: &mut [u8]) -> Result {
        let extent = self.heap.check_span("a copy", address, bytes.len())?;
        self.heap.memory.read(address, bytes)?;
        let start = (address - extent.base) as usize;
        let gaps = self.heap.memory.unwritten(address, bytes.len())?;
        for gap in &gaps {
            bytes[gap.start - start..gap.end - start].fill(UNWRITTEN);
        }
        let allocation = self.heap.holding(address);
        let forgotten = first_beyond_padding(&gaps, allocation.and_then(|it| it.element_bytes));
        let forgotten = forgotten.filter(|_| !Checks::current().allows_unwritten_copies);
        forgotten.map_or(Ok(()), |gap| Err(report::unwritten_copy(gap, allocation)))
    }

    pub fn fill(&mut self, turn: &mut Turn, fill: &Fill) -> Result {
        let touch = self.touch("a memset", fill.address, fill.len, Access::Write)?;
        self.heap
            .memory
            .fill(fill.address, fill.len, &fill.pattern)?;
        self.judge(turn, &turn.done(Doer::Driver("a memset")), vec![touch])
    }

    /// Frees a live allocation, even if that is reported as too early.
    pub fn free_in_turn(&mut self, turn: &mut Turn, base: u64) -> Result {
        let touch = self.touch(
            "a free",
            base,
            self.heap.starting_at(base)?.len,
            Access::Free,
        )?;
        let ordered = self.judge(turn, &turn.done(Doer::Driver("the host")), vec![touch]);
        self.free(base).and(ordered)
    }

    /// Frees memory whose work the driver waits for by itself.
    pub fn free(&mut self, base: u64) -> Result {
        self.order.forget(base);
        self.heap.free(base)
    }

    fn touch(&self, what: &str, address: u64, len: usize, access: Access) -> Result<Touch> {
        let allocation = self.heap.check_span(what, address, len)?.base;
        let start = (address - allocation) as usize;
        Ok(Touch::of_one_run(allocation, access, start..start + len))
    }

    fn judge(&mut self, turn: &mut Turn, done: &Arc<Done>, touches: Vec<Touch>) -> Result {
        if let Some(touched) = self.watched.get_mut(&ThreadId::current()) {
            touched.extend(touches.iter().map(|it| it.allocation));
        }
        let Some(conflict) = self.order.add(&mut turn.clock, done, touches) else {
            return Ok(());
        };
        let allocation = self.heap.holding(conflict.allocation);
        Err(report::unordered(done, &conflict, allocation))
    }
}

impl Turn {
    fn done(&self, by: Doer) -> Arc<Done> {
        let place = self.place.clone();
        Arc::new(Done { place, by })
    }
}
