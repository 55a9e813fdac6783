//! Work in which a wrong candidate, or the tuning's traces, could go unseen.

use cuda_inline::{Arg, Holding, Program, Ptr, Result, cuda};

use crate::tuning::{assert_dropped, tuner};
use crate::{add, assert_fails, copy, one, stream, turn};

cuda! {
    __global__ void descend(float rate, float* weight, float* slope) { *weight -= rate * *slope; }
    __global__ void halve(float* x) { *x /= 2; }
    __global__ void by_address(unsigned long long address, int* y) { *y = ++*(int*)address; }
}

cuda! {
    __device__ int pending;
    __global__ void flush(int* y) { *y += ++pending; }
}

cuda! {
    __constant__ int* target;
    __global__ void by_constant(int* y) { *y = ++*target; }
    __global__ void without_constant(int* y) { *y += 1; }
}

#[test]
fn an_update_below_the_tolerance_is_still_checked() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (mut weight, mut slope) = (stream.clone_htod(&[1.0])?, stream.clone_htod(&[3.0])?);
    let tuner = tuner([1e-5, 1.01e-5, 0.0, -1e-5]);
    tuner.run(&stream, (), |&rate| unsafe {
        descend().launch(one(), (rate, &mut weight, &mut slope))
    })?;
    let expected = [
        (0.0, "`weight` is 1.0, but"),
        (-1e-5, "`weight` is 1.00003"),
    ];
    assert_dropped(&tuner.trials(&stream, ()), &expected);
    Ok(())
}

#[test]
fn a_loop_that_waits_for_a_result_ends() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut residual = stream.clone_htod(&[8.0f32])?;
    let tuner = tuner([1.0, 2.0]);
    tuner.run(&stream, (), |&limit| {
        while stream.clone_dtoh(&residual)?[0] > limit {
            unsafe { halve().launch(one(), (&mut residual,)) }?;
        }
        Ok(())
    })?;
    assert_dropped(&tuner.trials(&stream, ()), &[(2.0, "is 2.0, but 1.0")]);
    assert_eq!(stream.clone_dtoh(&residual)?, [1.0]);
    Ok(())
}

#[test]
fn a_candidate_that_copies_over_an_input_is_dropped() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (mut x, mut y) = (stream.clone_htod(&[0])?, stream.clone_htod(&[0])?);
    let tuner = tuner([0, 1, 2]);
    tuner.run(&stream, (), |&way| {
        unsafe { copy().launch(one(), (&x, &mut y)) }?;
        unsafe { add().launch(one(), (&mut y, 5)) }?;
        if way == 1 {
            stream.memcpy_dtod(&y, &mut x)?;
        }
        Ok(())
    })?;
    assert_dropped(&tuner.trials(&stream, ()), &[(1, "is 5, but 0")]);
    assert_eq!([stream.clone_dtoh(&x)?, stream.clone_dtoh(&y)?], [[0], [5]]);
    Ok(())
}

#[test]
fn a_variable_that_the_closure_resets_is_restored() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut y = stream.clone_htod(&[0])?;
    pending().write(&stream, &10)?;
    tuner([0, 1]).run(&stream, (), |_| {
        unsafe { flush().launch(one(), (&mut y,)) }?;
        pending().write(&stream, &0)
    })?;
    assert_eq!(
        (stream.clone_dtoh(&y)?[0], pending().read(&stream)?),
        (11, 0)
    );
    Ok(())
}

#[test]
fn kept_buffers_may_be_written_in_any_order() -> Result<()> {
    let _turn = turn();
    let (stream, mut kept) = (stream(), None);
    let tuner = tuner([[0, 1], [1, 0]]);
    tuner.run(&stream, (), |&order| {
        let pair = kept.insert([stream.alloc_zeros::<i32>(1)?, stream.alloc_zeros(1)?]);
        let fill = |at: usize| unsafe { add().launch(one(), (&mut pair[at], at as i32 + 1)) };
        order.into_iter().try_for_each(fill)
    })?;
    assert_dropped(&tuner.trials(&stream, ()), &[]);
    Ok(())
}

#[test]
fn an_address_in_a_variable_an_integer_or_a_table_is_held_or_refused() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (mut x, mut y) = (stream.clone_htod(&[0])?, stream.clone_htod(&[0])?);
    let (pointer, table) = (Ptr::of(&x), stream.clone_htod(&[Ptr::of(&x)])?);
    target().write(&stream, &pointer)?;
    let run = |launch: &mut dyn FnMut() -> Result<()>| tuner([0, 1]).run(&stream, (), |_| launch());
    let tuned = run(&mut || unsafe { by_constant().launch(one(), (&mut y,)) });
    assert_fails(tuned, &["the variable `target`", "Holding"]);
    let tuned = run(&mut || unsafe { by_address().launch(one(), (pointer.address(), &mut y)) });
    assert_fails(tuned, &["`address`", "Holding"]);
    let kernel = Program::new("__global__ void k(int* const* rows) { ++*rows[0]; }").kernel("k")?;
    let tuned = run(&mut || unsafe { kernel.launch(one(), [Arg::read(&table)]) });
    assert_fails(tuned, &["argument 1", "Holding"]);

    run(&mut || unsafe { by_constant().launch(one(), (Holding(&mut y, &mut x),)) })?;
    run(&mut || unsafe { without_constant().launch(one(), (&mut y,)) })?;
    assert_eq!([stream.clone_dtoh(&x)?, stream.clone_dtoh(&y)?], [[1], [2]]);
    Ok(())
}
