use cuda_inline::cudarc::driver::{CudaContext, LaunchConfig, sys};
use cuda_inline::{Error, Grid, Null, Result, TensorMap, cuda, preload_all};

use crate::{add, assert_fails, copy, saxpy, stream, turn};

cuda! {
    #![instance()]
    #![shared_bytes(staged = "sizeof(Stage<N>)")]

    __global__ void __launch_bounds__(96) narrow(int* threads) { *threads = blockDim.x; }

    __global__ void both_shared(int last, int* out) {
        __shared__ volatile int fixed[8192];
        extern __shared__ int dynamic[];
        fixed[last % 8192] = 1;
        ((volatile int*)dynamic)[last] = 2;
        *out = fixed[last % 8192] + ((volatile int*)dynamic)[last];
    }

    template <int N> struct Stage { double values[N]; };
    template <int N> __global__ void staged(unsigned* bytes) {
        asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(*bytes));
    }

    #if __CUDA_ARCH__ < 800
    __global__ void old_only(int* x) { *x = 1; }
    #endif
}

cuda! {
    #include <cooperative_groups.h>

    __global__ void count_then_read(int* count, int* seen) {
        if (threadIdx.x == 0) atomicAdd(count, 1);
        cooperative_groups::this_grid().sync();
        if (threadIdx.x == 0) seen[blockIdx.x] = *count;
    }
}

cuda! {
    #![arch(sm_90a)]
    #include <cuda.h>

    __device__ int cluster_size() {
        int size;
        asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
        return size;
    }
    __global__ void any_cluster(int* sizes) { sizes[blockIdx.x] = cluster_size(); }
    __global__ void __cluster_dims__(2, 1, 1) paired(int* sizes) { sizes[blockIdx.x] = cluster_size(); }

    __global__ void specific(int* out) {
        asm volatile("wgmma.fence.sync.aligned;");
        *out = 90;
    }

    /// Notes in x[2] whether the next kernel has started, and leaves its result last.
    __global__ void early(volatile int* x) {
        cudaTriggerProgrammaticLaunchCompletion();
        for (long long start = clock64(); !x[1] && clock64() - start < 1000000000;) {}
        x[2] = x[1];
        x[0] = 7;
    }
    __global__ void dependent(volatile int* x) {
        x[1] = 1;
        cudaGridDependencySynchronize();
        x[0] = x[0] * 2;
    }

    __global__ void store_tile(const __grid_constant__ CUtensorMap map, int x, int y) {
        __shared__ alignas(128) int tile[8];
        for (int i = 0; i < 8; i++) tile[i] = i + 1;
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
        asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
            :: "l"(&map), "r"(x), "r"(y), "r"((unsigned)__cvta_generic_to_shared(tile)) : "memory");
        asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
    }
}

fn is_hopper() -> bool {
    stream().context().compute_capability().unwrap() == (9, 0)
}

#[test]
fn a_block_fits_its_kernel() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut threads = stream.alloc_zeros::<i32>(1)?;
    unsafe { narrow().launch(Grid::covering(1000), (&mut threads,)) }?;
    assert_eq!(stream.clone_dtoh(&threads)?, [96]);
    assert_eq!(narrow().max_threads(stream.context())?, 96);
    let config = LaunchConfig::for_num_elems(1000);
    assert_fails(
        unsafe { narrow().launch(config, (&mut threads,)) },
        &["`narrow`", "1024", "96"],
    );
    Ok(())
}

#[test]
fn mistakes_are_errors() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut x = stream.alloc_zeros::<i32>(1)?;
    unsafe { add().launch(Grid::covering(0), (&mut x, 1)) }?;
    assert_eq!(stream.clone_dtoh(&x)?, [0]);
    assert_fails(
        unsafe { add().launch(Grid::new(1, 1), (Null, 1)) },
        &[".on(&stream)"],
    );
    assert_fails(
        unsafe { add().launch(Grid::covering(-1), (&mut x, 1)) },
        &["-1"],
    );
    assert!(matches!(
        cuda_inline::context(99),
        Err(Error::NoDevice { .. })
    ));
    if stream.context().compute_capability()?.0 >= 8 {
        assert_fails(
            unsafe { old_only().launch(Grid::new(1, 1), (&mut x,)) },
            &["sm_", "__CUDA_ARCH__ < 800"],
        );
    }
    Ok(())
}

/// A second GPU cannot be counted on, and a second context takes the same path.
#[test]
fn a_buffer_from_another_context_is_refused() -> Result<()> {
    let _turn = turn();
    let (stream, mut raw) = (stream(), std::ptr::null_mut());
    let device = stream.context().cu_device();
    let other = unsafe {
        sys::cuCtxCreate_v4(&mut raw, std::ptr::null_mut(), 0, device).result()?;
        CudaContext::from_raw_context(0, device, raw)?.default_stream()
    };
    let (mut there, mut here) = (other.alloc_zeros::<i32>(1)?, stream.alloc_zeros::<i32>(1)?);
    assert_fails(
        unsafe { copy().launch(Grid::new(1, 1), (&there, &mut here)) },
        &["argument 1", "another context of GPU 0"],
    );
    unsafe { add().launch(Grid::new(1, 1), (&mut here, 1)) }?;
    unsafe { add().launch(Grid::new(1, 1), (&mut there, 2)) }?;
    assert_eq!(
        (stream.clone_dtoh(&here)?[0], other.clone_dtoh(&there)?[0]),
        (1, 2)
    );
    Ok(())
}

