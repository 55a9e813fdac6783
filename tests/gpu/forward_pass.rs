//! Graphs of what a model's forward pass does, with cudarc's default settings.

use std::error::Error;
use std::sync::Arc;

use cuda_inline::cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N;
use cuda_inline::cudarc::cublas::{CudaBlas, Gemm, GemmConfig};
use cuda_inline::cudarc::driver::sys::{CUpointer_attribute, cuPointerGetAttributes};
use cuda_inline::cudarc::driver::{
    CudaContext, CudaSlice, CudaStream, LaunchConfig, PushKernelArg,
};
use cuda_inline::cudarc::nvrtc::Ptx;
use cuda_inline::{Graph, Ptr, Result, cuda, preload_all};

use crate::{add, assert_fails, copy, new_stream, one, slow_copy, stream, turn};

cuda! {
    extern "C" __global__ void accumulate(const int* from, int* to) { *to += *from; }
}

/// `2 * x + bias`, through scratch memory, a memset and a copy.
fn forward(on: &Arc<CudaStream>, x: &CudaSlice<i32>, bias: i32) -> Result<CudaSlice<i32>> {
    let scratch = on.clone_dtod(x)?;
    let mut out = on.alloc_zeros(1)?;
    unsafe {
        accumulate().launch(one(), (&scratch, &mut out))?;
        accumulate().launch(one(), (x, &mut out))?;
        add().launch(one(), (&mut out, bias))?;
    }
    Ok(out)
}

fn is_allocated(buffer: Ptr<i32>) -> bool {
    let mut asked = CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    let mut memory_type = 0u32;
    let mut answer = (&raw mut memory_type).cast();
    let status = unsafe { cuPointerGetAttributes(1, &mut asked, &mut answer, buffer.address()) };
    status.result().unwrap();
    memory_type != 0
}

#[test]
fn it_replays_any_number_of_times() -> Result<()> {
    let _turn = turn();
    let untracked = CudaContext::new(0)?;
    unsafe { untracked.disable_event_tracking() };
    let per_thread = CudaContext::new(0)?.per_thread_stream();
    for stream in [new_stream(), untracked.new_stream()?, per_thread] {
        let was_tracking = stream.context().is_event_tracking();
        let mut x = stream.alloc_zeros(1)?;
        let (graph, out) = Graph::capture_with(&stream, || forward(&stream, &x, 1))?;
        assert_eq!(stream.context().is_event_tracking(), was_tracking);
        for token in 0..4 {
            stream.memcpy_htod(&[token], &mut x)?;
            match token % 2 {
                0 => unsafe { graph.launch() }?,
                _ => unsafe { graph.launch_unordered() }?,
            }
            assert_eq!(stream.clone_dtoh(&out)?, [2 * token + 1]);
        }
        drop(graph);
        assert_eq!(stream.clone_dtoh(&out)?, [7]);
        drop(out);
        stream.synchronize()?;
    }
    Ok(())
}

#[test]
fn scratch_memory_of_launches_alone_is_captured() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let (x, mut y) = (stream.clone_htod(&[7])?, stream.alloc_zeros(1)?);
    let graph = Graph::capture(&stream, || unsafe {
        let mut scratch = stream.alloc(1)?;
        copy().launch(one(), (&x, &mut scratch))?;
        accumulate().launch(one(), (&scratch, &mut y))
    })?;
    (0..3).try_for_each(|_| unsafe { graph.launch() })?;
    assert_eq!(stream.clone_dtoh(&y)?, [21]);
    Ok(())
}

#[test]
fn cudarcs_work_in_a_replay_is_ordered_with_other_streams() -> Result<(), Box<dyn Error>> {
    let _turn = turn();
    let (own, other) = (new_stream(), new_stream());
    preload_all(own.context(), &[&add(), &slow_copy()])?;
    let ptx = Ptx::from_src(accumulate().compile("sm_75")?.ptx());
    let theirs = own
        .context()
        .load_module(ptx)?
        .load_function("accumulate")?;
    let (seven, mut x) = (other.clone_htod(&[7])?, other.alloc_zeros::<i32>(1)?);
    let (graph, mut out) = Graph::capture_with(&own, || {
        let mut out = own.clone_dtod(&x)?;
        let mut launch = own.launch_builder(&theirs);
        unsafe {
            launch.arg(&x).arg(&mut out).launch(LaunchConfig {
                block_dim: (1, 1, 1),
                ..LaunchConfig::for_num_elems(1)
            })
        }?;
        Ok::<_, Box<dyn Error>>(out)
    })?;
    unsafe { slow_copy().launch(one(), (&seven, &mut x)) }?;
    unsafe { graph.launch() }?;
    other.memset_zeros(&mut x)?;
    assert_eq!(new_stream().clone_dtoh(&out)?, [14]);

    // The output has no events, and is ordered all the same.
    unsafe { slow_copy().launch(one(), (&seven, &mut out)) }?;
    assert_eq!(other.clone_dtoh(&out)?, [7]);
    unsafe { slow_copy().launch(one(), (&out, &mut x)) }?;
    drop((out, graph));
    assert_eq!(other.clone_dtoh(&x)?, [7]);
    Ok(())
}

