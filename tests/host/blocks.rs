//! The ways to write a block.

use cuda_inline::{Grid, Null, Result, cuda};

use crate::one;

cuda! {
    //! A block may have docs of its own.
    #![nvrtc("--use_fast_math", "-D", "BASE=100")]
    #![vis(pub(crate))]

    #define TWICE(x) (2 * (x))
    #define NOT_A_CALL (BASE)

    __device__ float halve(float x) { return x / 2.f; }

    __global__ void spellings(unsigned, float const* __restrict__, float[]);

    /// A comment that ends in a backslash \
    /// ```
    /// is not Rust
    /// ```
    __global__ void __launch_bounds__(64) spellings(unsigned n, float const* __restrict__ x, float y[]) {
        #pragma unroll 2
        for (unsigned i = 0; i < n; i++) y[i] = halve(x[i]) + TWICE(1) + NOT_A_CALL;
    }

    __global__ void norm(long unsigned int a, short int b, char c, int* out) { *out = a + b + c; }
    static __global__ void match(int self, int* type) { *type = type ? self : 0; }
    extern "C" __global__ void nothing() {}

    namespace outer { namespace inner {
        struct Pair { int first, second; };
        __global__ void sum(Pair pair, int* out) { *out = pair.first + pair.second; }
    } }
}

#[test]
fn usual_spellings_are_typed() -> Result<()> {
    let (mut y, mut out) = ([0.0; 2], [0]);
    spellings().emulate(one(), (2, &[2.0, 4.0], &mut y))?;
    assert_eq!(y, [103.0, 104.0]);
    norm().emulate(one(), (1, 2, 3, &mut out))?;
    assert_eq!(out, [6]);
    r#match().emulate(one(), (7, &mut out))?;
    assert_eq!(out, [7]);
    outer::inner::sum().emulate(
        one(),
        (
            outer::inner::Pair {
                first: 4,
                second: 5,
            },
            &mut out,
        ),
    )?;
    assert_eq!(out, [9]);
    nothing().emulate(one(), ())
}

#[test]
fn a_string_holds_what_rust_cannot_lex() -> Result<()> {
    cuda! { r#"
        #define FILL(T, value) \
            extern"C" __global__ void fill_##T(T* x) { *x = value; }
        FILL(int, 1'000)
        FILL(float, 0x1.8p3f)
    "# }
    let (mut int, mut float) = ([0], [0.0]);
    fill_int().emulate(one(), (&mut int,))?;
    fill_float().emulate(one(), (&mut float,))?;
    assert_eq!((int, float), ([1000], [12.0]));
    Ok(())
}

#[test]
fn macro_rules_can_stamp_and_forward_blocks() -> Result<()> {
    macro_rules! stamp {
        ($name:ident, $ty:ident, $n:literal, $value:expr) => {
            cuda! {
                #define COUNT $n
                #include <stdint.h>
                __global__ void $name($ty* x) {
                    #pragma unroll $n
                    for (int i = 0; i < COUNT; i++) x[i] = $value + 1.f;
                }
            }
        };
    }
    macro_rules! forward {
        ($($tokens:tt)*) => { cuda! { $($tokens)* } };
    }
    stamp!(first, float, 2, 2 * i);
    stamp!(second, int32_t, 1, 7);
    forward! {
        #define ANSWER (6 * 7)
        __global__ void third(int* x) { *x = ANSWER; }
    }
    let (mut a, mut b, mut c) = ([0.0; 2], [0], [0]);
    first().emulate(one(), (&mut a,))?;
    second().emulate(one(), (&mut b,))?;
    third().emulate(one(), (&mut c,))?;
    assert_eq!((a, b, c), ([1.0, 3.0], [8], [42]));
    Ok(())
}

#[test]
fn an_expression_from_macro_rules_stays_one_operand() -> Result<()> {
    macro_rules! tripled {
        ($value:expr) => {
            cuda! { __global__ void triple(int* x) { *x = $value * 3; } }
        };
    }
    tripled!(1 + 1);
    let mut out = [0];
    triple().emulate(one(), (&mut out,))?;
    assert_eq!(out, [6]);
    Ok(())
}

#[test]
fn generated_generics_hide_no_type() -> Result<()> {
    cuda! {
        struct TaskArg { int id; };
        __global__ void run(TaskArg first, TaskArg* task) { *task = first; }
    }
    let mut tasks = [TaskArg::default()];
    run().emulate(one(), (TaskArg { id: 4 }, &mut tasks))?;
    assert_eq!(tasks[0].id, 4);
    Ok(())
}

#[test]
fn arity_has_no_limit() -> Result<()> {
    cuda! { r#"
        #define TEN(p) int p##0, int p##1, int p##2, int p##3, int p##4, int p##5, int p##6, int p##7, int p##8, int p##9
        __global__ void many(TEN(a), TEN(b), TEN(c), TEN(d), const int* unused, int* out) { *out = a0 + d9; }
    "# }
    let mut out = [0];
    #[rustfmt::skip]
    many().emulate(Grid::covering(1).block(1), (
        1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
        0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, Null, &mut out,
    ))?;
    assert_eq!(out, [3]);
    Ok(())
}

#[test]
fn a_handle_is_plain_data_and_leaves_its_name_free() {
    fn is_plain<T: Copy + Send + Sync + 'static>(_: T) {}
    let nothing: NothingKernel = nothing();
    is_plain(nothing);
    assert_eq!(nothing.name(), "nothing");
}

#[test]
fn the_hash_ignores_indentation_but_not_code() {
    mod a {
        cuda_inline::cuda! {
            __global__ void k(int* x) {
                *x = 1;
            }
        }
    }
    #[rustfmt::skip]
    mod b {
        cuda_inline::cuda! {
    __global__ void k(int* x) {

    *x = 1;
    }
        }
    }
    mod c {
        cuda_inline::cuda! {
            __global__ void k(int* x) {
                *x = 2;
            }
        }
    }
    assert_eq!(a::k().source_hash(), b::k().source_hash());
    assert_ne!(a::k().source_hash(), c::k().source_hash());
}
