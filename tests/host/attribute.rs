//! `#[kernel]`.

use cuda_inline::{Error, Grid, Result, f16, float2, kernel};

use crate::{assert_fails, one};

mod shapes {
    cuda_inline::cuda! {
        struct Image { unsigned width, height; __device__ unsigned area() const { return width * height; } };
        template <class T> struct Range2 { T low, high; };
        __global__ void unrelated() {}
    }
    cuda_inline::cuda! {
        #include "files/sub/types.cuh"
    }
}
use shapes::Image;

const OVERRUN_LINE: u32 = line!() + 8;

/// Copies with an offset.
#[kernel(check_bounds(true), launch_bounds(64))]
pub fn gather(offset: i32, x: &[f32], y: &mut [f32]) {
    cuda! {
        int i = threadIdx.x;
        y[i] =
            x[i + offset];
    }
}

#[kernel(check_bounds(false))]
fn unchecked(y: &mut [f32]) {
    cuda! { r#" y[1'0] = *y.data(); "# }
}

#[kernel(
    helpers { template <class T> __device__ T twice(T x) { return x + x; } },
    instance("add<float, 2>", "add<f16, 4>", "add<u64, 1>"),
    unsafe(grid = Grid::covering(y.len() / N), requires(x.len() == y.len(), y.len() % N == 0))
)]
fn add<T, const N: usize>(x: &[T], y: &mut [T]) {
    cuda! {
        size_t first = (blockIdx.x * blockDim.x + threadIdx.x) * N;
        for (size_t i = first; i < first + N && i < y.size(); i++) y[i] = twice(x[i]);
    }
}

#[kernel(unsafe(grid = Grid::new(1, 1), requires((image.width * image.height) as usize == out.len(), !out.is_empty())))]
fn measure(
    image: Image,
    range: shapes::Range2<i32>,
    point: shapes::Point,
    v: float2,
    h: f16,
    out: &mut [f64],
) {
    cuda! { out[0] = image.area() + range.high + point.y + v.y + (float)h; }
}

#[kernel(include("files/sub/types.cuh"))]
fn double(points: &mut [shapes::Point]) {
    cuda! { points[0].x *= 2; }
}

#[test]
fn a_bad_index_is_reported_with_its_line() -> Result<()> {
    let mut y = [0.0; 2];
    let overrun = gather().emulate(Grid::new(1, 2), (1, &[1.0, 2.0], &mut y));
    assert!(
        matches!(&overrun, Err(Error::OutOfBounds { parameter, index: 2, len: 2, .. }) if parameter == "x"),
        "{overrun:?}"
    );
    assert_fails(
        overrun,
        &[
            "kernel `gather`",
            "thread (1, 0, 0)",
            &format!("attribute.rs:{OVERRUN_LINE}"),
        ],
    );
    assert_fails(gather().emulate(one(), (-3, &[1.0], &mut y)), &["index -3"]);
    assert_fails(
        gather().emulate(Grid::new(1, 65), (0, &[1.0], &mut y)),
        &["allows 64"],
    );
    gather().emulate(Grid::new(1, 2), (0, &[5.0, 6.0], &mut y))?;
    assert_eq!(y, [5.0, 6.0]);
    Ok(())
}

#[test]
fn checks_follow_the_build_unless_told() -> Result<()> {
    let is_checked = |kernel: &cuda_inline::Kernel| {
        Result::<_>::Ok(
            kernel
                .compile("sm_90")?
                .ptx()
                .contains("__cuda_inline_fault"),
        )
    };
    assert_eq!(
        [
            is_checked(&gather())?,
            is_checked(&unchecked())?,
            is_checked(&double())?
        ],
        [true, false, cfg!(debug_assertions)]
    );
    Ok(())
}

