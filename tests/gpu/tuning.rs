//! What a tuner checks, drops and undoes. `tuning_process.rs` has what it remembers.

use std::cell::Cell;
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::SystemTime;

use cuda_inline::cudarc::driver::CudaSlice;
use cuda_inline::{
    Arg, Graph, Grid, Holding, Program, Ptr, Result, Trial, Tuner, cuda, f16, is_virtual, kernel,
};

use crate::{add, assert_fails, copy, new_stream, one, stream, turn};

cuda! {
    #![nvrtc("-DWAY=0")]
    #include <cuda_fp16.h>

    /// Adds 1 to each value. A higher way is faster; 2 to 4 are wrong, and 5 does not compile.
    __global__ void increase(int n, float* x) {
        static_assert(WAY != 5, "there is no fifth way");
        int i = threadIdx.x;
        for (int turn = WAY; turn < 8; turn++) __nanosleep(20000);
        if (i >= n || WAY == 2 || (WAY == 3 && i == n - 1)) return;
        x[i] += WAY == 4 ? 1.01f : WAY == 1 ? 1.000001f : 1.0f;
    }

    __global__ void fill(int value, int* to) { if (WAY != 2) *to = value; }

    struct Body { char kind; half speed; double place; };
    __global__ void make(Body* body) {
        memset(body, WAY, sizeof(Body));
        body->kind = WAY == 2 ? 8 : 7;
        body->speed = WAY == 1 ? 1.001f : WAY == 3 ? 1.1f : 1.0f;
        body->place = WAY == 1 ? 5 + 1e-13 : WAY == 4 ? 5 + 1e-6 : 5;
    }

    struct Target { int* to; };
    __global__ void fill_behind(Target target) { *target.to += WAY == 2 ? 2 : 1; }
}

cuda! {
    #![instance("count<{1, 2, 3}>")]
    __device__ int total;
    __device__ int next() { static int calls; return ++calls; }
    template <int STEPS> __global__ void count(int* calls) {
        for (int step = 0; step < STEPS; step++) total += STEPS == 3 ? 1 : 2 / STEPS;
        *calls = next();
    }
}

#[kernel(check_bounds(true), nvrtc("-DPAST=0"))]
fn sum_into(x: &[i32], sum: &mut [i32]) {
    cuda! { atomicAdd(&sum[0], x[threadIdx.x + PAST]); }
}

/// One whose name no earlier run of these tests has stored a result under.
pub fn tuner<C: Clone + Debug, K: Hash + Eq + Debug + Clone>(
    candidates: impl IntoIterator<Item = C>,
) -> Tuner<C, K> {
    Tuner::new(format!("test {:?}", SystemTime::now()), candidates)
}

/// Asserts that just these candidates were dropped, each with these words in its reason.
#[track_caller]
pub fn assert_dropped<C: Debug + PartialEq>(trials: &[Trial<C>], expected: &[(C, &str)]) {
    let dropped = Vec::from_iter(trials.iter().filter(|it| it.dropped.is_some()));
    let agrees = |(trial, (candidate, words)): (&&Trial<C>, &(C, &str))| {
        trial.candidate == *candidate && trial.to_string().contains(words)
    };
    let all_agree = dropped.len() == expected.len() && dropped.iter().zip(expected).all(agrees);
    assert!(all_agree && !trials.is_empty(), "{trials:#?}");
}

fn increase_by(way: i32, x: &mut CudaSlice<f32>) -> Result<()> {
    let threads = if way == 6 { 4096 } else { 32 };
    let arguments = (x.len() as i32, x);
    unsafe {
        increase()
            .define("WAY", way)
            .launch(Grid::new(1, threads), arguments)
    }
}

#[test]
fn a_wrong_or_broken_candidate_is_dropped_and_the_work_is_done_once() -> Result<()> {
    let _turn = turn();
    for stream in [stream(), new_stream()] {
        let mut x = stream.clone_htod(&[10.0f32; 5])?;
        let tuner = tuner([5, 0, 1, 2, 3, 4, 6]);
        let winner = tuner.run(&stream, 5, |&way| increase_by(way, &mut x))?;
        assert_eq!(winner, if is_virtual() { 0 } else { 1 });
        assert!(
            stream
                .clone_dtoh(&x)?
                .iter()
                .all(|it| (it - 11.0).abs() < 1e-5)
        );
        let expected = [
            (5, "there is no fifth way"),
            (
                2,
                "element 0 of `x` is 10.0, but 11.0 with the reference, 0",
            ),
            (3, "element 4 of `x`"),
            (4, "`.tolerance"),
            (6, "4096 threads"),
        ];
        let trials = tuner.trials(&stream, 5);
        assert_dropped(&trials, &expected);
        assert_eq!(trials[1].timing.is_some(), !is_virtual());

        let mut calls = Vec::new();
        tuner.run(&stream, 5, |&way| {
            calls.push(way);
            Ok(())
        })?;
        assert_eq!(calls, [winner]);
        assert!(tuner.trials(&stream, 6).is_empty());
    }
    Ok(())
}

