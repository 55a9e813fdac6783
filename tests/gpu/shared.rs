//! What is written once, in Rust or in C++.

use std::sync::Arc;

use cuda_inline::cudarc::driver::CudaStream;
use cuda_inline::{Graph, Grid, Holding, Null, Origin, Ptr, Result, cuda, f16, kernel, share};
use cuda_inline_test_model::{Body, Charge, MAX_SEQ};

use crate::{assert_fails, new_stream, one, stream, turn};

/// Gives the number of fields that it has checked.
type RoundTrip = fn(&Arc<CudaStream>) -> Result<usize>;

/// `SHARED_SEED` chooses other structs at build.
#[test]
#[allow(clippy::field_reassign_with_default, clippy::bool_assert_comparison)]
fn every_field_of_random_structs_goes_there_and_back() -> Result<()> {
    let _turn = turn();
    let all: &[RoundTrip] = cuda_inline_test_model::round_trips!();
    let fields = all.iter().map(|it| it(&stream())).sum::<Result<usize>>()?;
    println!("{fields} fields of {} structs", all.len());
    assert!(fields > 4 * all.len());
    Ok(())
}

#[share]
#[repr(i8)]
#[derive(Clone, Copy)]
enum Mode {
    Negate = -1,
    Double = 2,
}

#[share]
#[repr(C)]
#[derive(Clone, Copy)]
struct Config {
    mode: Mode,
    offset: f32,
}

#[share]
const WEIGHTS: [f32; 3] = [0.1, -0.0, f32::MIN_POSITIVE / 4.0];

cuda! {
    #![import(Body, Config, WEIGHTS)]
    #![nvrtc("--use_fast_math")]

    __constant__ Config config;
    __device__ Charge last;

    __global__ void follow(Mode mode, Body first, float* out) {
        out[0] = int(mode) * int(config.mode) * float(first.next->trail[MAX_SEQ - 1]) + config.offset;
        last = first.next->charge;
    }

    __global__ void weights(unsigned* bits) { bits[threadIdx.x] = __float_as_uint(WEIGHTS[threadIdx.x]); }
}

fn charged() -> Body {
    Body {
        charge: Charge {
            sign: -3,
            amount: 0.1,
        },
        trail: [f16::from_f32(5.0); MAX_SEQ],
        ..Body::default()
    }
}

#[test]
fn variables_pointers_and_enums_take_shared_types() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (second, mut out) = (
        stream.clone_htod(&[charged()])?,
        stream.alloc_zeros::<f32>(1)?,
    );
    let first = Body {
        next: Ptr::of(&second),
        ..Body::default()
    };
    config().write(
        &stream,
        &Config {
            mode: Mode::Double,
            offset: 0.5,
        },
    )?;
    unsafe { follow().launch(one(), (Mode::Negate, Holding(first, (&second,)), &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [-9.5]);
    assert_eq!(last().read(&stream)?, charged().charge);
    Ok(())
}

#[test]
fn a_table_keeps_its_bits_under_fast_math() -> Result<()> {
    let _turn = turn();
    let mut bits = stream().alloc_zeros::<u32>(3)?;
    unsafe { weights().launch(Grid::new(1, 3), (&mut bits,)) }?;
    assert_eq!(stream().clone_dtoh(&bits)?, WEIGHTS.map(f32::to_bits));
    Ok(())
}

#[test]
fn a_template_takes_a_struct_whether_or_not_it_imports_it() -> Result<()> {
    #[kernel(instance())]
    fn unaware<T>(from: T, to: &mut [T]) {
        cuda! { to[1] = from; }
    }
    #[kernel(import(Body as Particle), instance("aware<Particle>"), arch(sm_80), embed(sm_80, sm_90))]
    fn aware<T>(from: T, to: &mut [T]) {
        cuda! { to[0] = from; }
    }
    let _turn = turn();
    let mut to = stream().alloc_zeros::<Body>(2)?;
    unsafe { unaware::<Body>().launch(one(), (charged(), &mut to)) }?;
    unsafe { aware::<Body>().launch(one(), (charged(), &mut to)) }?;
    assert_eq!(stream().clone_dtoh(&to)?, [charged(); 2]);
    assert_eq!(unaware::<Body>().name(), "unaware<Body>");
    assert!(matches!(
        aware::<Body>().compile("sm_90")?.origin(),
        Origin::Embedded
    ));
    Ok(())
}

#[kernel(
    check_bounds(true),
    unsafe(grid = Grid::new(1, y.len()), requires(bias.is_none_or(|it| it.len() <= y.len()), seen.len() <= 1))
)]
fn add_bias(bias: Option<&[f32]>, seen: Option<&mut [u32]>, y: &mut [f32]) {
    cuda! {
        y[threadIdx.x] += !bias ? 100 : bias.size() ? bias[threadIdx.x] : 10;
        if (seen && threadIdx.x == 0) seen[0] += 1;
    }
}

#[test]
fn an_optional_slice_is_absent_empty_or_checked() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let bias = stream.clone_htod(&[1.0f32, 2.0])?;
    let (mut seen, mut y) = (stream.alloc_zeros::<u32>(1)?, stream.alloc_zeros::<f32>(2)?);
    add_bias().call((Null, Null, &mut y))?;
    add_bias().call((Some(&bias.slice(0..0)), Some(&mut seen), &mut y))?;
    add_bias().call((Some(&bias), Some(&mut seen).filter(|_| false), &mut y))?;
    assert_eq!(
        (stream.clone_dtoh(&y)?, stream.clone_dtoh(&seen)?),
        (vec![111.0, 112.0], vec![1])
    );
    assert_fails(
        add_bias().call((Some(&bias.slice(0..1)), Null, &mut y)),
        &["`bias`", "index 1"],
    );
    assert_fails(
        add_bias().call((Some(&bias), Null, &mut y.slice_mut(0..1))),
        &["`bias.len()` is 2"],
    );
    Ok(())
}

#[test]
fn an_optional_slice_is_recorded_in_a_graph() -> Result<()> {
    #[kernel(check_bounds(false))]
    fn count(mask: Option<&[u8]>, total: &mut [u32]) {
        cuda! { total[0] += mask ? mask[0] : 100; }
    }
    let _turn = turn();
    let stream = new_stream();
    let (mask, mut total) = (stream.clone_htod(&[7u8])?, stream.alloc_zeros::<u32>(1)?);
    let graph = Graph::capture(&stream, || unsafe {
        count().launch(one(), (Null, &mut total))?;
        count().launch(one(), (Some(&mask), &mut total))
    })?;
    unsafe { graph.launch().and(graph.launch()) }?;
    assert_eq!(stream.clone_dtoh(&total)?, [214]);
    Ok(())
}
