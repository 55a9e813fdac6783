//! Mistakes and unusual orders in a decode loop that captures its step.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use cuda_inline::cudarc::driver::{CudaContext, CudaSlice, CudaStream};
use cuda_inline::{Graph, Holding, Ptr, Result, preload_all};

use crate::{add, assert_fails, copy, new_stream, one, slow_copy, turn};

/// One with no stream but the default, so that cudarc records no events.
fn fresh_context() -> Result<Arc<CudaContext>> {
    let context = CudaContext::new(0)?;
    preload_all(&context, &[&add(), &copy(), &slow_copy()])?;
    Ok(context)
}

/// Runs `work` on another thread while this one captures `stream`.
fn beside<T: Send>(stream: &Arc<CudaStream>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let join = || std::thread::scope(|scope| scope.spawn(work).join().unwrap());
    Ok(Graph::capture_with(stream, join)?.1)
}

/// A copy of `x`, in a new buffer of `on`.
fn step(on: &Arc<CudaStream>, x: &CudaSlice<i32>) -> Result<CudaSlice<i32>> {
    let mut out = on.alloc_zeros(1)?;
    unsafe { copy().launch(one(), (x, &mut out)) }?;
    Ok(out)
}

#[test]
fn a_launch_beside_a_capture_of_the_only_stream_waits_for_earlier_work() -> Result<()> {
    let _turn = turn();
    let stream = fresh_context()?.default_stream();
    let seven = stream.clone_htod(&[7])?;
    let (mut x, mut y) = (stream.alloc_zeros::<i32>(1)?, stream.alloc_zeros::<i32>(1)?);
    unsafe { slow_copy().launch(one(), (&seven, &mut x)) }?;
    beside(&stream, || unsafe { copy().launch(one(), (&x, &mut y)) })?;
    assert_eq!(stream.clone_dtoh(&y)?, [7]);
    Ok(())
}

#[test]
fn a_second_capture_does_not_hide_its_streams_earlier_work() -> Result<()> {
    let _turn = turn();
    let (first, second, third) = (new_stream(), new_stream(), new_stream());
    let out = beside(&first, || {
        let x = second.clone_htod(&[7])?;
        beside(&second, || step(&third, &x)).map(|out| (x, out))
    })?;
    assert_eq!(third.clone_dtoh(&out.1)?, [7]);
    Ok(())
}

#[test]
fn a_replay_beside_a_capture_waits_for_its_buffers_own_streams() -> Result<()> {
    let _turn = turn();
    let (own, loader) = (new_stream(), new_stream());
    let (mut x, mut y) = (loader.alloc_zeros::<i32>(1)?, own.alloc_zeros::<i32>(1)?);
    let graph = Graph::capture(&own, || unsafe { copy().launch(one(), (&x, &mut y)) })?;
    let x = &mut x;
    beside(&new_stream(), move || {
        loader.memcpy_htod(&[7], x)?;
        unsafe { graph.launch() }
    })?;
    assert_eq!(own.clone_dtoh(&y)?, [7]);
    Ok(())
}

#[test]
fn a_capture_beside_another_refuses_a_copy_of_ordinary_memory() -> Result<()> {
    let _turn = turn();
    let own = new_stream();
    let x = own.clone_htod(&[7])?;
    let capture = || Graph::capture(&own, || Ok(own.clone_dtoh(&x).map(drop)?));
    assert_fails(beside(&new_stream(), capture), &["between replays"]);
    Ok(())
}

