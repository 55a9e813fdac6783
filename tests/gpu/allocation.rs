use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use cuda_inline::cudarc::driver::CudaContext;
use cuda_inline::{Arg, Grid, Holding, Program, Ptr, Result, cuda};

use crate::{new_stream, saxpy, turn};

struct Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

cuda! {
    #![instance()]
    __constant__ float step;
    template <class T, int N> __global__ void bump(T* y) { y[threadIdx.x] += N * step; }
}

#[test]
#[ignore = "needs a real GPU: the virtual one allocates as it runs a kernel"]
fn only_the_first_launch_allocates() -> Result<()> {
    let _turn = turn();
    for stream in [CudaContext::new(0)?.default_stream(), new_stream()] {
        let (x, mut y) = (
            stream.clone_htod(&[1f32; 32])?,
            stream.alloc_zeros::<f32>(32)?,
        );
        step().write(&stream, &1.0)?;
        let program =
            Program::new("__global__ void k(float* y) { y[threadIdx.x] += 1; }").kernel("k")?;
        let mut launches = || unsafe {
            let before = ALLOCATIONS.get();
            saxpy().launch(Grid::covering(32), (32, 1.0, &x, &mut y))?;
            let held = Holding(Ptr::of(&y), (&x, &mut y));
            saxpy().launch(Grid::covering(32), (32, 0.0, &x, held))?;
            bump::<f32, 2>().launch(Grid::new(1, 32).on(&stream), (&mut y,))?;
            program.launch(Grid::new(1, 32), [Arg::write(&mut y)])?;
            Result::<_>::Ok(ALLOCATIONS.get() - before)
        };
        assert_ne!(launches()?, 0);
        assert_eq!(launches()?, 0);
        assert_eq!(stream.clone_dtoh(&y)?, [8.0; 32]);
    }
    Ok(())
}