#[test]
fn a_tolerance_replaces_the_default() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let dropped_with = |relative, absolute| -> Result<Vec<i32>> {
        let mut x = stream.clone_htod(&[0.0f32])?;
        let tuner = tuner([0, 1, 4]).tolerance(relative, absolute);
        tuner.run(&stream, (), |&way| increase_by(way, &mut x))?;
        let trials = tuner.trials(&stream, ()).into_iter();
        Ok(trials
            .filter_map(|it| it.dropped.and(Some(it.candidate)))
            .collect())
    };
    assert_eq!(dropped_with(0.0, 0.0)?, [1, 4]);
    assert_eq!(dropped_with(0.02, 0.0)?, [0; 0]);
    assert_eq!(dropped_with(0.0, 0.001)?, [4]);
    assert_fails(dropped_with(f64::NAN, 0.0), &["tolerance", "NaN"]);
    Ok(())
}

#[test]
fn if_all_are_dropped_the_error_says_why() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[1.0f32])?;
    let mut run =
        |ways: &[i32]| tuner(ways.to_vec()).run(&stream, "k", |&way| increase_by(way, &mut x));
    assert_fails(
        run(&[5, 6]),
        &["key \"k\"", "5: dropped", "fifth way", "6: dropped", "4096"],
    );
    assert_fails(run(&[]), &["no candidates"]);
    assert_eq!(stream.clone_dtoh(&x)?, [1.0]);
    Ok(())
}

#[test]
fn a_struct_is_compared_field_by_field() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut body = stream.alloc_zeros::<Body>(1)?;
    let tuner = tuner(0..5);
    tuner.run(&stream, (), |&way| unsafe {
        make().define("WAY", way).launch(one(), (&mut body,))
    })?;
    let expected = [(2, "is 8, but 7"), (3, "is 1.09"), (4, "is 5.000001")];
    assert_dropped(&tuner.trials(&stream, ()), &expected);
    assert!(stream.clone_dtoh(&body)?[0].speed < f16::from_f32(1.01));
    Ok(())
}

#[test]
fn an_output_that_is_right_already_hides_no_idle_candidate() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[7])?;
    let tuner = tuner([0, 2]);
    tuner.run(&stream, (), |&way| unsafe {
        fill().define("WAY", way).launch(one(), (7, &mut x))
    })?;
    assert_dropped(&tuner.trials(&stream, ()), &[(2, "is 0, but 7")]);
    assert_eq!(stream.clone_dtoh(&x)?, [7]);
    Ok(())
}

#[test]
fn data_that_proves_nothing_settles_nothing() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.alloc_zeros::<i32>(1)?;
    let tuner = tuner([0, 2]);
    for value in [0, 7] {
        let launch =
            |&way: &i32| unsafe { fill().define("WAY", way).launch(one(), (value, &mut x)) };
        assert_eq!(tuner.run(&stream, (), launch)?, 0);
    }
    assert_dropped(&tuner.trials(&stream, ()), &[(2, "is 0, but 7")]);
    Ok(())
}

#[test]
fn variables_are_compared_and_restored() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    total().write(&stream, &100)?;
    let mut calls = stream.alloc_zeros::<i32>(1)?;
    let tuner = tuner([1, 2, 3]);
    let launch = |&steps: &i32| unsafe {
        count::<1>()
            .define("STEPS", steps)
            .launch(one(), (&mut calls,))
    };
    tuner.run(&stream, (), launch)?;
    assert_dropped(
        &tuner.trials(&stream, ()),
        &[(3, "the variable `total` is 103, but 102")],
    );
    assert_eq!(
        (total().read(&stream)?, stream.clone_dtoh(&calls)?[0]),
        (102, 1)
    );
    Ok(())
}

