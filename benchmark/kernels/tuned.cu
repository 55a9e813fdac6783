// c = a * b for n by n matrices, where n is a multiple of every size here. A block makes ROWS by
// COLUMNS results, and each of its threads OWN by OWN.

#ifndef ROWS
#define ROWS 64
#endif
#ifndef COLUMNS
#define COLUMNS 64
#endif
#ifndef DEPTH
#define DEPTH 8
#endif
#ifndef OWN
#define OWN 4
#endif
// Above 1 it leaves terms out, which is fast and wrong.
#ifndef STRIDE
#define STRIDE 1
#endif

constexpr int THREADS = (ROWS / OWN) * (COLUMNS / OWN);

__global__ void __launch_bounds__(THREADS) product(int n, const float* a, const float* b, float* c) {
    __shared__ float tile_a[DEPTH][ROWS + 4];
    __shared__ float tile_b[DEPTH][COLUMNS];
    const int row = threadIdx.x / (COLUMNS / OWN) * OWN, column = threadIdx.x % (COLUMNS / OWN) * OWN;
    a += blockIdx.y * ROWS * n;
    b += blockIdx.x * COLUMNS;
    c += blockIdx.y * ROWS * n + blockIdx.x * COLUMNS;
    float sums[OWN][OWN] = {};
    for (int start = 0; start < n; start += DEPTH * STRIDE) {
        for (int at = threadIdx.x; at < ROWS * DEPTH; at += THREADS)
            tile_a[at % DEPTH][at / DEPTH] = a[at / DEPTH * n + start + at % DEPTH];
        for (int at = threadIdx.x; at < DEPTH * COLUMNS; at += THREADS)
            tile_b[at / COLUMNS][at % COLUMNS] = b[(start + at / COLUMNS) * n + at % COLUMNS];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < DEPTH; k++)
            for (int y = 0; y < OWN; y++)
                for (int x = 0; x < OWN; x++) sums[y][x] += tile_a[k][row + y] * tile_b[k][column + x];
        __syncthreads();
    }
    for (int y = 0; y < OWN; y++)
        for (int x = 0; x < OWN; x++) c[(row + y) * n + column + x] = sums[y][x];
}
