use std::sync::Arc;

use cuda_inline::cudarc::driver::sys::CUevent;
use cuda_inline::cudarc::driver::{CudaStream, SyncOnDrop};
use cuda_inline::{Buffer, Grid, Null, Ptr, ReadOnly, Result, bf16, cuda, f16, float4};

use crate::{copy, saxpy, stream, turn};

cuda! {
    #![instance()]
    #![nvrtc("-DSCALE=1")]
    #include <cuda_fp16.h>
    #include <cuda_bf16.h>

    enum class Mode : char { Keep, Negate };
    struct Job { Mode mode; double bias; const float* input; float4 weights; };
    struct Large { int values[4000]; };
    struct Twice { __device__ float operator()(float x) const { return 2 * x; } };

    __global__ void scalars(bool a, signed char b, short c, size_t d, __half e, __nv_bfloat16 f, double* out) {
        *out = a + b + c + (double)d + (float)e + (float)f;
    }
    __global__ void run(Job job, double* out) {
        *out = (job.mode == Mode::Negate ? -1 : 1) * job.input[1] * job.weights.w + job.bias;
    }
    __global__ void pointers(const int* maybe, int* forgot_const, const void* bytes, int** table, int* out) {
        *out = (maybe ? *maybe : -1) + *forgot_const + *(const unsigned char*)bytes + *table[1];
    }
    __global__ void large(const __grid_constant__ Large large, int* out) { *out = large.values[3999]; }
    template <class F> __global__ void apply(F f, float* x) { *x = f(*x) * SCALE; }
}

#[test]
fn views_and_shared_buffers_are_buffers() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let input: Vec<_> = (0..1000).map(|i| i as f32).collect();
    let (x, mut y) = (
        Arc::new(stream.clone_htod(&input)?),
        stream.alloc_zeros::<f32>(1000)?,
    );
    unsafe { saxpy().launch(Grid::covering(1000), (1000, 2.0, &x, &mut y)) }?;
    unsafe {
        saxpy().launch(
            Grid::covering(10),
            (10, 1.0, &x.slice(500..), &mut y.slice_mut(..10)),
        )
    }?;
    let expected: Vec<_> = input
        .iter()
        .map(|&i| 2.0 * i + if i < 10.0 { 500.0 + i } else { 0.0 })
        .collect();
    assert_eq!(stream.clone_dtoh(&y)?, expected);
    Ok(())
}

#[test]
fn values_arrive_whole() -> Result<()> {
    let _turn = turn();
    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut out = stream.alloc_zeros::<f64>(1)?;
    unsafe {
        scalars().launch(
            one,
            (
                true,
                -2,
                300,
                1 << 40,
                f16::from_f32(0.5),
                bf16::from_f32(0.25),
                &mut out,
            ),
        )
    }?;
    assert_eq!(stream.clone_dtoh(&out)?, [(1u64 << 40) as f64 + 299.75]);

    let input = stream.clone_htod(&[1f32, 3.0])?;
    let job = Job {
        mode: Mode::Negate,
        bias: 0.5,
        input: Ptr::of(&input),
        weights: float4::new(0.0, 0.0, 0.0, 2.0),
    };
    unsafe { run().launch(one, (job, &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [-5.5]);

    let mut out = stream.alloc_zeros::<i32>(1)?;
    unsafe {
        large().launch(
            one,
            (
                Large {
                    values: std::array::from_fn(|i| i as i32),
                },
                &mut out,
            ),
        )
    }?;
    assert_eq!(stream.clone_dtoh(&out)?, [3999]);
    Ok(())
}

#[test]
fn every_kind_of_pointer_arrives() -> Result<()> {
    let _turn = turn();
    let (stream, one) = (stream(), Grid::new(1, 1));
    let (x, mut out) = (
        stream.clone_htod(&[10, 200])?,
        stream.alloc_zeros::<i32>(1)?,
    );
    let table = stream.clone_htod(&[Ptr::null(), Ptr::of(&x).offset(1)])?;
    unsafe { pointers().launch(one, (Null, ReadOnly(&x), &x, ReadOnly(&table), &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [219]);
    unsafe { pointers().launch(one, (Some(&x), Ptr::of(&x), &x, Ptr::of(&table), &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [230]);
    Ok(())
}

#[test]
fn a_functor_and_a_define_specialise_a_template() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.clone_htod(&[1f32])?;
    unsafe { apply::<Twice>().launch(Grid::new(1, 1), (Twice::default(), &mut x)) }?;
    unsafe {
        apply::<Twice>()
            .define("SCALE", 5)
            .launch(Grid::new(1, 1), (Twice::default(), &mut x))
    }?;
    assert_eq!(stream.clone_dtoh(&x)?, [20.0]);
    Ok(())
}

/// Memory that cudarc does not manage.
struct Raw(u64, Arc<CudaStream>);

// SAFETY: the test makes it from one live `i32`.
unsafe impl Buffer for Raw {
    type Element = i32;

    fn len(&self) -> usize {
        1
    }

    fn stream(&self) -> &Arc<CudaStream> {
        &self.1
    }

    fn acquire<'a>(&'a self, _: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
        (self.0, SyncOnDrop::Record(None))
    }

    fn write_event(&self, _: &CudaStream) -> Option<CUevent> {
        None
    }
}

#[test]
fn another_allocators_memory_is_a_buffer() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let (owner, mut out) = (stream.clone_htod(&[7])?, stream.alloc_zeros::<i32>(1)?);
    let raw = Raw(Ptr::of(&owner).address(), stream.clone());
    unsafe { copy().launch(Grid::new(1, 1), (&raw, &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [7]);
    Ok(())
}
