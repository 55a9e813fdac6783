use std::sync::Arc;

use cuda_inline::FaultKind::*;
use cuda_inline::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cuda_inline::cudarc::driver::{CudaContext, CudaGraph, CudaSlice, CudaStream};
use cuda_inline::{Graph, Ptr, Result};

use crate::{COPY_LINE, STORE_LINE, assert_reports, copy, new_stream, one, store, turn};

/// Two streams that cudarc does not order, so that its own calls can be captured.
fn untracked() -> Result<[Arc<CudaStream>; 2]> {
    let context = CudaContext::new(0)?;
    unsafe { context.disable_event_tracking() };
    Ok([context.new_stream()?, context.new_stream()?])
}

fn capture(stream: &Arc<CudaStream>, work: impl FnOnce() -> Result<()>) -> Result<CudaGraph> {
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED)?;
    work()?;
    let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    Ok(stream.end_capture(flags)?.unwrap())
}

#[test]
fn a_replay_reports_a_buffer_that_is_gone() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let (x, mut out) = (stream.clone_htod(&[7])?, stream.alloc_zeros(1)?);
    let graph = Graph::capture(&stream, || unsafe {
        copy().launch(one(), (Ptr::of(&x), &mut out))
    })?;
    unsafe { graph.launch() }?;
    drop(x);
    assert_reports(
        unsafe { graph.launch() },
        UseAfterFree,
        &["kernel `copy`, in a graph", COPY_LINE],
    );
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    Ok(())
}

#[test]
fn a_replay_reports_a_dropped_argument() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut x = stream.alloc_zeros::<i32>(1)?;
    let graph = Graph::capture(&stream, || unsafe { store().launch(one(), (&mut x, 0, 7)) })?;
    unsafe { graph.launch() }?;
    drop(x);
    assert_reports(unsafe { graph.launch() }, UseAfterFree, &["dropped"]);
    Ok(())
}

#[test]
fn a_capture_refuses_work_that_ran_on_another_stream() -> Result<()> {
    let _turn = turn();
    let (captured, other) = (new_stream(), new_stream());
    let (mut x, mut out) = (other.clone_htod(&[7, 8])?, other.clone_htod(&[9])?);
    let mut unrelated = other.clone_htod(&[1, 2])?;
    let mut capture = |first: &mut dyn FnMut(&mut CudaSlice<i32>) -> Result<()>| {
        Graph::capture_with(&captured, || {
            first(&mut x)?;
            unsafe { copy().launch(one(), (&x.slice(1..), &mut out)) }
        })
    };
    for refused in [
        capture(&mut |x| Ok(other.memset_zeros(x)?)),
        capture(&mut |x| Ok(other.memcpy_dtod(&unrelated, x)?)),
        capture(&mut |x| Ok(other.memcpy_htod(&[3, 4], x)?)),
        capture(&mut |x| Ok(other.clone_dtoh(x).map(drop)?)),
    ] {
        let message = refused.unwrap_err().to_string();
        assert!(message.contains("no replay would repeat it"), "{message}");
    }
    capture(&mut |_| Ok(other.memset_zeros(&mut unrelated)?))?;
    let (graph, ()) = capture(&mut |x| Ok(captured.memset_zeros(x)?))?;
    unsafe { graph.launch() }?;
    assert_eq!(other.clone_dtoh(&out)?, [0]);
    Ok(())
}

#[test]
fn a_replay_is_judged_against_other_streams() -> Result<()> {
    let _turn = turn();
    let (a, b) = (new_stream(), new_stream());
    let buffer = a.alloc_zeros::<i32>(1)?;
    let x = Ptr::of(&buffer);
    a.synchronize()?;
    let graph = Graph::capture(&a, || unsafe { store().launch(one(), (x, 0, 7)) })?;
    let on_b = || unsafe { store().launch(one().on(&b), (x, 0, 8)) };
    unsafe { graph.launch() }?;
    assert_reports(on_b(), StreamOrder, &[STORE_LINE, "in a graph on stream"]);
    unsafe { graph.launch() }?;
    b.join(&a)?;
    on_b()?;
    assert_reports(
        unsafe { graph.launch() },
        StreamOrder,
        &["kernel `store`, in a graph"],
    );
    Ok(())
}

#[test]
fn the_branches_of_a_graph_are_judged_against_each_other() -> Result<()> {
    let _turn = turn();
    let [a, b] = untracked()?;
    let mut x = a.alloc_zeros::<i32>(2)?;
    let mut branches = |second| {
        capture(&a, || unsafe {
            store().launch(one().on(&a), (&mut x, 1, 1))?;
            b.join(&a)?;
            store().launch(one().on(&a), (&mut x, 0, 2))?;
            store().launch(one().on(&b), (&mut x, second, 3))?;
            Ok(a.join(&b)?)
        })
    };
    assert_reports(branches(0)?.launch(), StreamOrder, &["offset 0"]);
    let apart = branches(1)?;
    apart.launch()?;
    apart.launch()?;
    assert_eq!(a.clone_dtoh(&x)?, [2, 3]);
    Ok(())
}

#[test]
fn a_graphs_scratch_memory_starts_unwritten_and_ends_with_the_replay() -> Result<()> {
    let _turn = turn();
    let [stream, _] = untracked()?;
    let mut out = stream.alloc_zeros(1)?;
    let mut stale = Ptr::null();
    let mut through_scratch = |index| {
        capture(&stream, || unsafe {
            let mut scratch = stream.alloc::<i32>(2)?;
            stale = Ptr::of(&scratch);
            store().launch(one(), (&mut scratch, index, 7))?;
            copy().launch(one(), (&scratch, &mut out))
        })
    };
    let (wrong, right) = (through_scratch(1)?, through_scratch(0)?);
    for _ in 0..2 {
        assert_reports(wrong.launch(), Unwritten, &[COPY_LINE]);
        right.launch()?;
    }
    assert_reports(
        unsafe { copy().launch(one(), (stale, &mut out)) },
        UseAfterFree,
        &[],
    );
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    Ok(())
}

#[test]
fn a_replay_frees_the_last_ones_output_only_after_its_readers() -> Result<()> {
    let _turn = turn();
    let [a, b] = untracked()?;
    let (mut kept, mut out) = (None, b.alloc_zeros(1)?);
    let graph = capture(&a, || {
        kept = Some(a.clone_dtod(&a.alloc_zeros::<i32>(1)?)?);
        Ok(())
    })?;
    let kept = kept.unwrap();
    let mut read = || {
        b.join(&a)?;
        unsafe { copy().launch(one(), (&kept, &mut out)) }
    };
    graph.launch()?;
    read()?;
    assert_reports(graph.launch(), UseAfterFree, &[COPY_LINE]);
    read()?;
    a.join(&b)?;
    Ok(graph.launch()?)
}