#[test]
fn shared_memory_opts_in_counting_the_static() -> Result<()> {
    let _turn = turn();
    let (stream, one) = (stream(), Grid::new(1, 1));
    let mut out = stream.alloc_zeros::<i32>(1)?;
    unsafe { both_shared().launch(one.shared_bytes(30_000), (7499, &mut out)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [3]);
    assert_fails(
        unsafe { both_shared().launch(one.shared_bytes(1 << 20), (0, &mut out)) },
        &["1048576", "32768"],
    );

    let mut bytes = stream.alloc_zeros::<u32>(1)?;
    unsafe { staged::<7000>().launch(one, (&mut bytes,)) }?;
    assert_eq!(stream.clone_dtoh(&bytes)?, [56_000]);
    Ok(())
}

#[test]
fn a_cooperative_grid_is_resident() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let occupancy = count_then_read().occupancy(stream.context(), 256, 0)?;
    assert!(
        occupancy.fraction > 0.0 && occupancy.fraction <= 1.0,
        "{occupancy:?}"
    );
    let blocks = occupancy.resident_blocks / occupancy.blocks_per_multiprocessor;
    let (mut count, mut seen) = (
        stream.alloc_zeros::<i32>(1)?,
        stream.alloc_zeros::<i32>(blocks as usize)?,
    );
    unsafe {
        count_then_read().launch(
            Grid::new(blocks, 256).cooperative(),
            (&mut count, &mut seen),
        )
    }?;
    assert_eq!(
        stream.clone_dtoh(&seen)?,
        vec![blocks as i32; blocks as usize]
    );
    let too_many = Grid::new(occupancy.resident_blocks + 1, 256).cooperative();
    let limit = format!("only {}", occupancy.resident_blocks);
    assert_fails(
        unsafe { count_then_read().launch(too_many, (&mut count, &mut seen)) },
        &[&limit],
    );
    Ok(())
}

#[test]
#[ignore = "needs a real GPU, for clusters and tensor maps"]
fn hopper_launches_run_on_hopper_alone() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    let mut out = stream.alloc_zeros::<i32>(16)?;
    let specific = unsafe { specific().launch(Grid::new(1, 128), (&mut out,)) };
    if !is_hopper() {
        assert_fails(specific, &["sm_90a"]);
        return Ok(());
    }
    specific?;
    assert_eq!(stream.clone_dtoh(&out)?[0], 90);
    for size in [4, 16] {
        unsafe { any_cluster().launch(Grid::new(16, 32).cluster(size), (&mut out,)) }?;
        assert_eq!(stream.clone_dtoh(&out)?, [size; 16]);
    }
    unsafe { paired().launch(Grid::covering(15).block(1), (&mut out,)) }?;
    assert_eq!(stream.clone_dtoh(&out)?, [2; 16]);

    preload_all(stream.context(), &[&early(), &dependent()])?;
    stream.memset_zeros(&mut out)?;
    unsafe { early().launch(Grid::new(1, 1), (&mut out,)) }?;
    unsafe { dependent().launch(Grid::new(1, 1).overlap_previous(), (&mut out,)) }?;
    let seen = stream.clone_dtoh(&out)?;
    assert_eq!(seen[0], 14);
    // The sanitizer runs one kernel at a time.
    let is_sanitized = std::env::vars().any(|(name, _)| name.starts_with("NV_SANITIZER"));
    assert!(seen[2] == 1 || is_sanitized, "the kernels did not overlap");

    let mut matrix = stream.alloc_zeros::<i32>(24)?;
    let mut map = TensorMap::builder(&mut matrix, &[8, 3], &[4, 2]).build()?;
    unsafe { store_tile().launch(Grid::new(1, 1), (&mut map, 4, 1)) }?;
    let expected = [[0; 8], [0, 0, 0, 0, 1, 2, 3, 4], [0, 0, 0, 0, 5, 6, 7, 8]];
    assert_eq!(stream.clone_dtoh(&matrix)?, expected.as_flattened());
    Ok(())
}

#[test]
fn the_raw_handle_launches() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    preload_all(
        stream.context(),
        &[&add(), &copy(), &saxpy(), &staged::<1>()],
    )?;
    let (x, mut amount) = (stream.alloc_zeros::<i32>(1)?, 5);
    let mut address = cuda_inline::Ptr::of(&x);
    let parameters = &mut [(&raw mut address).cast(), (&raw mut amount).cast()];
    let (function, one) = (add().raw_function(stream.context())?, (1, 1, 1));
    unsafe {
        cuda_inline::cudarc::driver::result::launch_kernel(
            function,
            one,
            one,
            0,
            stream.cu_stream(),
            parameters,
        )
    }?;
    assert_eq!(stream.clone_dtoh(&x)?, [5]);
    Ok(())
}