#[test]
#[ignore = "needs a real GPU, for cuBLAS"]
fn cublas_is_captured_and_updated_from_its_first_call() -> Result<(), Box<dyn Error>> {
    const SIDE: i32 = 64;
    const LEN: usize = (SIDE * SIDE) as usize;
    let _turn = turn();
    let stream = new_stream();
    let blas = CudaBlas::new(stream.clone())?;
    let square = |x: &CudaSlice<f32>, alpha| -> Result<_, Box<dyn Error>> {
        #[rustfmt::skip]
        let product = GemmConfig {
            transa: CUBLAS_OP_N, transb: CUBLAS_OP_N, alpha, beta: 0.0,
            m: SIDE, n: SIDE, k: SIDE, lda: SIDE, ldb: SIDE, ldc: SIDE,
        };
        let mut out = stream.alloc_zeros(LEN)?;
        unsafe { blas.gemm(product, x, x, &mut out) }?;
        Ok(out)
    };
    let mut x = stream.alloc_zeros(LEN)?;
    let (graph, mut out) = Graph::capture_with(&stream, || square(&x, 1.0))?;
    for alpha in [1.0, 2.0] {
        for value in [1.0f32, 2.0, 3.0] {
            new_stream().memcpy_htod(&[value; LEN], &mut x)?;
            unsafe { graph.launch() }?;
            let expected = alpha * value * value * SIDE as f32;
            assert_eq!(new_stream().clone_dtoh(&out)?, [expected; LEN]);
        }
        out = graph.update(|| square(&x, alpha + 1.0))?;
    }
    Ok(())
}

#[test]
fn a_replay_over_many_buffers_is_ordered_with_other_streams() -> Result<()> {
    let _turn = turn();
    let (own, other) = (new_stream(), new_stream());
    preload_all(own.context(), &[&accumulate(), &slow_copy()])?;
    let mut weights = Vec::from_iter((0..40).map(|_| own.clone_htod(&[1]).unwrap()));
    let (seven, mut sum) = (own.clone_htod(&[7])?, own.alloc_zeros(1)?);
    let graph = Graph::capture(&own, || unsafe {
        slow_copy().launch(one(), (&weights[0], &mut sum))?;
        (weights[1..].iter()).try_for_each(|it| accumulate().launch(one(), (it, &mut sum)))
    })?;
    unsafe { slow_copy().launch(one().on(&other), (&seven, &mut weights[0])) }?;
    other.memcpy_htod(&[100], &mut weights[20])?;
    unsafe { graph.launch() }?;
    new_stream().memset_zeros(&mut weights[39])?;
    assert_eq!(stream().clone_dtoh(&sum)?, [145]);
    Ok(())
}

#[test]
fn an_update_takes_new_arguments_and_gives_new_outputs() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let (x, next) = (stream.clone_htod(&[1])?, stream.clone_htod(&[10])?);
    let (graph, first) = Graph::capture_with(&stream, || forward(&stream, &x, 0))?;
    unsafe { graph.launch() }?;
    drop(x);
    for bias in 1..4 {
        let out = graph.update(|| forward(&stream, &next, bias))?;
        unsafe { graph.launch().and_then(|()| graph.launch()) }?;
        assert_eq!(stream.clone_dtoh(&out)?, [20 + bias]);
    }
    assert_eq!(stream.clone_dtoh(&first)?, [2]);
    Ok(())
}

#[test]
fn an_update_of_another_shape_leaves_the_graph_as_it_was() -> Result<()> {
    let _turn = turn();
    for stream in [new_stream(), stream()] {
        let (mut x, mut y) = (stream.alloc_zeros::<i32>(1)?, stream.alloc_zeros(1)?);
        let adds = |to: &mut CudaSlice<i32>, times, amount| {
            (0..times).try_for_each(|_| unsafe { add().launch(one(), (&mut *to, amount)) })
        };
        let graph = Graph::capture(&stream, || adds(&mut x, 2, 1))?;
        graph.update(|| adds(&mut y, 2, 5))?;
        let longer = graph.update(|| adds(&mut x, 3, 1));
        assert_fails(longer, &["2 steps and the update 3", "capture a new graph"]);
        assert_fails(
            graph.update(|| unsafe { graph.launch() }),
            &["cannot be replayed"],
        );
        unsafe { graph.launch() }?;
        assert_eq!(
            [stream.clone_dtoh(&x)?, stream.clone_dtoh(&y)?],
            [[0], [10]]
        );
    }
    Ok(())
}

#[test]
fn an_output_can_be_dropped_before_any_replay() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let x = stream.clone_htod(&[1])?;
    drop(Graph::capture_with(&stream, || forward(&stream, &x, 0))?);
    stream.synchronize()?;

    let (graph, _first) = Graph::capture_with(&stream, || forward(&stream, &x, 0))?;
    let discarded = Ptr::of(&graph.update(|| forward(&stream, &x, 1))?);
    unsafe { graph.launch() }?;
    stream.synchronize()?;
    assert!(is_allocated(discarded));
    drop(graph);
    stream.synchronize()?;
    assert!(!is_allocated(discarded), "it leaks");
    Ok(())
}

