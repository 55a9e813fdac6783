use cuda_inline::{Error, Graph, Grid, Result, kernel};

use crate::{assert_fails, new_stream, stream, turn};

const OVERRUN_LINE: u32 = line!() + 5;

#[kernel(check_bounds(true))]
fn fill(offset: i32, y: &mut [i32]) {
    cuda! {
        y[offset + (int)threadIdx.x] = 1;
        __syncthreads();
    }
}

#[kernel(instance(), unsafe(grid = Grid::covering(y.len()), requires(x.len() == y.len())))]
fn scale<T>(a: T, x: &[T], y: &mut [T]) {
    cuda! {
        size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
        if (i < y.size()) y[i] = a * x[i];
    }
}

#[test]
fn an_overrun_is_reported_and_harms_nothing() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut y = stream.alloc_zeros::<i32>(8)?;
    let overrun = unsafe { fill().launch(Grid::new(1, 4), (1, &mut y.slice_mut(2..6))) };
    println!("{overrun:?}");
    assert!(
        matches!(&overrun, Err(Error::OutOfBounds { parameter, index: 4, len: 4, .. }) if parameter == "y")
    );
    let place = format!("slices.rs:{OVERRUN_LINE}");
    assert_fails(
        overrun,
        &[
            "kernel `fill`",
            "block (0, 0, 0)",
            "thread (3, 0, 0)",
            &place,
        ],
    );
    assert_fails(
        unsafe { fill().launch(Grid::new(1, 1), (-1, &mut y.slice_mut(2..6))) },
        &["index -1"],
    );
    assert_eq!(stream.clone_dtoh(&y)?, [0, 0, 0, 1, 1, 1, 0, 0]);

    unsafe { fill().launch(Grid::new(1, 8), (0, &mut y)) }?;
    assert_eq!(stream.clone_dtoh(&y)?, [1; 8]);
    Ok(())
}

#[test]
fn a_replay_reports_an_overrun() -> Result<()> {
    let _turn = turn();
    let stream = new_stream();
    let mut y = stream.alloc_zeros::<i32>(4)?;
    let graph = Graph::capture(&stream, || unsafe {
        fill().launch(Grid::new(1, 5), (0, &mut y))
    })?;
    assert_fails(
        unsafe { graph.launch() },
        &["kernel `fill`, in a graph", "index 4"],
    );
    unsafe { fill().launch(Grid::new(1, 4), (0, &mut y)) }
}

#[test]
fn a_safe_call_checks_then_launches() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (x, mut y) = (
        stream.clone_htod(&[1.5f64; 300])?,
        stream.alloc_zeros::<f64>(300)?,
    );
    assert_fails(
        scale().call((2.0, &x.slice(1..), &mut y)),
        &["x.len() == y.len()", "299", "300"],
    );
    scale().call((2.0, &x, &mut y))?;
    assert_eq!(stream.clone_dtoh(&y)?, [3.0; 300]);
    let other = new_stream();
    scale().call_on(&other, (4.0, &x, &mut y))?;
    assert_eq!(stream.clone_dtoh(&y)?, [6.0; 300]);
    Ok(())
}
