//! Fixed blocks, clusters, green contexts and tensor maps, which sm_90 brought.

use std::sync::Arc;
use std::{mem, ptr};

use cuda_inline::cudarc::driver::{CudaContext, CudaStream, sys};
use cuda_inline::{Error, Grid, Result, Swizzle, TensorMap, cuda};

use crate::{assert_fails, stream, turn};

cuda! {
    #![arch(sm_90)]
    __global__ void __block_size__((512, 1, 1)) wide(unsigned* seen) { atomicAdd(seen, 1); }
    __global__ void __block_size__((16, 4, 1)) flat(unsigned* seen) { atomicAdd(seen, 1); }
    __global__ void __block_size__((64, 1, 1), (2, 1, 1)) paired(unsigned* seen) { atomicAdd(seen, 1); }
    __global__ void plain(unsigned* seen) { atomicAdd(seen, 1); }
    __global__ void __cluster_dims__(4, 1, 1) clustered(unsigned* seen) { atomicAdd(seen, 1); }
    __global__ void __cluster_dims__() any_cluster(unsigned* seen) { atomicAdd(seen, 1); }
}

/// How many threads the launch runs.
macro_rules! threads {
    ($kernel:ident, $grid:expr, $stream:expr) => {{
        let mut seen = $stream.alloc_zeros::<u32>(1)?;
        let launched = unsafe { $kernel().launch($grid, (&mut seen,)) };
        launched.and_then(|()| Ok($stream.clone_dtoh(&seen)?[0]))
    }};
}

#[test]
fn emulate_uses_a_fixed_block() -> Result<()> {
    let mut seen = [0];
    wide().emulate(Grid::covering(513), (&mut seen,))?;
    flat().emulate(Grid::new(2, (16, 4)), (&mut seen,))?;
    assert_eq!(seen, [1024 + 128]);
    let other = wide().emulate(Grid::new(1, 256), (&mut seen,));
    assert_fails(other, &["`__block_size__` is 512", "asks for 256"]);
    let clusters = paired().emulate(Grid::new(1, 64), (&mut seen,));
    assert_fails(clusters, &["clusters"]);
    Ok(())
}

#[test]
#[ignore = "needs a real sm_90 GPU, for clusters"]
fn a_grid_follows_a_fixed_block() -> Result<()> {
    let _turn = turn();
    let stream = stream();
    assert_eq!(threads!(wide, Grid::covering(1024), stream)?, 1024);
    assert_eq!(threads!(wide, Grid::new(2, 512), stream)?, 1024);
    assert_eq!(threads!(wide, Grid::new(2, 1), stream)?, 1024);
    assert_eq!(threads!(flat, Grid::covering(128), stream)?, 512);
    assert_eq!(threads!(paired, Grid::covering(256), stream)?, 256);
    assert_eq!(threads!(paired, Grid::covering(257), stream)?, 384);
    assert_eq!(threads!(paired, Grid::new(3, 64), stream)?, 384);
    assert_eq!(threads!(paired, Grid::new(4, 64).cluster(2), stream)?, 512);
    assert_fails(threads!(wide, Grid::new(2, 256), stream), &["is 512"]);
    assert_fails(
        threads!(paired, Grid::new(4, 64).cluster(4), stream),
        &["is 2"],
    );
    assert_eq!(wide().max_threads(stream.context())?, 512);
    Ok(())
}