#[test]
fn the_works_own_error_is_passed_on() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let (x, mut kept) = (stream.clone_htod(&[1])?, None);
    let failed = Graph::capture_with(&stream, || -> Result<(), Box<dyn Error>> {
        kept = Some(forward(&stream, &x, 0)?);
        Err("no such token".into())
    });
    assert_eq!(failed.unwrap_err().to_string(), "no such token");
    drop(kept);
    assert_eq!(stream.clone_dtoh(&x)?, [1]);
    Ok(())
}

#[test]
fn a_copy_with_the_host_must_be_of_pinned_memory() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut x = stream.alloc_zeros::<i32>(1)?;
    let mut pinned = unsafe { stream.context().alloc_pinned::<i32>(2) }?;
    let graph = Graph::capture(&stream, || {
        stream.memcpy_htod(&pinned.as_slice()?[..1], &mut x)?;
        unsafe { add().launch(one(), (&mut x, 1)) }?;
        Ok(stream.memcpy_dtoh(&x, &mut pinned.as_mut_slice()?[1..])?)
    })?;
    for token in [4, 8] {
        pinned.as_mut_slice()?[0] = token;
        unsafe { graph.launch() }?;
        assert_eq!(pinned.as_slice()?[1], token + 1);
    }
    Ok(())
}

#[test]
fn what_is_refused_by_the_driver_or_us_names_a_remedy() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut x = stream.clone_htod(&[1])?;
    let refuses = |on, work: &mut dyn FnMut() -> Result<()>, remedy| {
        assert_fails(Graph::capture(on, &mut *work), &[remedy]);
        on.synchronize().unwrap();
        assert!(on.context().is_event_tracking());
    };
    refuses(
        &stream,
        &mut || Ok(stream.clone_htod(&[1]).map(drop)?),
        "PinnedHostSlice",
    );
    refuses(
        &stream,
        &mut || Ok(stream.clone_dtoh(&x).map(drop)?),
        "between replays",
    );
    let default = crate::stream();
    refuses(
        &default,
        &mut || Ok(default.memset_zeros(&mut x)?),
        "`new_stream`",
    );
    refuses(
        &stream,
        &mut || Ok(stream.fork()?.memset_zeros(&mut x)?),
        "`join` it",
    );

    let (_graph, output) = Graph::capture_with(&stream, || forward(&stream, &x, 0))?;
    let mut older = vec![output, stream.alloc_zeros(1)?, stream.alloc_zeros(1)?];
    for launches in [true, false, false] {
        let mut work = || {
            older.pop();
            let launch = || unsafe { add().launch(one(), (&mut x, 1)) };
            launches.then(launch).unwrap_or(Ok(()))
        };
        refuses(&stream, &mut work, "keep that buffer");
    }
    assert_eq!(stream.clone_dtoh(&x)?, [1]);
    Ok(())
}

#[test]
fn another_threads_work_stays_ordered_during_a_capture() -> Result<()> {
    let _turn = turn();
    for captured in [new_stream(), stream()] {
        let (a, b) = (new_stream(), new_stream());
        preload_all(a.context(), &[&add(), &copy(), &slow_copy()])?;
        let (seven, mut x) = (captured.clone_htod(&[7])?, b.alloc_zeros::<i32>(1)?);
        let [mut counted, mut on_captured] =
            [(); 2].map(|()| captured.alloc_zeros::<i32>(1).unwrap());
        let replayed = Graph::capture(&b, || unsafe { add().launch(one(), (&mut x, 1)) })?;
        unsafe { slow_copy().launch(one().on(&a), (&seven, &mut x)) }?;
        let (x, on_captured_mut) = (&mut x, &mut on_captured);
        let (a, b) = (&a, &b);
        let beside = move || unsafe {
            assert_eq!(b.clone_dtoh(x)?, [7], "work from before the capture");
            replayed.launch()?;
            let mut made = a.alloc_zeros::<i32>(1)?;
            slow_copy().launch(one().on(b), (&*x, &mut made))?;
            assert_eq!(a.clone_dtoh(&made)?, [8], "work from during it");
            copy().launch(one(), (&made, on_captured_mut))?;
            Ok(made)
        };
        let (graph, mut made) = Graph::capture_with(&captured, || {
            unsafe { add().launch(one(), (&mut counted, 1)) }?;
            std::thread::scope(|scope| -> Result<_> { scope.spawn(beside).join().unwrap() })
        })?;
        assert_eq!(
            captured.clone_dtoh(&on_captured)?,
            [8],
            "it joined the graph"
        );
        unsafe { slow_copy().launch(one(), (&seven, &mut made)) }?;
        assert_eq!(b.clone_dtoh(&made)?, [7], "a buffer from during it");
        unsafe { graph.launch() }?;
        assert_eq!(captured.clone_dtoh(&counted)?, [1]);
    }
    Ok(())
}
