//! The nodes of a graph.

use std::iter::repeat_n;
use std::mem::offset_of;
use std::ptr::null_mut;

use cudarc::driver::sys::CUgraphNodeType::{self, *};
use cudarc::driver::sys::CUmemorytype::{self, *};
use cudarc::driver::sys::{CUDA_MEM_ALLOC_NODE_PARAMS, CUDA_MEMCPY3D, CUDA_MEMSET_NODE_PARAMS};

use super::export::exports;
use super::pointer::Out;
use crate::driver::Driver;
use crate::failure::{Failure, Result, refusal, require};
use crate::handle::{ExecutableId, GraphId};
use crate::work::{End, Work};

exports! {
    cuGraphGetNodes,
    cuGraphNodeGetType,
    cuGraphNodeSetEnabled,
    cuGraphMemcpyNodeGetParams,
    cuGraphMemsetNodeGetParams,
    cuGraphMemAllocNodeGetParams,
    cuGraphMemFreeNodeGetParams,
}

/// A graph's handle above a node's index.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct NodeHandle(u64);

impl NodeHandle {
    const INDEX_BITS: u32 = 24;

    fn new(graph: GraphId, index: usize) -> NodeHandle {
        NodeHandle((graph.0 << NodeHandle::INDEX_BITS) + index as u64)
    }

    fn index(self) -> usize {
        self.0 as usize % (1 << NodeHandle::INDEX_BITS)
    }

    fn work(self, driver: &Driver) -> Result<&Work> {
        let graph = driver
            .graphs
            .get(GraphId(self.0 >> NodeHandle::INDEX_BITS))?;
        let node = graph.nodes.get(self.index());
        let node =
            node.ok_or_else(|| refusal!(CUDA_ERROR_INVALID_VALUE, "{:#x} is no node", self.0));
        Ok(&node?.work)
    }
}

fn cuGraphGetNodes(
    driver: &mut Driver,
    graph: GraphId,
    nodes: Out<NodeHandle>,
    count: Out<usize>,
) -> Result {
    let len = driver.graphs.get(graph)?.nodes.len();
    if nodes.is_null() {
        return count.set(len);
    }
    let room = count.get()?;
    let handles = (0..len).map(|index| NodeHandle::new(graph, index));
    nodes.set_all(room, handles.chain(std::iter::repeat(NodeHandle(0))))?;
    count.set(len.min(room))
}

fn cuGraphNodeGetType(
    driver: &mut Driver,
    node: NodeHandle,
    node_type: Out<CUgraphNodeType>,
) -> Result {
    node_type.set(match node.work(driver)? {
        Work::Launch(_) => CU_GRAPH_NODE_TYPE_KERNEL,
        Work::Copy(_) => CU_GRAPH_NODE_TYPE_MEMCPY,
        Work::Fill(_) => CU_GRAPH_NODE_TYPE_MEMSET,
        Work::Call(_) => CU_GRAPH_NODE_TYPE_HOST,
        Work::Allocate(_) => CU_GRAPH_NODE_TYPE_MEM_ALLOC,
        Work::Free(_) => CU_GRAPH_NODE_TYPE_MEM_FREE,
        Work::Record(_) => CU_GRAPH_NODE_TYPE_EVENT_RECORD,
        Work::Wait(_) => CU_GRAPH_NODE_TYPE_WAIT_EVENT,
    })
}

fn of_another_type() -> Failure {
    refusal!(CUDA_ERROR_INVALID_VALUE, "the node is of another type")
}

fn cuGraphNodeSetEnabled(
    driver: &mut Driver,
    executable: ExecutableId,
    node: NodeHandle,
    is_on: u32,
) -> Result {
    require!(
        matches!(
            node.work(driver)?,
            Work::Launch(_) | Work::Copy(_) | Work::Fill(_)
        ),
        CUDA_ERROR_INVALID_VALUE,
        "only a launch, a copy or a memset can be switched off"
    );
    let switched_off = &mut driver.executables.get_mut(executable)?.switched_off;
    match is_on {
        0 => switched_off.insert(node.index()),
        _ => switched_off.remove(&node.index()),
    };
    Ok(())
}

fn cuGraphMemcpyNodeGetParams(
    driver: &mut Driver,
    node: NodeHandle,
    answer: Out<CUDA_MEMCPY3D>,
) -> Result {
    let Work::Copy(transfer) = node.work(driver)? else {
        return Err(of_another_type());
    };
    let (srcMemoryType, from_host, srcDevice) = describe(driver, transfer.from);
    let (dstMemoryType, to_host, dstDevice) = describe(driver, transfer.to);
    answer.set(CUDA_MEMCPY3D {
        srcXInBytes: 0,
        srcY: 0,
        srcZ: 0,
        srcLOD: 0,
        srcMemoryType,
        srcHost: from_host as _,
        srcDevice,
        srcArray: null_mut(),
        reserved0: null_mut(),
        srcPitch: 0,
        srcHeight: 0,
        dstXInBytes: 0,
        dstY: 0,
        dstZ: 0,
        dstLOD: 0,
        dstMemoryType,
        dstHost: to_host as _,
        dstDevice,
        dstArray: null_mut(),
        reserved1: null_mut(),
        dstPitch: 0,
        dstHeight: 0,
        WidthInBytes: transfer.len,
        Height: 1,
        Depth: 1,
    })
}

/// Where one end of a copy is, and its address on the host or else on the GPU.
fn describe(driver: &Driver, end: End) -> (CUmemorytype, u64, u64) {
    match end {
        End::Pageable(bytes) => (CU_MEMORYTYPE_HOST, bytes.address(), 0),
        End::Allocated(address) if driver.is_on_host(end) => (CU_MEMORYTYPE_HOST, address, 0),
        End::Allocated(address) => (CU_MEMORYTYPE_DEVICE, 0, address),
    }
}

fn cuGraphMemsetNodeGetParams(
    driver: &mut Driver,
    node: NodeHandle,
    answer: Out<CUDA_MEMSET_NODE_PARAMS>,
) -> Result {
    let Work::Fill(fill) = node.work(driver)? else {
        return Err(of_another_type());
    };
    let mut value = [0; 4];
    value[..fill.pattern.len()].copy_from_slice(&fill.pattern);
    answer.set(CUDA_MEMSET_NODE_PARAMS {
        dst: fill.address,
        pitch: 0,
        value: u32::from_le_bytes(value),
        elementSize: fill.pattern.len() as u32,
        width: fill.len / fill.pattern.len(),
        height: 1,
    })
}

/// Gives only the address, since the virtual GPU has no pools to describe.
fn cuGraphMemAllocNodeGetParams(driver: &mut Driver, node: NodeHandle, answer: Out<u64>) -> Result {
    let Work::Allocate(base) = node.work(driver)? else {
        return Err(of_another_type());
    };
    let base = **base;
    // `dptr` follows it.
    let words = offset_of!(CUDA_MEM_ALLOC_NODE_PARAMS, bytesize) / size_of::<u64>();
    let len = driver.machine.heap.leased_len(base) as u64;
    answer.set_all(words + 2, repeat_n(0, words).chain([len, base]))
}

fn cuGraphMemFreeNodeGetParams(driver: &mut Driver, node: NodeHandle, address: Out<u64>) -> Result {
    match node.work(driver)? {
        Work::Free(base) => address.set(*base),
        _ => Err(of_another_type()),
    }
}