fn green_stream(multiprocessors: u32) -> Result<Arc<CudaStream>> {
    let device = stream().context().cu_device();
    let kind = sys::CUdevResourceType::CU_DEV_RESOURCE_TYPE_SM;
    unsafe {
        let (mut all, mut part, mut rest) = (mem::zeroed(), mem::zeroed(), mem::zeroed());
        let (mut description, mut green, mut raw) =
            (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        sys::cuDeviceGetDevResource(device, &mut all, kind).result()?;
        sys::cuDevSmResourceSplitByCount(&mut part, &mut 1, &all, &mut rest, 0, multiprocessors)
            .result()?;
        sys::cuDevResourceGenerateDesc(&mut description, &mut part, 1).result()?;
        sys::cuGreenCtxCreate(&mut green, description, device, 1).result()?;
        sys::cuCtxFromGreenCtx(&mut raw, green).result()?;
        let context = CudaContext::from_raw_context(0, device, raw)?;
        // cudarc would destroy it as an ordinary context.
        mem::forget(context.clone());
        Ok(context.default_stream())
    }
}

#[test]
#[ignore = "needs a real sm_90 GPU, for clusters and green contexts"]
fn the_resident_blocks_are_the_most_that_can_cooperate() -> Result<()> {
    let _turn = turn();
    for stream in [stream(), green_stream(16)?] {
        macro_rules! check {
            ($kernel:ident, $threads:literal, $step:literal, $blocks_in_each:literal) => {
                let most = $kernel()
                    .occupancy(stream.context(), $threads, 0)?
                    .resident_blocks;
                let grid = |blocks| Grid::new(blocks, $threads).cooperative();
                assert_eq!(
                    threads!($kernel, grid(most), stream)?,
                    most * $threads * $blocks_in_each
                );
                assert_fails(threads!($kernel, grid(most + $step), stream), &["at once"]);
            };
        }
        check!(plain, 1024, 1, 1);
        check!(clustered, 1024, 4, 1);
        check!(clustered, 32, 4, 1);
        check!(paired, 64, 1, 2);
        let many = plain().occupancy(stream.context(), 32, 0)?.resident_blocks;
        let in_pairs = Grid::new(many, 32).cluster(2).cooperative();
        assert_fails(threads!(plain, in_pairs, stream), &["at once"]);
    }
    Ok(())
}

#[test]
#[ignore = "needs a real sm_90 GPU, for clusters and green contexts"]
fn a_cluster_refused_by_the_driver_says_why() -> Result<()> {
    let _turn = turn();
    let (whole, green) = (stream(), green_stream(16)?);
    assert_fails(
        threads!(any_cluster, Grid::new(2, 1), whole),
        &["`.cluster("],
    );
    let large = Grid::new(16, 1024).cluster(16);
    assert_fails(
        threads!(plain, large, green),
        &["16 blocks", "does not fit"],
    );
    Ok(())
}

#[test]
#[ignore = "needs a real sm_90 GPU, for tensor maps"]
fn a_tile_must_fit_in_shared_memory() -> Result<()> {
    let _turn = turn();
    let matrix = stream().alloc_zeros::<f32>(1 << 20)?;
    let build = |rows| TensorMap::builder(&matrix, &[1024, 1024], &[256, rows]).build();
    build(228)?;
    assert_fails(build(229), &["[256, 229] takes 234496 bytes", "233472"]);
    Ok(())
}

#[test]
#[ignore = "needs a real sm_90 GPU, for tensor maps"]
fn no_tensor_map_is_left_for_the_driver_to_refuse() -> Result<()> {
    let _turn = turn();
    let x = stream().alloc_zeros::<f32>(1 << 22)?;
    let shapes: [[&[usize]; 3]; 9] = [
        [&[64, 64], &[8, 8], &[0]],
        [&[64, 64], &[8, 8], &[4]],
        [&[64, 1 << 32], &[8, 8], &[0]],
        [&[4, 4], &[8, 256], &[4]],
        [&[1], &[8], &[]],
        [&[256, 256], &[256, 228], &[256]],
        [&[256, 256], &[256, 227], &[256]],
        [&[8, 4, 4], &[8, 2, 2], &[64, 8]],
        [&[8, 2, 2, 2, 2], &[4, 256, 1, 1, 56], &[8, 16, 32, 64]],
    ];
    let mut bare = Vec::new();
    for shape @ [dims, tile, strides] in shapes {
        for swizzle in [Swizzle::None, Swizzle::Bytes32, Swizzle::Bytes128] {
            let builder = TensorMap::builder(&x, dims, tile).strides(strides);
            if let Err(Error::Driver { .. }) = builder.swizzle(swizzle).build() {
                bare.push((shape, swizzle));
            }
        }
    }
    assert_eq!(bare, []);
    Ok(())
}
