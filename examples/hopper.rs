//! Mirrors an image on an sm_90 GPU. Each block loads a tile through a `TensorMap`, and then reads
//! the opposite tile straight from the shared memory of another block in its cluster.
//!
//! It needs a real GPU: the virtual one has no clusters or tensor maps.

mod common;

use common::{Outcome, Tolerance, check, gpu, random};
use cuda_inline::{Grid, TensorMap, cuda};

cuda! {
    #![arch(sm_90)]
    #![export(TILE, TILES_ACROSS)]
    #include <cooperative_groups.h>
    #include <cuda.h>

    constexpr size_t TILE = 32;
    constexpr size_t TILES_ACROSS = 4;

    /// Has the tensor memory accelerator fetch the tile at (x, y). The whole block calls it, once.
    __device__ void load_tile(float (&tile)[TILE][TILE], const CUtensorMap* map, int x, int y) {
        __shared__ unsigned long long mbarrier;
        unsigned barrier = __cvta_generic_to_shared(&mbarrier);
        unsigned destination = __cvta_generic_to_shared(tile);

        if (threadIdx.x == 0 && threadIdx.y == 0) {
            // The barrier opens after one arrival and the tile's bytes. The fence lets the
            // accelerator see that it has been set up.
            asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" : : "r"(barrier) : "memory");
            asm volatile("fence.proxy.async.shared::cta;" : : : "memory");
            asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                         : : "r"(barrier), "r"((unsigned)sizeof(tile)) : "memory");
            asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.tile"
                         ".mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                         : : "r"(destination), "l"(map), "r"(x), "r"(y), "r"(barrier) : "memory");
        }
        __syncthreads();

        unsigned is_open = 0;
        while (!is_open) {
            asm volatile("{ .reg .pred open;"
                         "  mbarrier.try_wait.parity.shared::cta.b64 open, [%1], 0;"
                         "  selp.b32 %0, 1, 0, open; }"
                         : "=r"(is_open) : "r"(barrier) : "memory");
        }
    }

    /// Takes a thread for each pixel and a block for each tile. A cluster spans the image's width.
    __global__ void __cluster_dims__(TILES_ACROSS, 1, 1)
    mirror(const __grid_constant__ CUtensorMap image, float* mirrored) {
        __shared__ __align__(128) float tile[TILE][TILE];
        int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
        load_tile(tile, &image, left, top);

        auto cluster = cooperative_groups::this_cluster();
        cluster.sync();
        auto opposite = cluster.map_shared_rank(tile, TILES_ACROSS - 1 - cluster.block_rank());
        int pixel = (top + threadIdx.y) * TILES_ACROSS * TILE + left + threadIdx.x;
        mirrored[pixel] = opposite[threadIdx.y][TILE - 1 - threadIdx.x];

        // A block's shared memory ends with it, so it stays until its tile has been read.
        cluster.sync();
    }
}

const WIDTH: usize = TILES_ACROSS * TILE;
const HEIGHT: usize = 64 * TILE;

fn main() -> Outcome {
    let stream = gpu()?;
    let mut pixels = random(1, WIDTH * HEIGHT);
    let image = stream.clone_htod(&pixels)?;
    let map = TensorMap::builder(&image, &[WIDTH, HEIGHT], &[TILE, TILE]).build()?;
    let mut mirrored = stream.alloc_zeros::<f32>(pixels.len())?;
    let grid = Grid::covering((WIDTH, HEIGHT)).block((TILE, TILE));
    // SAFETY: the map's tile and the image's width are the kernel's, and the grid fits exactly.
    unsafe { mirror().launch(grid, (&map, &mut mirrored)) }?;
    let mirrored = stream.clone_dtoh(&mirrored)?;

    pixels.chunks_mut(WIDTH).for_each(<[f32]>::reverse);
    check(&mirrored, &pixels, Tolerance::Exact)
}
