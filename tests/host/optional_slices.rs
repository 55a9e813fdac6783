//! `Option<&[T]>` in a `#[kernel]`.

use cuda_inline::{Error, Grid, Null, Result, kernel};

use crate::{assert_fails, one};

#[kernel(
    check_bounds(true),
    instance("masked<float>"),
    unsafe(
        grid = Grid::new(1, y.len()),
        requires(
            mask.is_none() || mask.len() == y.len(),
            mask.map_or(0, |it| it.len()) <= 2,
            copy.is_none_or(|it| it.len() * 2 >= y.len() * 2,),
            mask.is_some_and(|it| !it.is_empty()) || copy.map_or(true, |it| it.len() < 100),
        ),
    )
)]
fn masked<T>(mask: Option<&[bool]>, copy: Option<&mut [T]>, y: &mut [T]) {
    cuda! {
        int i = threadIdx.x;
        if (!mask || mask[i]) y[i] += 1;
        if (copy) copy[i] = y[i];
    }
}

#[test]
fn each_may_be_given_or_left_out() -> Result<()> {
    let (mut copy, mut y) = ([0.0; 2], [0.0f32; 2]);
    masked().emulate_call((Null, Null, &mut y))?;
    masked().emulate_call((Some(&[false, true]), Some(&mut copy), &mut y))?;
    masked().emulate_call((None::<&[bool]>, None::<&mut [f32]>, &mut y))?;
    assert_eq!((copy, y), ([1.0, 2.0], [2.0, 3.0]));
    Ok(())
}

#[test]
fn conditions_see_whether_it_is_there() {
    let mut y = [0; 2];
    assert_fails(
        masked::<i32>().emulate_call((Some(&[true]), Null, &mut y)),
        &[
            "`mask.is_none() || mask.len() == y.len()`",
            "`mask.len()` is 1",
        ],
    );
    assert_fails(
        masked::<i32>().emulate_call((Null, Some(&mut [0; 0]), &mut y)),
        &["`copy.len()` is 0"],
    );
    assert_fails(
        masked::<i32>().emulate_call((Null, Some(&mut [0; 100]), &mut y)),
        &["`copy.len()` is 100"],
    );
}

#[test]
fn one_that_is_absent_has_no_elements() -> Result<()> {
    #[kernel(check_bounds(true))]
    fn peek(reads: bool, x: Option<&[u32]>, out: &mut [u64]) {
        cuda! { out[0] = bool(x), out[1] = x.size() + (reads ? x[0] : 0); }
    }
    let mut out = [9; 2];
    peek().emulate(one(), (false, Null, &mut out))?;
    assert_eq!(out, [0, 0]);
    peek().emulate(one(), (false, Some(&[0u32; 0]), &mut out))?;
    assert_eq!(out, [1, 0]);
    let overrun = peek().emulate(one(), (true, Null, &mut out));
    assert!(
        matches!(
            overrun,
            Err(Error::OutOfBounds {
                index: 0,
                len: 0,
                ..
            })
        ),
        "{overrun:?}"
    );
    Ok(())
}
