//! Allocating and freeing with no stream, and asking about an address.

use cudarc::driver::sys::CUmemAttach_flags::*;
use cudarc::driver::sys::CUmemorytype::{CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST};
use cudarc::driver::sys::CUpointer_attribute::{self, *};

use super::export::exports;
use super::pointer::{AnyAddress, In, Out};
use crate::driver::Driver;
use crate::failure::{Failure, Result, refusal, require};
use crate::gpu::MEMORY_BYTES;
use crate::heap::{Allocation, MemoryKind};
use crate::stream::StreamHandle;

const ALL_PINNING_FLAGS: u32 = 7;

exports! {
    cuMemGetInfo_v2,
    cuMemAlloc_v2,
    cuMemFree_v2,
    cuMemHostAlloc,
    cuMemAllocHost_v2,
    cuMemFreeHost,
    cuMemHostRegister_v2,
    cuMemHostUnregister,
    cuMemHostGetDevicePointer_v2,
    cuMemAllocManaged,
    cuStreamAttachMemAsync,
    cuMemAdvise = hint_about_unified,
    cuMemAdvise_v2 = hint_about_unified,
    cuMemPrefetchAsync = hint_about_unified,
    cuMemPrefetchAsync_v2 = hint_about_unified,
    cuMemGetAddressRange_v2,
    cuPointerGetAttribute,
    cuPointerGetAttributes,
}

fn cuMemGetInfo_v2(driver: &mut Driver, free: Out<u64>, total: Out<u64>) -> Result {
    let gpu = driver.current()?.gpu;
    free.offer(driver.machine.heap.free_bytes(gpu));
    total.offer(MEMORY_BYTES);
    Ok(())
}

fn cuMemAlloc_v2(driver: &mut Driver, address: Out<u64>, len: usize) -> Result {
    address.set(driver.allocate(len, MemoryKind::Plain)?)
}

fn cuMemFree_v2(driver: &mut Driver, address: u64) -> Result {
    driver.free(
        address,
        &[MemoryKind::Plain, MemoryKind::Pool, MemoryKind::Unified],
    )
}

fn cuMemHostAlloc(driver: &mut Driver, address: Out<u64>, len: usize, flags: u32) -> Result {
    require!(
        flags <= ALL_PINNING_FLAGS,
        CUDA_ERROR_INVALID_VALUE,
        "{flags:#x} has an unknown flag"
    );
    cuMemAllocHost_v2(driver, address, len)
}

fn cuMemAllocHost_v2(driver: &mut Driver, address: Out<u64>, len: usize) -> Result {
    match len {
        0 => address.set(0),
        _ => address.set(driver.allocate(len, MemoryKind::Pinned)?),
    }
}

fn cuMemFreeHost(driver: &mut Driver, address: u64) -> Result {
    driver.free(address, &[MemoryKind::Pinned])
}

fn cuMemHostRegister_v2(
    driver: &mut Driver,
    address: AnyAddress,
    len: usize,
    _flags: u32,
) -> Result {
    require!(
        len > 0,
        CUDA_ERROR_INVALID_VALUE,
        "there is nothing to register"
    );
    let owner = driver.current_owner()?;
    driver.machine.heap.register(address.on_host(len)?, owner)
}

fn cuMemHostUnregister(driver: &mut Driver, address: u64) -> Result {
    require!(
        driver.machine.heap.holding(address).is_some(),
        CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED,
        "{address:#x} is not registered"
    );
    driver.free(address, &[MemoryKind::Registered])
}

fn cuMemHostGetDevicePointer_v2(
    driver: &mut Driver,
    on_device: Out<u64>,
    address: u64,
    flags: u32,
) -> Result {
    require!(
        flags == 0 && holding(driver, address)?.is_on_host(),
        CUDA_ERROR_INVALID_VALUE,
        "this takes pinned or registered memory, and no flags"
    );
    on_device.set(address)
}

