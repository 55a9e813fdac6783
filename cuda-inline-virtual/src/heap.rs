//! The driver's allocations: the emulator's memory, and where each part of it came from.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use cuda_inline_emulator::{ErrorKind, Extent, Instance, Memory};
use cudarc::driver::sys::CUresult::CUDA_ERROR_INVALID_VALUE;

use crate::failure::{Failure, Fault, Result, refusal, require};
use crate::gpu::MEMORY_BYTES;
use crate::handle::ContextId;
use crate::host::HostBytes;
use crate::pages::{Pages, margin_of};

/// How far outside registered memory an address counts as an overrun, and not as other host data.
const REGISTERED_MARGIN: usize = 256;

/// The call that made an allocation, which decides what may free and reach it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum MemoryKind {
    Plain,
    /// The stream-ordered allocator, which cudarc's buffers come from, or a graph.
    Pool,
    Pinned,
    Registered,
    Unified,
    Variable(String),
}

#[derive(Clone, Copy)]
pub(crate) struct Owner {
    pub context: ContextId,
    pub gpu: usize,
}

#[derive(Clone)]
pub(crate) struct Allocation {
    pub base: u64,
    pub len: usize,
    pub kind: MemoryKind,
    pub owner: Owner,
    /// Counts the allocations, from 1.
    pub number: u64,
    /// The size of its elements, if a launch has told.
    pub element_bytes: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Heap {
    pub memory: Memory,
    live: BTreeMap<u64, Allocation>,
    pages: Pages,
    /// The allocations of graphs, live or not, and whether a graph still holds each.
    leased: BTreeMap<u64, (Allocation, Weak<u64>)>,
    /// By GPU.
    used_bytes: BTreeMap<usize, u64>,
    allocations_made: u64,
}

impl Allocation {
    pub fn is_on_host(&self) -> bool {
        matches!(
            self.kind,
            MemoryKind::Pinned | MemoryKind::Registered | MemoryKind::Unified
        )
    }

    fn device_bytes(&self) -> u64 {
        if self.is_on_host() {
            0
        } else {
            self.len as u64
        }
    }
}

impl Heap {
    pub fn free_bytes(&self, gpu: usize) -> u64 {
        MEMORY_BYTES.saturating_sub(self.used_bytes.get(&gpu).copied().unwrap_or(0))
    }

    pub fn allocations(&self) -> impl Iterator<Item = &Allocation> {
        self.live.values()
    }

    /// The live allocation that holds an address.
    pub fn holding(&self, address: u64) -> Option<&Allocation> {
        let (_, allocation) = self.live.range(..=address).next_back()?;
        (address - allocation.base < allocation.len as u64).then_some(allocation)
    }

    /// Whether an address is a GPU's or the driver's, even a stale one.
    pub fn knows(&self, address: u64) -> bool {
        let is_on_gpu = self.memory.find(address).is_some_and(|it| it.gpu.is_some());
        is_on_gpu || self.holding(address).is_some() || self.pages.cover(address)
    }

    pub fn allocate(&mut self, len: usize, kind: MemoryKind, owner: Owner) -> Result<u64> {
        let free = self.free_bytes(owner.gpu);
        require!(
            len as u64 <= free,
            CUDA_ERROR_OUT_OF_MEMORY,
            "{len} bytes were asked for, and the virtual GPU has {free} free"
        );
        let base = self.memory.allocate(len, owner.gpu);
        Ok(self.note(base.ok_or_else(|| host_is_full(len))?, len, kind, owner))
    }

    /// Pinned or unified memory, which has one address on the host and on every GPU.
    pub fn allocate_on_host(&mut self, len: usize, kind: MemoryKind, owner: Owner) -> Result<u64> {
        let bytes = self.pages.allocate(len).ok_or_else(|| host_is_full(len))?;
        Ok(self.map(bytes, margin_of(len), kind, owner))
    }

    pub fn register(&mut self, bytes: HostBytes, owner: Owner) -> Result {
        let address = bytes.address();
        let end = address + bytes.as_ref().len() as u64;
        require!(
            self.holding(address).is_none() && self.live.range(address..end).next().is_none(),
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED,
            "the driver has some of this memory already"
        );
        self.map(bytes, REGISTERED_MARGIN, MemoryKind::Registered, owner);
        Ok(())
    }

    fn map(&mut self, bytes: HostBytes, margin: usize, kind: MemoryKind, owner: Owner) -> u64 {
        let base = bytes.address();
        self.memory.map(base, margin as u64, Box::new(bytes));
        self.note(base, bytes.as_ref().len(), kind, owner)
    }

    pub fn note_variables(&mut self, instance: &Instance, owner: Owner) {
        for (name, base, len) in instance.variables() {
            self.note(base, len, MemoryKind::Variable(name), owner);
        }
    }

    fn note(&mut self, base: u64, len: usize, kind: MemoryKind, owner: Owner) -> u64 {
        self.allocations_made += 1;
        let allocation = Allocation {
            number: self.allocations_made,
            base,
            len,
            kind,
            owner,
            element_bytes: None,
        };
        self.insert(allocation);
        base
    }