#[test]
fn a_buffer_that_the_graph_cannot_own_must_outlive_the_capture() -> Result<()> {
    let _turn = turn();
    let (own, other) = (new_stream(), new_stream());
    let (x, mut y) = (other.clone_htod(&[7])?, own.alloc_zeros::<i32>(1)?);
    let through_scratch = Graph::capture(&own, || {
        let scratch = step(&other, &x)?;
        unsafe { copy().launch(one(), (&scratch, &mut y)) }
    });
    assert_fails(through_scratch, &["keep that buffer", "captured stream"]);

    let pinned = unsafe { own.context().alloc_pinned::<i32>(1) }?;
    let of_pinned = Graph::capture(&own, || unsafe {
        copy().launch(one(), (&{ pinned }, &mut y))
    });
    assert_fails(of_pinned, &["keep that buffer"]);

    let of_older = Graph::capture_with(&own, || step(&own, &{ x }));
    assert_fails(of_older, &["keep that buffer"]);
    assert_eq!(own.clone_dtoh(&y)?, [0]);
    Ok(())
}

#[test]
fn a_steps_free_that_is_refused_by_the_driver_names_the_remedy() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut cache = stream.clone_htod(&[7])?;
    let replaces = Graph::capture_with(&stream, || {
        cache = step(&stream, &cache)?;
        step(&stream, &cache)
    });
    assert_fails(replaces, &["keep that buffer"]);
    drop(cache);
    Ok(stream.synchronize()?)
}

#[test]
fn a_buffer_kept_from_a_capture_that_panics_has_memory() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let (x, mut kept) = (stream.clone_htod(&[7])?, None);
    let work = || {
        kept = Some(step(&stream, &x)?);
        panic!("on purpose")
    };
    assert!(catch_unwind(AssertUnwindSafe(|| Graph::capture(&stream, work))).is_err());
    let mut kept = kept.unwrap();
    unsafe { copy().launch(one(), (&x, &mut kept)) }?;
    assert_eq!(stream.clone_dtoh(&kept)?, [7]);
    drop(kept);
    Ok(stream.synchronize()?)
}

#[test]
fn a_stream_made_after_a_fork_waits_for_earlier_launches() -> Result<()> {
    let _turn = turn();
    let context = fresh_context()?;
    let stream = context.default_stream();
    let (seven, mut x) = (stream.clone_htod(&[7])?, stream.alloc_zeros::<i32>(1)?);
    unsafe { slow_copy().launch(one(), (&seven, &mut x)) }?;
    let (_fork, late) = (stream.fork()?, context.new_stream()?);
    assert_eq!(late.clone_dtoh(&step(&late, &x)?)?, [7]);
    Ok(())
}

#[test]
fn the_host_sees_what_a_replay_copies_to_unified_memory() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let (seven, mut x) = (stream.clone_htod(&[7])?, stream.alloc_zeros::<i32>(1)?);
    let mut unified = unsafe { stream.context().alloc_unified::<i32>(1, true) }?;
    for expected in [7, 0] {
        let graph = Graph::capture(&stream, || {
            unsafe { slow_copy().launch(one(), (&seven, &mut x)) }?;
            match expected {
                7 => Ok(stream.memcpy_dtod(&x, &mut unified)?),
                _ => Ok(stream.memset_zeros(&mut unified)?),
            }
        })?;
        unsafe { graph.launch() }?;
        assert_eq!(unified.as_slice()?, [expected]);
    }
    Ok(())
}

#[test]
fn graphs_feed_each_other_across_streams() -> Result<()> {
    let _turn = turn();
    let (a, b, c) = (new_stream(), new_stream(), new_stream());
    let mut x = c.alloc_zeros::<i32>(1)?;
    let (first, hidden) = Graph::capture_with(&a, || step(&a, &x))?;
    let (second, out) = Graph::capture_with(&b, || step(&b, &hidden))?;
    for token in 1..4 {
        c.memcpy_htod(&[token], &mut x)?;
        unsafe { first.launch().and_then(|()| second.launch()) }?;
        assert_eq!(c.clone_dtoh(&step(&c, &out)?)?, [token]);
    }
    drop((hidden, first, second, out));
    Ok(a.context().synchronize()?)
}