#[test]
fn a_safe_call_quotes_the_broken_condition() -> Result<()> {
    let mut y = [0; 4];
    add::<i32, 2>().emulate_call((&[1, 2, 3, 4], &mut y))?;
    assert_eq!(y, [2, 4, 6, 8]);
    let unequal = add::<i32, 2>().emulate_call((&[1], &mut y));
    assert_fails(
        unequal,
        &["requires `x.len() == y.len()`, where `x.len()` is 1 and `y.len()` is 4"],
    );
    assert_fails(
        add::<i32, 3>().emulate_call((&[0; 4], &mut y)),
        &["`y.len() % N == 0`", "`N` is 3"],
    );
    assert_fails(
        add::<i32, 0>().emulate_call((&[0; 4], &mut y)),
        &["divides by zero"],
    );
    assert_fails(
        add::<i32, 2>()
            .define("N", 1)
            .emulate_call((&[0; 4], &mut y)),
        &["no safe call"],
    );
    Ok(())
}

#[test]
fn no_operator_of_a_condition_wraps() -> Result<()> {
    #[kernel(unsafe(
        grid = Grid::new(1, 1),
        requires(x.len() == n << up >> down, -sign != -1, (n * 2, 0).0 >= n)
    ))]
    fn shifted(n: usize, up: u32, down: i32, sign: i32, x: &[u8]) {
        cuda! {}
    }
    let call = |n, up, down, sign, x: &[u8]| shifted().emulate_call((n, up, down, sign, x));
    call(3, 2, 1, 0, &[0; 6])?;
    assert_fails(
        call(4, 62, 0, 0, &[]),
        &["`x.len() == n << up >> down` overflows"],
    );
    assert_fails(call(0, 0, 64, 0, &[]), &["overflows", "`down` is 64"]);
    assert_fails(
        call(0, 0, 0, i32::MIN, &[]),
        &["overflows", "`sign` is -2147483648"],
    );
    assert_fails(
        call(usize::MAX, 0, 63, 0, &[0]),
        &["(n * 2, 0).0 >= n` overflows"],
    );
    Ok(())
}

#[test]
fn structs_come_from_blocks_and_headers() -> Result<()> {
    let (range, point, v) = (
        shapes::Range2 { low: 0, high: 10 },
        shapes::Point { x: 3.0, y: 100.0 },
        float2::new(0.0, 0.5),
    );
    let mut out = [0.0; 2];
    measure().emulate_call((
        Image {
            width: 2,
            height: 1,
        },
        range,
        point,
        v,
        f16::ONE,
        &mut out,
    ))?;
    assert_eq!(out[0], 113.5);
    let wrapping = Image {
        width: 2,
        height: (1 << 31) + 1,
    };
    assert_fails(
        measure().emulate_call((wrapping, range, point, v, f16::ONE, &mut out)),
        &["overflows", "`image.width` is 2"],
    );

    let mut points = [point];
    double().emulate(one(), (&mut points,))?;
    assert_eq!(points[0].x, 6.0);
    Ok(())
}

#[test]
fn rusts_literals_and_usual_names_work() -> Result<()> {
    #[kernel(instance(), launch_bounds(1_024), unsafe(grid = Grid::new(1, BLOCK)))]
    fn last<const BLOCK: usize>(rows: &mut [[u32; 2usize]]) {
        cuda! { if (threadIdx.x == BLOCK - 1) rows[0][1] = threadIdx.x; }
    }
    let mut rows = [[0; 2]];
    last::<8>().emulate_call((&mut rows,))?;
    assert_eq!(rows, [[0, 7]]);
    Ok(())
}

#[test]
fn a_checked_index_is_an_integer_too() -> Result<()> {
    #[kernel(instance(), check_bounds(true))]
    fn mark<I>(at: I, x: &mut [u32]) {
        cuda! { x[at] = 1; }
    }
    mark::<u8>().compile("sm_90")?;
    assert_fails(mark::<f32>().compile("sm_90"), &["integral"]);
    Ok(())
}
