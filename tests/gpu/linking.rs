use cuda_inline::{Grid, Result, cuda};

use crate::{stream, turn};

macro_rules! descending {
    ($module:ident $(, $flag:literal)?) => {
        mod $module {
            cuda_inline::cuda! {
                #![nvrtc($($flag)?)]
                __global__ void descend(int depth, int* seen) {
                    seen[depth] = depth + 1;
                    if (depth > 0) descend<<<1, 1>>>(depth - 1, seen);
                }
            }
        }
    };
}

descending!(plain);
descending!(optimised, "-dlto");

cuda! {
    #![link("triple.ptx")]
    extern "C" __device__ int triple(int x);
    __global__ void tripled(int* x) { *x = triple(*x); }
}

#[test]
#[ignore = "needs a real GPU, for child launches"]
fn a_kernel_launches_a_child() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (mut a, mut b) = (stream.alloc_zeros::<i32>(4)?, stream.alloc_zeros::<i32>(4)?);
    unsafe { plain::descend().launch(Grid::new(1, 1), (3, &mut a)) }?;
    unsafe { optimised::descend().launch(Grid::new(1, 1), (3, &mut b)) }?;
    assert_eq!(
        [stream.clone_dtoh(&a)?, stream.clone_dtoh(&b)?],
        [[1, 2, 3, 4]; 2]
    );
    Ok(())
}

#[test]
#[ignore = "needs a real GPU, to run linked code"]
fn a_kernel_calls_a_library() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[14])?;
    unsafe { tripled().launch(Grid::new(1, 1), (&mut x,)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [42]);
    Ok(())
}

mod ticketed {
    cuda_inline::cuda! {
        #![instance()]
        #![link("../host/files/counter.ptx")]
        #![instance("draw<1>", "draw<2>")]
        extern "C" __device__ int next_ticket();
        template <int N> __global__ void draw(int* x) { *x = N * next_ticket(); }
        template <int N> __global__ void set(int* x) { *x = N; }
    }
}

#[test]
#[ignore = "needs a real GPU, to run linked code"]
fn a_librarys_variable_is_never_split() -> Result<()> {
    let _turn = turn();
    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut x = stream.alloc_zeros(1)?;
    unsafe { ticketed::draw::<1>().launch(one, (&mut x,)) }?;
    unsafe { ticketed::draw::<2>().launch(one, (&mut x,)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [2]);
    let unlisted = unsafe { ticketed::draw::<3>().launch(one, (&mut x,)) };
    crate::assert_fails(unlisted, &["the mutable variable `counter`"]);
    unsafe { ticketed::set::<5>().launch(one, (&mut x,)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [5]);
    Ok(())
}

macro_rules! project {
    ($module:ident $(, $flag:literal)?) => {
        mod $module {
            cuda_inline::cuda! {
                #![nvrtc($($flag)?)]
                #![link("../host/files/linked/scale.cu", "../host/files/linked/offset.cu")]
                #include "../host/files/linked/apply.cu"
            }
        }
    };
}

project!(apart);
project!(together, "-dlto");

#[test]
fn source_files_are_linked_and_each_keeps_its_own_statics() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    macro_rules! check {
        ($($module:ident),+) => {$(
            let (mut x, mut told) = (stream.clone_htod(&[1.0f32, 1.0])?, stream.clone_htod(&[0])?);
            for at in 0..2 {
                unsafe { $module::apply().launch(Grid::new(1, 1), (&mut x.slice_mut(at..),)) }?;
            }
            unsafe { $module::tell().launch(Grid::new(1, 1), (&mut told,)) }?;
            assert_eq!(stream.clone_dtoh(&x)?, [62.0 * 2.0 + 2.0, 64.0 * 3.0 + 4.0]);
            assert_eq!(stream.clone_dtoh(&told)?, [103]);
        )+};
    }
    check!(apart, together);
    Ok(())
}

#[test]
fn a_linked_function_rounds_apart_and_sees_a_define() -> Result<()> {
    cuda! {
        #![link("../host/files/linked/third.cu")]
        __device__ float part(float x);
        __global__ void less_one(float* x) { *x = part(*x) - 1; }
    }
    let _turn = turn();
    let stream = stream();
    // Fused, as it would be in one unit, the first is 3e-8.
    for (kernel, expected) in [(less_one(), 0.0), (less_one().define("DIVISOR", 2), 0.5)] {
        let (mut x, mut on_host) = (stream.clone_htod(&[3.0f32])?, [3.0]);
        unsafe { kernel.launch(Grid::new(1, 1), (&mut x,)) }?;
        kernel.emulate(Grid::new(1, 1), (&mut on_host,))?;
        assert_eq!([stream.clone_dtoh(&x)?[0], on_host[0]], [expected; 2]);
    }
    Ok(())
}

#[test]
fn instantiations_pasted_names_and_calls_back_are_linked() -> Result<()> {
    cuda! {
        #![link("../host/files/linked/generic.cu")]
        #include "../host/files/linked/generic.cuh"
        __device__ int TWICE(int)(int x);
        __device__ int callback(int x) { return 10 * x; }
        __global__ void use_all(int* x) {
            Sum<int> sum{1};
            sum.add(4);
            int values[] = {square(3), int(square(3.f)), sum.total, TWICE(int)(4), call_back(3)};
            for (int value : values) *x++ = value;
        }
    }
    let _turn = turn();
    let stream = stream();
    let mut x = stream.alloc_zeros::<i32>(5)?;
    unsafe { use_all().launch(Grid::new(1, 1), (&mut x,)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [9, -3, 5, 8, 31]);
    Ok(())
}