#[test]
fn an_update_can_read_the_last_output() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let next = |cache: &CudaSlice<i32>| {
        let mut out = step(&stream, cache)?;
        unsafe { add().launch(one(), (&mut out, 1)) }.and(Ok(out))
    };
    let start = stream.alloc_zeros(1)?;
    let (graph, mut cache) = Graph::capture_with(&stream, || next(&start))?;
    unsafe { graph.launch() }?;
    for _ in 0..3 {
        let grown = graph.update(|| next(&cache))?;
        unsafe { graph.launch() }?;
        cache = grown;
    }
    assert_eq!(stream.clone_dtoh(&cache)?, [4]);
    Ok(())
}

#[test]
fn a_capture_takes_empty_buffers_and_a_forked_stream() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let x = stream.clone_htod(&[7])?;
    let (graph, (out, empty)) = Graph::capture_with(&stream, || -> Result<_> {
        drop(stream.alloc_zeros::<i32>(0)?);
        let fork = stream.fork()?;
        let scratch = fork.clone_dtod(&x)?;
        stream.join(&fork)?;
        let out = step(&stream, &scratch)?;
        fork.join(&stream)?;
        drop(scratch);
        stream.join(&fork)?;
        Ok((out, stream.alloc_zeros::<i32>(0)?))
    })?;
    unsafe { graph.launch().and_then(|()| graph.launch()) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    drop(empty);
    let empty = Graph::capture(&stream, || Ok(()))?;
    unsafe { empty.launch() }?;
    empty.update(|| Ok::<_, cuda_inline::Error>(()))?;
    Ok(stream.synchronize()?)
}

#[test]
fn an_output_that_is_held_outlasts_its_graph() -> Result<()> {
    let _turn = turn();
    for stream in [fresh_context()?.per_thread_stream(), new_stream()] {
        let x = stream.clone_htod(&[7])?;
        let (graph, out) = Graph::capture_with(&stream, || step(&stream, &x))?;
        unsafe { graph.launch() }?;
        let mut pinned = unsafe { stream.context().alloc_pinned::<i32>(1) }?;
        let to = Ptr::of(&pinned);
        let from = Ptr::of(&out);
        unsafe { slow_copy().launch(one(), (Holding(from, &out), Holding(to, &mut pinned))) }?;
        drop((out, graph));
        assert_eq!(pinned.as_slice()?, [7]);
        stream.synchronize()?;
    }
    Ok(())
}

#[test]
fn a_capture_may_drop_another_graph_and_stream() -> Result<()> {
    let _turn = turn();
    let (own, other) = (new_stream(), new_stream());
    let x = own.clone_htod(&[7])?;
    let (old, out) = Graph::capture_with(&own, || step(&own, &x))?;
    drop(out);
    unsafe { old.launch() }?;
    let (graph, out) = Graph::capture_with(&own, || {
        drop((old, other));
        step(&own, &x)
    })?;
    drop(own);
    std::thread::spawn(move || unsafe { graph.launch() })
        .join()
        .unwrap()?;
    assert_eq!(new_stream().clone_dtoh(&out)?, [7]);
    Ok(())
}

#[test]
fn threads_capture_and_replay_over_shared_weights() -> Result<()> {
    let _turn = turn();
    let weights = new_stream().clone_htod(&[7])?;
    let serve = || -> Result<()> {
        let own = new_stream();
        for _ in 0..30 {
            let x = step(&own, &weights)?;
            let (graph, out) = Graph::capture_with(&own, || step(&own, &x))?;
            unsafe { graph.launch().and_then(|()| graph.launch()) }?;
            assert_eq!(own.clone_dtoh(&out)?, [7]);
        }
        Ok(own.synchronize()?)
    };
    std::thread::scope(|scope| {
        let threads = [(); 3].map(|()| scope.spawn(serve));
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })
}