    fn insert(&mut self, allocation: Allocation) {
        *self.used_bytes.entry(allocation.owner.gpu).or_default() += allocation.device_bytes();
        self.live.insert(allocation.base, allocation);
    }

    /// Only a whole allocation counts, since its parts may be of different types.
    pub fn note_elements(&mut self, base: u64, count: usize, element_bytes: usize) {
        let leased = self.leased.get_mut(&base).map(|(allocation, _)| allocation);
        for allocation in self.live.get_mut(&base).into_iter().chain(leased) {
            if count.checked_mul(element_bytes) == Some(allocation.len) {
                allocation.element_bytes = Some(element_bytes);
            }
        }
    }

    /// A copy of a whole allocation has the same elements.
    pub fn note_copy(&mut self, to: u64, from: u64, len: usize) {
        let whole = self.live.get(&from).filter(|it| it.len == len);
        if let Some(bytes) = whole.and_then(|it| it.element_bytes) {
            self.note_elements(to, len / bytes, bytes);
        }
    }

    /// The live allocation that starts at an address.
    pub fn starting_at(&self, address: u64) -> Result<&Allocation> {
        self.live
            .get(&address)
            .ok_or_else(|| match self.memory.find(address) {
                Some(extent) if extent.is_freed => freed("a free", extent),
                _ => refusal!(
                    CUDA_ERROR_INVALID_VALUE,
                    "no allocation starts at {address:#x}"
                ),
            })
    }

    pub fn free(&mut self, base: u64) -> Result {
        let Allocation { owner, .. } = *self.starting_at(base)?;
        let bytes = self.live.remove(&base).map_or(0, |it| it.device_bytes());
        *self.used_bytes.entry(owner.gpu).or_default() -= bytes;
        if self.leased.contains_key(&base) {
            return Ok(self.memory.retire(base)?);
        }
        self.memory.free(base)?;
        self.pages.free(base);
        Ok(())
    }

    /// An address for a graph, with nothing there until [`Heap::renew`].
    pub fn lease(&mut self, len: usize, owner: Owner) -> Result<Arc<u64>> {
        let base = self.allocate(len, MemoryKind::Pool, owner)?;
        let lease = Arc::new(base);
        let allocation = self.starting_at(base)?.clone();
        self.leased
            .insert(base, (allocation, Arc::downgrade(&lease)));
        self.free(base)?;
        Ok(lease)
    }

    pub fn is_leased(&self, base: u64) -> bool {
        self.leased.contains_key(&base)
    }

    pub fn leased_len(&self, base: u64) -> usize {
        self.leased
            .get(&base)
            .map_or(0, |(allocation, _)| allocation.len)
    }

    pub fn renew(&mut self, base: u64) -> Result {
        self.memory.renew(base)?;
        if let Some((allocation, _)) = self.leased.get(&base) {
            self.insert(allocation.clone());
        }
        Ok(())
    }

    /// Takes back the addresses that no graph holds. What is live there stays until it is freed.
    pub fn end_leases(&mut self) {
        self.leased.retain(|base, (_, lease)| {
            let is_held = lease.strong_count() > 0;
            if !is_held && !self.live.contains_key(base) {
                self.memory.free(*base).ok();
            }
            is_held
        });
    }

    /// Checks that these bytes lie within one allocation, which may be a graph's that is to come.
    pub fn check_span(&self, what: &str, address: u64, len: usize) -> Result<Extent> {
        let extent = self
            .memory
            .find(address)
            .ok_or_else(|| unknown(what, address))?;
        if extent.is_freed && !self.is_leased(extent.base) {
            return Err(freed(what, extent));
        }
        if !extent.is_freed && !self.live.contains_key(&extent.base) {
            return Err(of_a_kernel(what));
        }
        let offset = address.wrapping_sub(extent.base) as i64;
        if offset < 0 || (offset as usize).saturating_add(len) > extent.len {
            let message = format!(
                "out of bounds: {what} of {len} bytes at offset {offset} of an allocation that is {} \
                 bytes long",
                extent.len
            );
            return Err(misuse(ErrorKind::OutOfBounds, message));
        }
        Ok(extent)
    }
}

/// A bug for which the real driver, when it notices, has only one code.
fn misuse(kind: ErrorKind, message: String) -> Failure {
    Failure::of(Fault::Emulator(kind), message).with_code(CUDA_ERROR_INVALID_VALUE)
}

fn freed(what: &str, extent: Extent) -> Failure {
    let len = extent.len;
    let message = format!("use after free: {what} of an allocation of {len} bytes that was freed");
    misuse(ErrorKind::UseAfterFree, message)
}

fn unknown(what: &str, address: u64) -> Failure {
    let message = format!("{what} at {address:#x}, which is in no allocation of the driver's");
    misuse(ErrorKind::InvalidAddress, message)
}

fn of_a_kernel(what: &str) -> Failure {
    let message = format!("{what} of memory from a kernel's `malloc`, which only kernels can use");
    misuse(ErrorKind::InvalidAddress, message)
}

fn host_is_full(len: usize) -> Failure {
    refusal!(
        CUDA_ERROR_OUT_OF_MEMORY,
        "the host has no room for {len} more bytes"
    )
}
