//! Templates, instances and defines.

use cuda_inline::{Result, cuda, f16};

use crate::{assert_fails, one};

cuda! {
    #![instance()]
    #![instance("fill<float, 3>")]
    #![instance(sum3 = "sum<int, int, int>", widen = "widen<short>")]
    #![instance(pick_int = "pick(int*)", pick_float = "pick(float*)")]

    template <class T, int N> __global__ void fill(T* x) { *x = N; }

    struct Square { __device__ float operator()(float x) const { return x * x; } };
    template <class T> struct Offset { T by; __device__ T operator()(T x) const { return x + by; } };
    template <class F> __global__ void apply(F f, float* x) { *x = f(*x); }

    template <class T, int N> struct Row { T values[N]; };
    template <class T, int N> __global__ void last(Row<T, N> row, T* out) { *out = row.values[N - 1]; }

    enum class Sign { Plus = 1, Minus = -1 };
    template <Sign S, bool Twice> __global__ void sign(int* x) { *x = (int)S * (Twice ? 2 : 1); }

    template <class... Ts> __global__ void sum(int* out, Ts... values) { *out = (values + ...); }
    template <class T> struct Wider;
    template <> struct Wider<short> { using type = long long; };
    template <class T> __global__ void widen(T x, typename Wider<T>::type* out) { *out = x; }
    __global__ void pick(int* x) { *x = 1; }
    __global__ void pick(float* x) { *x = 2; }

    template <class T> __global__ void only_for_numbers(T* x) { *x = *x + 1; }
}

cuda! {
    #![nvrtc("-DFROM_FLAG=1", "-DELEMENT=int")]
    #ifndef TILE
    #define TILE 32
    #endif
    #define FIXED 1
    __global__ void tuned(ELEMENT* x) { *x = TILE + FROM_FLAG * FIXED; }
}

#[test]
fn generics_choose_the_instance() -> Result<()> {
    let (mut a, mut b, mut c) = ([0f32], [f16::ZERO], [0]);
    for (kernel, expected) in [(fill::<f32, 3>(), 3.0), (fill::<f32, { -4 }>(), -4.0)] {
        kernel.emulate(one(), (&mut a,))?;
        assert_eq!(a, [expected]);
    }
    fill::<f16, 5>().emulate(one(), (&mut b,))?;
    assert_eq!(b, [f16::from_f32(5.0)]);
    sign::<{ Sign::Minus.0 }, true>().emulate(one(), (&mut c,))?;
    assert_eq!(c, [-2]);
    last::<i32, 2>().emulate(one(), (Row { values: [1, 8] }, &mut c))?;
    assert_eq!(c, [8]);
    assert_eq!(fill::<u8, 1>().name(), "fill<unsigned char, 1>");
    Ok(())
}

#[test]
fn functors_are_template_arguments() -> Result<()> {
    let mut x = [3.0];
    apply::<Square>().emulate(one(), (Square::default(), &mut x))?;
    apply().emulate(one(), (Offset { by: 0.5f32 }, &mut x))?;
    assert_eq!(x, [9.5]);
    Ok(())
}

#[test]
fn a_named_instance_reaches_what_generics_cannot() -> Result<()> {
    let (mut int, mut long, mut float) = ([0], [0], [0.0]);
    sum3().emulate(one(), (&mut int, 1, 2, 3))?;
    assert_eq!(int, [6]);
    widen().emulate(one(), (-7, &mut long))?;
    pick_int().emulate(one(), (&mut int,))?;
    pick_float().emulate(one(), (&mut float,))?;
    assert_eq!((long, int, float), ([-7i64], [1], [2.0]));
    Ok(())
}

#[test]
fn an_unlisted_instance_fails_at_its_line() {
    let parts = ["only_for_numbers<Square>", "no operator", "templates.rs"];
    assert_fails(only_for_numbers::<Square>().compile("sm_90"), &parts);
}

#[test]
fn define_sets_a_macro_that_has_a_default() -> Result<()> {
    let mut x = [0];
    tuned()
        .define("TILE", 8)
        .define("FROM_FLAG", 2)
        .define("TILE", 64)
        .emulate(one(), (&mut x,))?;
    assert_eq!(x, [66]);
    tuned().emulate(one(), (&mut x,))?;
    assert_eq!(x, [33]);
    assert_fails(
        tuned().define("TYLE", 1).compile("sm_90"),
        &["TYLE", "#ifndef"],
    );
    assert_fails(
        tuned().define("FIXED", 2).compile("sm_90"),
        &["overridden at", "templates.rs:"],
    );
    assert_fails(
        tuned().define("ELEMENT", "float").compile("sm_90"),
        &["must not change", "int* x", "sees (float*)"],
    );
    Ok(())
}