#[test]
fn a_buffer_allocated_inside_on_another_stream_is_refused() -> Result<()> {
    let _turn = turn();
    let (own, loader) = (new_stream(), new_stream());
    let x = loader.clone_htod(&[7])?;
    let elsewhere = ["allocated inside the capture, but on another stream"];
    assert_fails(Graph::capture_with(&own, || step(&loader, &x)), &elsewhere);
    assert_fails(
        Graph::capture_with(&own, || step(&own, &x.clone())),
        &["dropped before"],
    );

    // Neither has events, but both are older than the capture.
    let bystanders = beside(&own, || Ok(loader.clone_htod(&[8])?))?;
    let (first, output) = Graph::capture_with(&own, || step(&own, &bystanders))?;
    let (second, y) = Graph::capture_with(&own, || step(&own, &output))?;
    unsafe { first.launch().and(second.launch()) }?;
    assert_eq!(own.clone_dtoh(&y)?, [8]);
    Ok(())
}

#[test]
fn an_output_that_a_refused_update_assigned_has_memory() -> Result<()> {
    let _turn = turn();
    let own = new_stream();
    let x = own.clone_htod(&[7])?;
    let (graph, mut y) = Graph::capture_with(&own, || step(&own, &x))?;
    assert_fails(
        graph.update(|| step(&own, &x).map(|it| y = it)),
        &["dropped inside"],
    );
    unsafe { copy().launch(one(), (&x, &mut y)) }?;
    assert_eq!(own.clone_dtoh(&y)?, [7]);
    drop(y);
    assert_eq!(own.clone_dtoh(&step(&own, &x)?)?, [7]);
    Ok(())
}

#[test]
fn a_free_waits_for_a_launch_while_two_context_objects_capture() -> Result<()> {
    let _turn = turn();
    let (first, context) = (new_stream(), fresh_context()?);
    let (second, a, b) = (
        context.new_stream()?,
        context.new_stream()?,
        context.new_stream()?,
    );
    let (x, mut y) = (a.clone_htod(&[7])?, b.alloc_zeros::<i32>(1)?);
    unsafe { copy().launch(one(), (&x, &mut y)) }?;
    beside(&first, || {
        unsafe { slow_copy().launch(one(), (&x, &mut y)) }?;
        beside(&second, || {
            drop(x);
            Ok(a.clone_htod(&[9]).and(a.synchronize())?)
        })
    })?;
    assert_eq!(b.clone_dtoh(&y)?, [7]);
    Ok(())
}

#[test]
fn a_recorded_copy_from_a_freed_buffer_is_refused() -> Result<()> {
    let _turn = turn();
    let (own, loader) = (new_stream(), new_stream());
    let mut y = own.alloc_zeros::<i32>(1)?;
    let pass = || Ok(own.memcpy_dtod(&loader.clone_htod(&[7])?, &mut y)?);
    assert_fails(Graph::capture(&own, pass), &["dropped before"]);
    Ok(())
}

#[test]
fn the_address_of_pinned_memory_spoils_no_capture() -> Result<()> {
    let _turn = turn();
    let own = new_stream();
    let mut pinned = unsafe { own.context().alloc_pinned::<i32>(1) }?;
    let x = own.clone_htod(&[7])?;
    beside(&own.context().default_stream(), || {
        let to = Holding(Ptr::of(&pinned), &mut pinned);
        unsafe { copy().launch(one().on(&own), (&x, to)) }
    })?;
    assert_eq!(pinned.as_slice()?, [7]);
    Ok(())
}

#[test]
fn another_threads_drop_that_is_refused_by_the_driver_is_explained() -> Result<()> {
    let _turn = turn();
    let (captured, own) = (new_stream(), new_stream());
    let (old, mut x) = (captured.clone_htod(&[1])?, own.clone_htod(&[7])?);
    let launched = beside(&captured, || {
        drop(old);
        Ok(unsafe { add().launch(one(), (&mut x, 1)) })
    })?;
    assert_fails(launched, &["from before the capture was dropped"]);
    Ok(())
}
