use cuda_inline::FaultKind::*;
use cuda_inline::cudarc::driver::{DevicePtr, result, sys};
use cuda_inline::{Arg, Error, Grid, Null, Program, Ptr, Result, cuda, float4, kernel};

use crate::{COPY_LINE, STORE_LINE, assert_reports, copy, one, store, stream_of, turn};

cuda! {
    struct Span { int* data; int len; };
    struct Padded { char tag; double value; int count; };

    __global__ void clear(Span span) { for (int i = 0; i < span.len; i++) span.data[i] = 0; }
    __global__ void gather(int* const* table, int index, int* out) { *out = table[1][index]; }
    __global__ void wide_load(const float* x, float4* y) { *y = *(const float4*)x; }
    __global__ void iota(int* x) { x[threadIdx.x] = threadIdx.x; }
    __global__ void pad(Padded* x) { x[threadIdx.x] = {'a', 1.5, 3}; }
    __global__ void spin(int turns) { while (turns--) __nanosleep(0); }
    __global__ void last_wins(int* x) {
        __shared__ int winner;
        winner = threadIdx.x;
        __syncthreads();
        if (threadIdx.x == 0) *x = winner;
    }
}

#[test]
fn an_overrun_names_the_kernel_the_line_and_the_buffer() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let mut x = stream.alloc_zeros::<i32>(4)?;
    for (index, offset) in [(4, "offset 16 of `x`"), (-1, "offset -4 of `x`")] {
        let overrun = unsafe { store().launch(one(), (&mut x, index, 7)) };
        assert_eq!(format!("{overrun:?}").matches("kernel `store`").count(), 1);
        assert_reports(overrun, OutOfBounds, &[STORE_LINE, offset]);
    }
    unsafe { store().launch(one(), (&mut x, 3, 7)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [0, 0, 0, 7]);
    Ok(())
}

#[test]
fn an_overrun_is_found_through_a_struct_and_a_table() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let (x, mut out) = (stream.clone_htod(&[1, 2, 3])?, stream.alloc_zeros(1)?);
    let table = stream.clone_htod(&[Ptr::null(), Ptr::of(&x)])?;
    let mut gather = |index| unsafe { gather().launch(one(), (&table, index, &mut out)) };
    assert_reports(
        gather(3),
        OutOfBounds,
        &["kernel `gather`", "memory.rs:12", "12 bytes"],
    );
    gather(2)?;
    assert_eq!(stream.clone_dtoh(&out)?, [3]);

    let data = Ptr::of(&x);
    let clear = |len| unsafe { clear().launch(one().on(&stream), (Span { data, len },)) };
    assert_reports(clear(4), OutOfBounds, &["kernel `clear`", "memory.rs:11"]);
    clear(3)
}

#[test]
fn an_overrun_of_pinned_or_unified_memory_is_found() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let pinned = unsafe { stream.context().alloc_pinned::<i32>(4) }?;
    let unified = unsafe { stream.context().alloc_unified::<i32>(4, true) }?;
    for address in [pinned.as_ptr()? as u64, unified.device_ptr(&stream).0] {
        let x = Ptr::from_address(address);
        let store = |index| unsafe { store().launch(one().on(&stream), (x, index, 7)) };
        for index in [4, 100, 200_000, -1, -200_000] {
            assert_reports(store(index), OutOfBounds, &[STORE_LINE]);
        }
        store(3)?;
    }
    stream.synchronize()?;
    assert_eq!([pinned.as_slice()?[3], unified.as_slice()?[3]], [7, 7]);
    Ok(())
}

/// Under Wine the heap is so low that its addresses pass for offsets from null.
fn fault_at_host(address: u64) -> cuda_inline::FaultKind {
    match cfg!(windows) && address < 1 << 32 {
        true => InvalidAddress,
        false => HostPointer,
    }
}

#[test]
fn the_address_of_freed_pinned_memory_does_not_come_back() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let pin = || unsafe { stream.context().alloc_pinned::<i32>(4096) };
    let store = |x| unsafe { store().launch(one().on(&stream), (Ptr::from_address(x), 100, 7)) };
    let x = stream.alloc_zeros::<i32>(1)?;
    for _ in 0..5 {
        let stale = pin()?.as_ptr()? as u64;
        let (next, plain) = (pin()?, vec![0; 4096]);
        assert_reports(store(stale), UseAfterFree, &[STORE_LINE]);
        let copied = unsafe { sys::cuMemcpy(stale, Ptr::of(&x).address(), 4) };
        assert_reports(copied.result(), UseAfterFree, &["a copy"]);
        let plain = plain.as_ptr() as u64;
        assert_reports(store(plain), fault_at_host(plain), &[STORE_LINE]);
        store(next.as_ptr()? as u64)?;
    }
    Ok(())
}

#[test]
fn a_pointer_does_not_outlive_its_buffer() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let (x, mut out) = (stream.clone_htod(&[7])?, stream.alloc_zeros(1)?);
    let pointer = Ptr::of(&x);
    unsafe { copy().launch(one(), (pointer, &mut out)) }?;
    drop(x);
    // On a GPU, this would get the same address.
    let _next = stream.clone_htod(&[8])?;
    let stale = unsafe { copy().launch(one(), (pointer, &mut out)) };
    assert_reports(stale, UseAfterFree, &["kernel `copy`", COPY_LINE]);
    let copied = unsafe { result::memcpy_dtoh_sync(&mut [0], pointer.address()) };
    assert_reports(copied, UseAfterFree, &["a copy"]);
    assert_reports(
        unsafe { result::free_sync(pointer.address()) },
        UseAfterFree,
        &["a free"],
    );
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    Ok(())
}