fn cuMemAllocManaged(
    driver: &mut Driver,
    address: Out<u64>,
    len: usize,
    attachment: u32,
) -> Result {
    require!(
        attachment == CU_MEM_ATTACH_GLOBAL as u32 || attachment == CU_MEM_ATTACH_HOST as u32,
        CUDA_ERROR_INVALID_VALUE,
        "new unified memory is attached globally or to the host"
    );
    address.set(driver.allocate(len, MemoryKind::Unified)?)
}

/// With concurrent access, which the virtual GPU has, an attachment restricts nothing.
fn cuStreamAttachMemAsync(
    driver: &mut Driver,
    stream: StreamHandle,
    address: u64,
    len: usize,
    attachment: u32,
) -> Result {
    driver.stream_to_use(stream)?;
    require!(
        attachment != CU_MEM_ATTACH_SINGLE as u32
            || ![StreamHandle::NULL, StreamHandle::LEGACY].contains(&stream),
        CUDA_ERROR_INVALID_VALUE,
        "memory cannot be attached to the default stream alone"
    );
    hint_about_unified(driver, address, len)
}

/// Unified memory is in one place here, so the rest of a hint's parameters change nothing.
fn hint_about_unified(driver: &mut Driver, address: u64, len: usize) -> Result {
    driver.machine.heap.check_span("a hint", address, len)?;
    require!(
        holding(driver, address)?.kind == MemoryKind::Unified,
        CUDA_ERROR_INVALID_VALUE,
        "{address:#x} is not in unified memory"
    );
    Ok(())
}

fn holding(driver: &Driver, address: u64) -> Result<&Allocation> {
    let found = driver.machine.heap.holding(address);
    found.ok_or_else(|| refusal!(CUDA_ERROR_INVALID_VALUE, "no allocation holds {address:#x}"))
}

fn cuMemGetAddressRange_v2(
    driver: &mut Driver,
    base: Out<u64>,
    len: Out<usize>,
    address: u64,
) -> Result {
    if base.is_null() && len.is_null() {
        return Ok(());
    }
    let not_found = cudarc::driver::sys::CUresult::CUDA_ERROR_NOT_FOUND;
    let allocation = holding(driver, address).map_err(|it| it.with_code(not_found))?;
    base.offer(allocation.base);
    len.offer(allocation.len);
    Ok(())
}

fn cuPointerGetAttribute(
    driver: &mut Driver,
    value: Out<u32>,
    attribute: CUpointer_attribute,
    address: u64,
) -> Result {
    let allocation = holding(driver, address)?;
    let is_unified = allocation.kind == MemoryKind::Unified;
    match attribute {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE if allocation.is_on_host() && !is_unified => {
            value.set(CU_MEMORYTYPE_HOST as u32)
        }
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE => value.set(CU_MEMORYTYPE_DEVICE as u32),
        CU_POINTER_ATTRIBUTE_IS_MANAGED => value.set(is_unified.into()),
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => value.set(allocation.owner.gpu as u32),
        CU_POINTER_ATTRIBUTE_DEVICE_POINTER => value.cast().set(address),
        CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => value.cast().set(allocation.base),
        CU_POINTER_ATTRIBUTE_BUFFER_ID => value.cast().set(allocation.number),
        CU_POINTER_ATTRIBUTE_RANGE_SIZE => value.cast().set(allocation.len),
        _ => Err(Failure::lacking(format_args!("`{attribute:?}`"))),
    }
}

/// Unlike the call for one, this gives zeros for an address that it does not know.
fn cuPointerGetAttributes(
    driver: &mut Driver,
    count: u32,
    attributes: In<CUpointer_attribute>,
    values: In<Out<u32>>,
    address: u64,
) -> Result {
    let is_known = holding(driver, address).is_ok();
    let values = values.first(count as usize)?.iter().map(Out::reborrow);
    for (value, &attribute) in values.zip(attributes.first(count as usize)?) {
        match attribute {
            _ if is_known => cuPointerGetAttribute(driver, value, attribute, address),
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE | CU_POINTER_ATTRIBUTE_IS_MANAGED => value.set(0),
            CU_POINTER_ATTRIBUTE_BUFFER_ID => value.cast().set(0u64),
            _ => Err(Failure::lacking(format_args!(
                "`{attribute:?}` of an unknown address"
            ))),
        }?;
    }
    Ok(())
}
