// Kernels that fill a GPU. NVRTC and nvcc both get this text.

#include <mma.h>

// Four elements to a thread, so n is a multiple of 4.
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n / 4) return;
    float4 u = reinterpret_cast<const float4*>(x)[i];
    float4 v = reinterpret_cast<float4*>(y)[i];
    reinterpret_cast<float4*>(y)[i] =
        make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
}

// One sum for each block of 256 threads. n is a multiple of 4.
extern "C" __global__ void reduction(int n, const float* __restrict__ x, float* sums) {
    __shared__ float of_warp[8];
    float sum = 0;
#pragma unroll 4
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += gridDim.x * blockDim.x) {
        float4 u = reinterpret_cast<const float4*>(x)[i];
        sum += (u.x + u.y) + (u.z + u.w);
    }
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(0xffffffff, sum, step);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < 8; warp++) sum += of_warp[warp];
        sums[blockIdx.x] = sum;
    }
}

// c = a * b for n by n matrices, in blocks of 32 by 32 threads. n is a multiple of 32.
extern "C" __global__ void sgemm(int n, const float* a, const float* b, float* c) {
    __shared__ float tile_a[32][32];
    __shared__ float tile_b[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 32 + y, column = blockIdx.x * 32 + x;
    float sum = 0;
    for (int start = 0; start < n; start += 32) {
        tile_a[y][x] = a[row * n + start + x];
        tile_b[y][x] = b[(start + y) * n + column];
        __syncthreads();
        for (int k = 0; k < 32; k++) sum += tile_a[y][k] * tile_b[k][x];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// The same product with 8 by 8 results in each thread's registers, so that addresses compete with
// values for them. A block of 256 threads makes 128 by 128, and n is a multiple of that.
extern "C" __global__ void __launch_bounds__(256)
register_tiled(int n, const float* a, const float* b, float* c) {
    constexpr int SIDE = 128, DEPTH = 8, OWN = 8;
    __shared__ float tile_a[SIDE][DEPTH];
    __shared__ float tile_b[DEPTH][SIDE];
    const int row = threadIdx.x / (SIDE / OWN) * OWN, column = threadIdx.x % (SIDE / OWN) * OWN;
    a += blockIdx.y * SIDE * n;
    b += blockIdx.x * SIDE;
    c += blockIdx.y * SIDE * n + blockIdx.x * SIDE;
    float sums[OWN][OWN] = {};
    for (int start = 0; start < n; start += DEPTH) {
        for (int at = threadIdx.x; at < SIDE * DEPTH; at += 256) {
            tile_a[at / DEPTH][at % DEPTH] = a[at / DEPTH * n + start + at % DEPTH];
            tile_b[at / SIDE][at % SIDE] = b[(start + at / SIDE) * n + at % SIDE];
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k++)
            for (int y = 0; y < OWN; y++)
                for (int x = 0; x < OWN; x++) sums[y][x] += tile_a[row + y][k] * tile_b[k][column + x];
        __syncthreads();
    }
    for (int y = 0; y < OWN; y++)
        for (int x = 0; x < OWN; x++) c[(row + y) * n + column + x] = sums[y][x];
}

// The same again on tensor cores, which take the factors as halves. Each of a block's 8 warps makes
// 64 by 32 results.
extern "C" __global__ void __launch_bounds__(256)
tensor_cores(int n, const float* a, const float* b, float* c) {
    using namespace nvcuda::wmma;
    // The padding spreads a column over the banks.
    constexpr int SIDE = 128, DEPTH = 32, PADDING = 8;
    __shared__ __align__(32) half tile_a[SIDE][DEPTH + PADDING];
    __shared__ __align__(32) half tile_b[DEPTH][SIDE + PADDING];
    const int warp = threadIdx.x / 32, row = warp / 4 * 64, column = warp % 4 * 32;
    a += blockIdx.y * SIDE * n;
    b += blockIdx.x * SIDE;
    c += (blockIdx.y * SIDE + row) * n + blockIdx.x * SIDE + column;
    fragment<accumulator, 16, 16, 16, float> sums[4][2];
    for (auto& pair : sums)
        for (auto& sum : pair) fill_fragment(sum, 0.0f);
    for (int start = 0; start < n; start += DEPTH) {
        for (int at = threadIdx.x; at < SIDE * DEPTH; at += 256) {
            tile_a[at / DEPTH][at % DEPTH] = a[at / DEPTH * n + start + at % DEPTH];
            tile_b[at / SIDE][at % SIDE] = b[(start + at / SIDE) * n + at % SIDE];
        }
        __syncthreads();
        for (int k = 0; k < DEPTH; k += 16) {
            fragment<matrix_a, 16, 16, 16, half, row_major> left;
            fragment<matrix_b, 16, 16, 16, half, row_major> right[2];
            for (int x = 0; x < 2; x++) load_matrix_sync(right[x], &tile_b[k][column + 16 * x], SIDE + PADDING);
            for (int y = 0; y < 4; y++) {
                load_matrix_sync(left, &tile_a[row + 16 * y][k], DEPTH + PADDING);
                for (int x = 0; x < 2; x++) mma_sync(sums[y][x], left, right[x], sums[y][x]);
            }
        }
        __syncthreads();
    }
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 2; x++) store_matrix_sync(c + 16 * (y * n + x), sums[y][x], n, mem_row_major);
}