#[test]
fn several_launches_with_scratch_memsets_and_copies_are_done_once() -> Result<()> {
    let _turn = turn();
    for (stream, other) in [(stream(), stream()), (new_stream(), new_stream())] {
        let mut x = stream.clone_htod(&[1, 2, 3, 4])?;
        let mut sum = other.clone_htod(&[99])?;
        let tuner = tuner([1usize, 2, 3]);
        tuner.run(&stream, (), |&way| {
            let mut scratch = stream.alloc_zeros::<i32>(way)?;
            other.memset_zeros(&mut sum)?;
            let past = usize::from(way == 3);
            unsafe {
                sum_into()
                    .define("PAST", past)
                    .launch(Grid::new(1, 4), (&x, &mut sum))
            }?;
            unsafe { copy().launch(one(), (&sum, &mut scratch)) }?;
            // No launch writes `x`.
            Ok(stream.memcpy_dtod(&scratch.slice(..1), &mut x)?)
        })?;
        assert_dropped(&tuner.trials(&stream, ()), &[(3, "out of bounds")]);
        assert_eq!(
            (stream.clone_dtoh(&x)?, other.clone_dtoh(&sum)?),
            (vec![10, 2, 3, 4], vec![10])
        );
    }
    Ok(())
}

#[test]
fn overlapping_views_are_restored() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[1, 2, 3])?;
    tuner([0, 1]).run(&stream, (), |&way| {
        unsafe { add().launch(one(), (&mut x.slice_mut(1..), 10)) }?;
        unsafe { add().launch(one(), (&mut x.slice_mut(..2 + way), 20)) }
    })?;
    assert_eq!(stream.clone_dtoh(&x)?, [21, 12, 3]);
    Ok(())
}

#[test]
fn an_output_that_the_closure_allocates_is_compared() -> Result<()> {
    let _turn = turn();
    let (stream, mut out) = (stream(), None);
    let tuner = tuner([0, 1, 2]);
    tuner.run(&stream, (), |&way| {
        let out = out.insert(stream.alloc_zeros::<i32>(1)?);
        unsafe { fill().define("WAY", way).launch(one(), (7, out)) }
    })?;
    assert_dropped(&tuner.trials(&stream, ()), &[(2, "is 0, but 7")]);
    assert_eq!(stream.clone_dtoh(&out.unwrap())?, [7]);
    Ok(())
}

#[test]
fn an_output_need_not_be_initialised() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut out = unsafe { stream.alloc::<i32>(4) }?;
    tuner([0, 1]).run(&stream, (), |&way| unsafe {
        fill().define("WAY", way).launch(one(), (7, &mut out))
    })?;
    assert_eq!(stream.clone_dtoh(&out.slice(..1))?, [7]);
    Ok(())
}

#[test]
fn memory_behind_a_pointer_is_held_or_refused() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[5])?;
    let (to, grid) = (Ptr::of(&x), one().on(&stream));
    let behind = |way| fill_behind().define("WAY", way);
    let bare = tuner([0, 2]).run(&stream, (), |&way| unsafe {
        behind(way).launch(&grid, (Target { to },))
    });
    assert_fails(bare, &["`target`", "Holding"]);
    let bare = tuner([0]).run(&stream, (), |_| unsafe { add().launch(&grid, (to, 1)) });
    assert_fails(bare, &["`x`", "Holding"]);

    let tuner = tuner([0, 2]);
    tuner.run(&stream, (), |&way| unsafe {
        behind(way).launch(one(), (Holding(Target { to }, &mut x),))
    })?;
    assert_dropped(
        &tuner.trials(&stream, ()),
        &[(2, "a buffer behind `target` is 7, but 6")],
    );
    assert_eq!(stream.clone_dtoh(&x)?, [6]);
    Ok(())
}

#[test]
fn a_panic_or_a_late_failure_leaves_no_trace() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[1.0f32])?;
    let calls = Cell::new(0);
    let panics = |&way: &i32| {
        increase_by(way, &mut x)?;
        assert!(calls.replace(calls.get() + 1) < 3, "planted");
        Ok(())
    };
    assert!(catch_unwind(AssertUnwindSafe(|| tuner([0, 1]).run(&stream, (), panics))).is_err());
    assert_eq!(stream.clone_dtoh(&x)?, [1.0]);

    tuner([6, 0]).run(&stream, (), |&way| {
        increase_by(0, &mut x).and(increase_by(way, &mut x))
    })?;
    assert_eq!(stream.clone_dtoh(&x)?, [3.0]);
    Ok(())
}