#[test]
fn a_kernel_cannot_use_what_nothing_wrote() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let (mut x, mut out) = (unsafe { stream.alloc::<i32>(1) }?, stream.alloc_zeros(1)?);
    for input in [&x, &stream.clone_dtod(&x)?] {
        let unwritten = unsafe { copy().launch(one(), (input, &mut out)) };
        assert_reports(unwritten, Unwritten, &["kernel `copy`", COPY_LINE]);
    }
    unsafe { store().launch(one(), (&mut x, 0, 7)) }?;
    unsafe { copy().launch(one(), (&stream.clone_dtod(&x)?, &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    Ok(())
}

#[test]
fn the_host_cannot_either_but_padding_passes() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let mut x = unsafe { stream.alloc::<i32>(8) }?;
    unsafe { iota().launch(Grid::new(1, 4), (&mut x,)) }?;
    assert_reports(stream.clone_dtoh(&x), Unwritten, &["16 bytes", "offset 16"]);
    let mut pinned = unsafe { stream.context().alloc_pinned::<i32>(8) }?;
    assert_reports(stream.memcpy_dtoh(&x, &mut pinned), Unwritten, &[]);
    assert_eq!(stream.clone_dtoh(&x.slice(..4))?, [0, 1, 2, 3]);

    let mut padded = unsafe { stream.alloc::<Padded>(3) }?;
    unsafe { pad().launch(Grid::new(1, 3), (&mut padded,)) }?;
    assert_eq!(stream.clone_dtoh(&padded)?[2].count, 3);
    Ok(())
}

#[test]
fn one_forgotten_element_is_not_taken_for_padding() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let mut x = unsafe { stream.alloc::<i32>(1000) }?;
    unsafe { iota().launch(Grid::new(1, 999), (&mut x,)) }?;
    assert_reports(
        stream.clone_dtoh(&x),
        Unwritten,
        &["4 bytes", "offset 3996"],
    );
    assert_reports(stream.clone_dtoh(&x.clone()), Unwritten, &["offset 3996"]);
    unsafe { iota().launch(Grid::new(1, 1000), (&mut x,)) }?;
    assert_eq!(stream.clone_dtoh(&x)?[999], 999);
    Ok(())
}

#[test]
fn a_views_offset_can_misalign_a_wide_load() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let x = stream.clone_htod(&[0f32, 1., 2., 3., 4., 5., 6., 7.])?;
    let mut y = stream.alloc_zeros::<float4>(1)?;
    let mut load = |start| unsafe { wide_load().launch(one(), (&x.slice(start..), &mut y)) };
    assert_reports(load(1), Misaligned, &["kernel `wide_load`", "memory.rs:13"]);
    load(4)?;
    assert_eq!(stream.clone_dtoh(&y)?[0].w, 7.0);
    Ok(())
}

#[test]
fn a_host_pointer_or_a_null_one_leads_nowhere() -> Result<()> {
    let _turn = turn();
    let stream = stream_of(0);
    let (host, mut out) = (Box::new(7), stream.alloc_zeros(1)?);
    let address = &raw const *host as u64;
    let pointer = Ptr::from_address(address);
    let from_host = unsafe { copy().launch(one(), (pointer, &mut out)) };
    assert_reports(
        from_host,
        fault_at_host(address),
        &["kernel `copy`", COPY_LINE],
    );
    assert_reports(
        unsafe { copy().launch(one(), (Null, &mut out)) },
        InvalidAddress,
        &["null"],
    );
    unsafe { copy().launch(one(), (&stream.clone_htod(&[*host])?, &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    Ok(())
}

#[test]
fn a_programs_kernel_is_checked_too() -> Result<()> {
    let _turn = turn();
    let mut x = stream_of(0).alloc_zeros::<i32>(2)?;
    let fill =
        Program::new("\n__global__ void fill(int* x) { x[threadIdx.x] = 1; }").kernel("fill")?;
    let mut launch = |threads| unsafe { fill.launch(Grid::new(1, threads), [Arg::write(&mut x)]) };
    assert_reports(launch(3), OutOfBounds, &["kernel `fill`", "program.cu:2"]);
    launch(2)
}

#[test]
fn a_grid_can_allow_races_and_limit_steps_on_either_path() -> Result<()> {
    let _turn = turn();
    let (stream, grid) = (stream_of(0), Grid::new(1, 64));
    let mut x = stream.alloc_zeros(1)?;
    assert_reports(
        unsafe { last_wins().launch(grid, (&mut x,)) },
        Race,
        &["`winner`"],
    );
    assert_reports(last_wins().emulate(grid, (&mut [0],)), Race, &["`winner`"]);
    unsafe { last_wins().launch(grid.allow_races(), (&mut x,)) }?;
    last_wins().emulate(grid.allow_races(), (&mut [0],))?;

    let limited = one().step_limit(1000).on(&stream);
    assert_reports(
        unsafe { spin().launch(&limited, (10_000,)) },
        StepLimit,
        &[],
    );
    unsafe { spin().launch(one().on(&stream), (10_000,)) }
}

#[kernel(check_bounds(true))]
fn bad_twice(index: i32, x: &mut [i32]) {
    cuda! {
        x[index] = 1;
        __threadfence();
        x.data()[index] = 2;
    }
}

#[test]
fn a_bad_index_comes_before_the_fault_that_follows_it_and_is_cleared() -> Result<()> {
    let _turn = turn();
    let mut x = stream_of(0).alloc_zeros(2)?;
    let bad = unsafe { bad_twice().launch(one(), (2, &mut x)) };
    assert!(
        matches!(bad, Err(Error::OutOfBounds { index: 2, .. })),
        "{bad:?}"
    );
    unsafe { bad_twice().launch(one(), (1, &mut x)) }
}
