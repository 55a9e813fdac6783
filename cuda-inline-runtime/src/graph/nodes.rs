//! The driver's record of a capture, which is all that we see of other libraries' work.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::null_mut;

use cudarc::driver::sys::CUgraphNodeType::{self, *};
use cudarc::driver::sys::CUmemorytype::*;
use cudarc::driver::sys::{self, CUgraph, CUgraphNode};

use crate::Result;
use crate::base::driver::{ask, has_memory, look_up};

/// A graph as a capture leaves it.
pub(super) struct Nodes(pub CUgraph);

/// What its nodes do.
#[derive(Default)]
pub(super) struct Survey {
    pub kinds: Vec<CUgraphNodeType>,
    /// The addresses of what it allocates and does not free.
    pub outputs: Vec<u64>,
    pub frees_older_memory: bool,
    /// Whether a copy or a memset touches memory that the host can, unified memory included.
    pub copies_with_host: bool,
    /// Whether the host's end of a copy is ordinary memory, and so likely to be a temporary.
    pub copies_unpinned: bool,
    /// Whether a copy or a memset touches memory that is neither live nor the graph's own.
    pub touches_freed_memory: bool,
    /// The addresses of its copies and memsets that have no memory now.
    unknown: Vec<u64>,
}

impl Nodes {
    pub fn list(&self) -> Result<Vec<(CUgraphNode, CUgraphNodeType)>> {
        let mut count = 0;
        // SAFETY: the graph is alive.
        unsafe { sys::cuGraphGetNodes(self.0, null_mut(), &mut count) }.result()?;
        let mut nodes = vec![null_mut(); count];
        if count > 0 {
            // SAFETY: there is room for `count` of them.
            unsafe { sys::cuGraphGetNodes(self.0, nodes.as_mut_ptr(), &mut count) }.result()?;
        }
        let typed = |node| {
            // SAFETY: the node is the graph's.
            let kind = unsafe { ask(|it| sys::cuGraphNodeGetType(node, it)) }?;
            Ok((node, kind))
        };
        nodes.into_iter().map(typed).collect()
    }

    pub fn survey(&self) -> Result<Survey> {
        let mut survey = Survey::default();
        // Allocations less frees, since an address may be used again once it is freed.
        let mut balances = BTreeMap::<u64, isize>::new();
        let mut own = Vec::new();
        for (node, kind) in self.list()? {
            survey.kinds.push(kind);
            match kind {
                CU_GRAPH_NODE_TYPE_MEM_ALLOC => {
                    let allocation = allocated_by(node)?;
                    *balances.entry(allocation.start).or_default() += 1;
                    own.push(allocation);
                }
                CU_GRAPH_NODE_TYPE_MEM_FREE => *balances.entry(freed_by(node)?).or_default() -= 1,
                CU_GRAPH_NODE_TYPE_MEMCPY => survey.add_copy(node)?,
                CU_GRAPH_NODE_TYPE_MEMSET => survey.add_address(filled_by(node)?),
                _ => {}
            }
        }
        let is_own = |address| own.iter().any(|it| it.contains(address));
        survey.touches_freed_memory = !survey.unknown.iter().all(is_own);
        survey.frees_older_memory = balances.values().any(|&balance| balance < 0);
        balances.retain(|_, balance| *balance > 0);
        survey.outputs = balances.into_keys().collect();
        Ok(survey)
    }
}

impl Drop for Nodes {
    fn drop(&mut self) {
        // SAFETY: nothing else destroys it, and an executable graph does not need it.
        let _ = unsafe { sys::cuGraphDestroy(self.0) };
    }
}

impl Survey {
    fn add_copy(&mut self, node: CUgraphNode) -> Result<()> {
        // SAFETY: the node is a copy.
        let copy = unsafe { ask(|it| sys::cuGraphMemcpyNodeGetParams(node, it)) }?;
        for (kind, on_host, on_device) in [
            (copy.srcMemoryType, copy.srcHost.addr(), copy.srcDevice),
            (copy.dstMemoryType, copy.dstHost.addr(), copy.dstDevice),
        ] {
            if kind == CU_MEMORYTYPE_HOST {
                self.copies_with_host = true;
                self.copies_unpinned |= !has_memory(on_host as u64);
            } else if kind != CU_MEMORYTYPE_ARRAY {
                self.add_address(on_device);
            }
        }
        Ok(())
    }

    fn add_address(&mut self, address: u64) {
        let found = look_up(address);
        let is_pinned = found.memory_type == CU_MEMORYTYPE_HOST as u32;
        self.copies_with_host |= is_pinned || found.is_unified;
        // The driver knows the graph's own memory only while that is live.
        if found.memory_type == 0 && address != 0 {
            self.unknown.push(address);
        }
    }
}

fn filled_by(node: CUgraphNode) -> Result<u64> {
    // SAFETY: the node is a memset.
    Ok(unsafe { ask(|it| sys::cuGraphMemsetNodeGetParams(node, it)) }?.dst)
}

fn allocated_by(node: CUgraphNode) -> Result<Range<u64>> {
    // The answer holds enums that the driver may leave zero, so it is never made a value.
    let mut answer = std::mem::MaybeUninit::zeroed();
    // SAFETY: the node is an allocation, and the call sets these two fields.
    unsafe {
        sys::cuGraphMemAllocNodeGetParams(node, answer.as_mut_ptr()).result()?;
        let (start, len) = ((*answer.as_ptr()).dptr, (*answer.as_ptr()).bytesize);
        Ok(start..start + len as u64)
    }
}

fn freed_by(node: CUgraphNode) -> Result<u64> {
    // SAFETY: the node is a free.
    unsafe { ask(|it| sys::cuGraphMemFreeNodeGetParams(node, it)) }
}
