//! What kernels share stays shared, also where `define` or a template would compile them apart.

use cuda_inline::{Result, cuda};

use crate::{assert_fails, one};

mod counted {
    cuda_inline::cuda! {
        #![nvrtc("-DCOUNT=0", "-DTABLE=0")]
        #if COUNT
        __device__ int calls;
        #define NEXT ++calls
        #elif TABLE
        __device__ const int squares[] = {0, 1, 4, 9};
        #define NEXT squares[y[0]]
        #else
        #define NEXT 0
        #endif
        __global__ void a(int* y) { y[0] = NEXT; }
        __global__ void b(int* y) { y[1] = NEXT; }
    }
}

#[test]
fn a_variable_that_a_define_brings_is_never_split() -> Result<()> {
    let mut y = [0; 2];
    for expected in [1, 2] {
        counted::a().define("COUNT", 1).emulate(one(), (&mut y,))?;
        assert_eq!(y[0], expected);
    }
    let second = counted::b().define("COUNT", 1).emulate(one(), (&mut y,));
    assert_fails(second, &["the mutable variable `calls`", "`-D` flag"]);
    Ok(())
}

#[test]
fn a_constant_that_a_define_brings_may_have_copies() -> Result<()> {
    let mut y = [0; 2];
    y[0] = 1;
    counted::a().define("TABLE", 1).emulate(one(), (&mut y,))?;
    y[0] = 3;
    counted::b().define("TABLE", 1).emulate(one(), (&mut y,))?;
    assert_eq!(y, [3, 9]);
    Ok(())
}

cuda! {
    #![instance("choose<1>", "apply<1>")]
    typedef int (*Step)(int);
    __device__ int twice(int x) { return 2 * x; }
    __device__ int negated(int x) { return -x; }
    template <int N> __global__ void choose(unsigned long long* slot) { *(Step*)slot = N ? twice : negated; }
    template <int N> __global__ void apply(const unsigned long long* slot, int* x) { *x = (*(Step*)slot)(*x) + N; }
}

#[test]
fn a_function_pointer_passes_between_listed_instances_alone() -> Result<()> {
    let (mut slot, mut x) = ([0], [7]);
    choose::<1>().emulate(one(), (&mut slot,))?;
    apply::<1>().emulate(one(), (&slot, &mut x))?;
    assert_eq!(x, [15]);
    let unlisted = apply::<2>().emulate(one(), (&slot, &mut x));
    assert_fails(unlisted, &["function pointer", "#![instance"]);
    let unlisted = choose::<0>().emulate(one(), (&mut slot,));
    assert_fails(unlisted, &["function pointer", "#![instance"]);
    Ok(())
}

mod private_pointers {
    cuda_inline::cuda! {
        #![instance()]
        __device__ __noinline__ int up(int x) { return x + 1; }
        __device__ __noinline__ int down(int x) { return x - 1; }
        template <int N> __global__ void step(int* x) {
            int (*steps[])(int) = {up, down};
            *x = steps[*x & 1](*x) * N;
        }
    }
}

#[test]
fn unlisted_instances_may_keep_function_pointers_to_themselves() -> Result<()> {
    let mut x = [4];
    private_pointers::step::<1>().emulate(one(), (&mut x,))?;
    private_pointers::step::<3>().emulate(one(), (&mut x,))?;
    assert_eq!(x, [12]);
    Ok(())
}