#[test]
fn a_capture_takes_a_known_winner_and_tunes_nothing() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut x = stream.clone_htod(&[1.0f32])?;
    let tuner = tuner([0, 2]);
    let mut step = || tuner.run(&stream, (), |&way| increase_by(way, &mut x));
    assert_fails(
        Graph::capture_with(&stream, &mut step),
        &["once before the capture"],
    );
    step()?;
    let (graph, _) = Graph::capture_with(&stream, step)?;
    unsafe { graph.launch() }?;
    assert_eq!(stream.clone_dtoh(&x)?, [3.0]);
    Ok(())
}

#[test]
fn a_tuner_works_inside_anothers_closure() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[1.0f32])?;
    let (outer, inner) = (tuner([1, 2]), tuner([0, 2]));
    outer.run(&stream, (), |&times| {
        (0..times).try_for_each(|_| {
            inner
                .run(&stream, (), |&way| increase_by(way, &mut x))
                .map(drop)
        })
    })?;
    assert_dropped(&outer.trials(&stream, ()), &[(2, "is 3.0, but 2.0")]);
    assert_dropped(&inner.trials(&stream, ()), &[(2, "is 1.0, but 2.0")]);
    assert_eq!(stream.clone_dtoh(&x)?, [2.0]);
    Ok(())
}

#[test]
fn threads_share_a_tuner_and_each_does_its_work_once() {
    let _turn = turn();
    let tuner = &tuner([0, 1, 2]);
    let work = |key| {
        let stream = new_stream();
        let mut x = stream.clone_htod(&[1.0f32])?;
        tuner.run(&stream, key, |&way| increase_by(way, &mut x))?;
        Result::<_>::Ok(stream.clone_dtoh(&x)?[0].round())
    };
    std::thread::scope(|scope| {
        for thread in [0, 0, 0, 1, 1, 2].map(|key| scope.spawn(move || work(key))) {
            assert_eq!(thread.join().unwrap().unwrap(), 2.0);
        }
    });
}

#[test]
fn programs_can_be_candidates() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let source =
        "__device__ int n; template <int N> __global__ void k(int* x) { *x += N / 2 + n++; }";
    let program = Program::new(source);
    let kernels = [
        program.kernel("k<4>")?,
        program.kernel("k<5>")?,
        program.kernel("k<6>")?,
    ];
    let mut x = stream.clone_htod(&[1])?;
    let tuner = tuner(0..3usize);
    tuner.run(&stream, (), |&index| unsafe {
        kernels[index].launch(one(), [Arg::write(&mut x)])
    })?;
    assert_dropped(&tuner.trials(&stream, ()), &[(2, "argument 1 is 4, but 3")]);
    assert_eq!(stream.clone_dtoh(&x)?, [3]);
    Ok(())
}

#[test]
#[cfg_attr(
    windows,
    ignore = "there the virtual GPU's 10 GiB buffer would take real memory"
)]
fn no_room_to_save_an_output_is_said_though_refused_by_the_driver() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let free = stream.context().mem_get_info()?.0;
    let mut x = unsafe { stream.alloc::<i32>(free / 4 / 5 * 3) }?;
    let tuned = tuner([0, 1]).run(&stream, (), |&way| unsafe {
        fill().define("WAY", way).launch(one(), (7, &mut x))
    });
    assert_fails(tuned, &["no room", "`to`", "CUDA_INLINE_TUNE=off"]);
    drop(x);
    Ok(stream.synchronize()?)
}

#[test]
fn time_measures_the_gpu_on_every_stream_that_is_used() -> Result<()> {
    let _turn = turn();
    let (stream, other) = (new_stream(), new_stream());
    let (mut x, mut runs) = (other.alloc_zeros::<f32>(1)?, 0.0);
    let timing = cuda_inline::time(&stream, || {
        runs += 1.0;
        increase_by(0, &mut x)
    })?;
    assert_eq!(other.clone_dtoh(&x)?, [runs]);
    // Only a lower bound, which no load on the machine can break: the kernel sleeps.
    assert!(is_virtual() || timing.min().as_micros() > 50, "{timing}");
    assert!(timing.min() <= timing.median());

    let inside = Graph::capture_with(&stream, || cuda_inline::time(&stream, || Ok(())));
    assert_fails(inside, &["nothing runs"]);
    assert_fails(
        cuda_inline::time(&stream, || increase_by(6, &mut x)),
        &["4096"],
    );
    Ok(())
}
