//! Rust values that become C++ text keep their value and their kind.

use std::fmt::{self, Display};
use std::sync::Arc;

use cuda_inline::{F8E4M3, Result, bf16, cuda, f16};

use crate::{assert_fails, one};

cuda! {
    #![instance()]
    #![nvrtc("-DV=1.0", "-DN=1")]
    __global__ void probe(double* out) {
        constexpr auto value = V;
        out[0] = value;
        out[1] = 1 / V;
        out[2] = sizeof(V);
        out[3] = 0-V;
    }
    __global__ void sized(float* out) {
        int array[N] = {};
        out[0] = array[0];
        #if N > 2
        out[0] = sizeof array;
        #endif
        out[1] = 1 / V;
    }
    template <class T> __device__ T larger(T a, T b) { return a > b ? a : b; }
    __global__ void beside_a_double(double* out) { *out = larger(*out, V); }
    template <long long Low, unsigned long long High>
    __global__ void extremes(double* out) { out[0] = Low; out[1] = High; }
}

/// The macro's value, its reciprocal, its size and its negation.
fn seen(value: impl Display) -> [f64; 4] {
    let mut out = [7.0; 4];
    let kernel = probe().define("V", value);
    kernel.emulate(one(), (&mut out,)).unwrap();
    out
}

#[track_caller]
fn assert_same(seen: [f64; 4], expected: [f64; 4]) {
    assert_eq!(format!("{seen:?}"), format!("{expected:?}"));
}

#[test]
fn an_f32_is_a_float() {
    let finite = [2.5, 2.0, -0.0, -3.0, 0.1, 1e-45, 7.038531e-26, f32::MAX];
    let others = [f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    for value in finite.into_iter().chain(others) {
        let expected = [value, 1.0 / value, 4.0, 0.0 - value];
        assert_same(seen(value), expected.map(f64::from));
    }
}

#[test]
fn an_f64_is_a_double() {
    let finite = [2.0, -0.0, 0.1, 5e-324, 1e19, f64::MIN];
    for value in finite.into_iter().chain([f64::NEG_INFINITY, f64::NAN]) {
        assert_same(seen(value), [value, 1.0 / value, 8.0, 0.0 - value]);
    }
}

#[test]
#[allow(clippy::needless_borrows_for_generic_args)]
fn a_float_stays_one_behind_a_pointer_or_in_a_narrow_type() {
    let float = [2.0, 0.5, 4.0, -2.0];
    assert_same(seen(&&mut 2.0f32), float);
    assert_same(seen(Arc::new(Box::new(2.0f32))), float);
    assert_same(seen(f16::from_f32(2.0)), float);
    assert_same(seen(bf16::from_f32(2.0)), float);
    assert_same(seen(F8E4M3::from_f32(2.0)), float);
    assert_same(seen(&2.0f32 as &dyn Display), [2.0, 0.5, 8.0, -2.0]);
}

#[test]
fn any_other_value_is_its_text() {
    struct Lanes<T>(T);
    impl<T> Display for Lanes<T> {
        fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(formatter, "{}", 8 / size_of::<T>())
        }
    }
    let int = [2.0, 0.0, 4.0, -2.0];
    assert_same(seen(2usize), int);
    assert_same(seen("2"), int);
    assert_same(seen(format_args!("{}", 2.0)), int);
    assert_same(seen(Lanes(0.0f32)), int);
    assert_same(seen("010"), [8.0, 0.0, 4.0, -8.0]);
    assert_same(seen("0.5f"), [0.5, 2.0, 4.0, -0.5]);
    assert_same(seen(true), [1.0, 1.0, 1.0, -1.0]);
}

#[test]
fn an_extreme_integer_keeps_its_value() -> Result<()> {
    let low = i128::from(i64::MIN);
    let high = i128::from(u64::MAX);
    // Windows has no `__int128`.
    let wider = [low - 1, -high, i128::MIN]
        .into_iter()
        .filter(|_| !cfg!(windows));
    for value in [-1, i32::MIN.into(), low, high].into_iter().chain(wider) {
        assert_eq!(seen(value)[0], value as f64, "{value}");
    }
    let mut out = [0.0; 2];
    extremes::<{ i64::MIN }, { u64::MAX }>().emulate(one(), (&mut out,))?;
    assert_eq!(out, [low as f64, high as f64]);
    Ok(())
}

#[test]
fn only_a_float_that_cannot_compile_becomes_its_digits() -> Result<()> {
    let mut out = [0.0; 2];
    let kernel = sized().define("N", 4.0f32).define("V", 2.0f32);
    kernel.emulate(one(), (&mut out,))?;
    assert_eq!(out, [16.0, 0.5]);
    assert_fails(sized().define("N", 4.5).compile("sm_90"), &["integral"]);

    let mut out = [1.0];
    let kernel = beside_a_double().define("V", 2.5f32);
    kernel.emulate(one(), (&mut out,))?;
    assert_eq!(out, [2.5]);
    Ok(())
}
