use cuda_inline::cudarc::driver::CudaContext;
use cuda_inline::cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cuda_inline::{Graph, Grid, Result, cuda, preload_all};

use crate::{add, assert_fails, copy, new_stream, slow_copy, stream, turn};

cuda! {
    #![instance()]
    __constant__ int amount;
    template <int Test> __global__ void fresh(int* x) { *x += amount; }
}

#[test]
fn a_capture_compiles_and_runs_nothing() -> Result<()> {
    let _turn = turn();
    for (make_stream, kernel) in [
        (new_stream as fn() -> _, fresh::<0>()),
        (stream, fresh::<1>()),
    ] {
        let stream = make_stream();
        let mut x = stream.alloc_zeros::<i32>(1)?;
        amount().write(&stream, &2)?;
        let graph = Graph::capture(&stream, || {
            (0..10).try_for_each(|_| unsafe { kernel.launch(Grid::new(1, 1), (&mut x,)) })
        })?;
        assert_eq!(stream.clone_dtoh(&x)?, [0]);
        unsafe { graph.launch() }?;
        amount().write(&stream, &3)?;
        unsafe { graph.launch() }?;
        assert_eq!(stream.clone_dtoh(&x)?, [50]);
    }
    Ok(())
}

#[test]
fn a_replay_is_ordered_with_other_streams() -> Result<()> {
    let _turn = turn();
    let (a, b, one) = (new_stream(), new_stream(), Grid::new(1, 1));
    preload_all(a.context(), &[&add(), &copy(), &slow_copy()])?;
    let (seven, mut x, mut y) = (
        b.clone_htod(&[7])?,
        b.alloc_zeros::<i32>(1)?,
        b.alloc_zeros::<i32>(1)?,
    );
    let by_view = Graph::capture(&a, || unsafe { copy().launch(one, (&x.as_view(), &mut y)) })?;
    let by_slice = Graph::capture(&a, || unsafe { copy().launch(one, (&x, &mut y)) })?;
    let slow = Graph::capture(&a, || unsafe { slow_copy().launch(one, (&x, &mut y)) })?;
    for graph in [by_view, by_slice] {
        b.memset_zeros(&mut x)?;
        b.synchronize()?;
        unsafe {
            slow_copy()
                .launch(one, (&seven, &mut x))
                .and_then(|()| graph.launch())
        }?;
        assert_eq!(
            b.clone_dtoh(&y)?,
            [7],
            "the replay overtook a write to its input"
        );
    }
    unsafe {
        add()
            .launch(one, (&mut x, 1))
            .and_then(|()| slow.launch())
            .and_then(|()| add().launch(one, (&mut x, 1)))
    }?;
    assert_eq!(b.clone_dtoh(&y)?, [8], "later work overtook the replay");
    Ok(())
}

#[test]
fn a_failed_capture_leaves_the_stream_usable() -> Result<()> {
    let _turn = turn();
    let (stream, other, one) = (new_stream(), new_stream(), Grid::new(1, 1));
    let mut x = stream.alloc_zeros::<i32>(1)?;
    assert_fails(
        Graph::capture(&stream, || unsafe {
            add().launch(Grid::new(1, 5000), (&mut x, 1))
        }),
        &["5000"],
    );
    assert_fails(
        Graph::capture(&stream, || unsafe {
            add().launch(one.on(&other), (&mut x, 1))
        }),
        &["names another"],
    );
    assert_fails(
        Graph::capture(&stream, || Graph::capture(&other, || Ok(())).map(drop)),
        &["inside another"],
    );
    assert_fails(
        Graph::capture(&stream, || amount().write(&stream, &1)),
        &["between replays"],
    );
    let panics = || Graph::capture(&stream, || panic!("on purpose"));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(panics)).is_err());
    unsafe { add().launch(one, (&mut x, 4)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [4]);
    Ok(())
}

#[test]
fn a_call_refused_by_the_driver_spoils_only_the_capture() -> Result<()> {
    let _turn = turn();
    for make_stream in [new_stream, stream] {
        let stream = make_stream();
        let mut x = stream.alloc_zeros::<i32>(1)?;
        let capture = Graph::capture(&stream, || {
            unsafe { add().launch(Grid::new(1, 1), (&mut x, 1)) }?;
            stream.memset_zeros(&mut x)?;
            Ok(stream.synchronize()?)
        });
        assert_fails(capture, &["cannot be recorded"]);
        unsafe { add().launch(Grid::new(1, 1), (&mut x, 4)) }?;
        assert_eq!(stream.clone_dtoh(&x)?, [4]);
    }
    Ok(())
}

#[test]
fn cudarcs_own_capture_records_a_first_launch() -> Result<()> {
    let _turn = turn();
    let context = CudaContext::new(0)?;
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream()?;
    let mut x = stream.alloc_zeros::<i32>(1)?;
    amount().write(&stream, &6)?;
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
    let launched = unsafe { fresh::<2>().launch(Grid::new(1, 1), (&mut x,)) };
    let graph = stream
        .end_capture(CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH);
    launched?;
    let graph = graph?.unwrap();
    graph.launch()?;
    graph.launch()?;
    assert_eq!(stream.clone_dtoh(&x)?, [12]);
    Ok(())
}
