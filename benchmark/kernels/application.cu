// An application's 30 kernels, which run in this order on one block of 256 threads. Eight use CUB.
// Blank lines part the kernels, so that a peer can compile each alone.
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

extern "C" __global__ void ramp(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = y[i] + (i * 37 % 101) / 25.0f;
}

extern "C" __global__ void rotary(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = y[i] * cosf(i * 0.01f) + sinf(i * 0.02f);
}

extern "C" __global__ void center(int n, float* y) {
    int i = threadIdx.x;
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    __shared__ float mean;
    float sum = Reduce(storage).Sum(y[i]);
    if (i == 0) mean = sum / n;
    __syncthreads();
    y[i] -= mean;
}

extern "C" __global__ void gelu(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = 0.5f * y[i] * (1 + erff(y[i] * 0.70710678f));
}

extern "C" __global__ void blur(int n, float* y) {
    int i = threadIdx.x;
    __shared__ float tile[256];
    tile[i] = y[i];
    __syncthreads();
    y[i] = (tile[max(i - 1, 0)] + 2 * tile[i] + tile[min(i + 1, n - 1)]) / 4;
}

extern "C" __global__ void silu(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = y[i] / (1 + expf(-y[i]));
}

extern "C" __global__ void rms_norm(int n, float* y) {
    int i = threadIdx.x;
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    __shared__ float scale;
    float sum = Reduce(storage).Sum(y[i] * y[i]);
    if (i == 0) scale = rsqrtf(sum / n + 1e-5f);
    __syncthreads();
    y[i] *= scale;
}

extern "C" __global__ void transpose(int n, float* y) {
    int i = threadIdx.x;
    __shared__ float tile[256];
    tile[i] = y[i];
    __syncthreads();
    y[i] = tile[i % 16 * 16 + i / 16];
}

extern "C" __global__ void square_matrix(int n, float* y) {
    int i = threadIdx.x;
    __shared__ float tile[256];
    tile[i] = y[i];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 16; k++) sum += tile[i / 16 * 16 + k] * tile[k * 16 + i % 16];
    y[i] = sum / 16;
}

extern "C" __global__ void squash(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = tanhf(y[i]);
}

extern "C" __global__ void running_mean(int n, float* y) {
    int i = threadIdx.x;
    using Scan = cub::BlockScan<float, 256>;
    __shared__ Scan::TempStorage storage;
    float sum;
    Scan(storage).InclusiveSum(y[i], sum);
    y[i] += sum / (i + 1);
}

extern "C" __global__ void softplus(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = log1pf(expf(y[i]));
}

extern "C" __global__ void warp_mean(int n, float* y) {
    int i = threadIdx.x;
    float sum = y[i];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(~0u, sum, step);
    y[i] -= sum / 64;
}

extern "C" __global__ void dropout(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = (i * 2654435761u >> 28) < 2 ? 0 : y[i] / 0.875f;
}

extern "C" __global__ void sort_values(int n, float* y) {
    int i = threadIdx.x;
    using Sort = cub::BlockRadixSort<float, 256, 1>;
    __shared__ Sort::TempStorage storage;
    float keys[1] = {y[i]};
    Sort(storage).Sort(keys);
    y[i] = keys[0];
}

extern "C" __global__ void reverse(int n, float* y) {
    int i = threadIdx.x;
    __shared__ float tile[256];
    tile[i] = y[i];
    __syncthreads();
    y[i] = tile[n - 1 - i];
}

extern "C" __global__ void leaky_relu(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = y[i] > 0.5f ? y[i] : 0.1f * y[i];
}

extern "C" __global__ void subtract_largest(int n, float* y) {
    int i = threadIdx.x;
    using Reduce = cub::BlockReduce<float, 256>;
    __shared__ Reduce::TempStorage storage;
    __shared__ float largest;
    float found = Reduce(storage).Reduce(y[i], [](float a, float b) { return fmaxf(a, b); });
    if (i == 0) largest = found;
    __syncthreads();
    y[i] -= largest;
}

extern "C" __global__ void exponentiate(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = expf(y[i]);
}

extern "C" __global__ void max_pool(int n, float* y) {
    int i = threadIdx.x;
    __shared__ float tile[256];
    tile[i] = y[i];
    __syncthreads();
    y[i] = fmaxf(tile[i & ~1], tile[i | 1]);
}

extern "C" __global__ void quantize(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = rintf(y[i] * 16) / 16;
}

extern "C" __global__ void mark_changes(int n, float* y) {
    int i = threadIdx.x;
    using Changes = cub::BlockDiscontinuity<float, 256>;
    __shared__ Changes::TempStorage storage;
    float values[1] = {y[i]};
    int is_head[1];
    Changes(storage).FlagHeads(is_head, values, [](float a, float b) { return a != b; });
    y[i] += is_head[0];
}

extern "C" __global__ void clip(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = fminf(fmaxf(y[i], 0.25f), 1.5f);
}

extern "C" __global__ void histogram(int n, float* y) {
    int i = threadIdx.x;
    __shared__ int counts[256];
    counts[i] = 0;
    __syncthreads();
    atomicAdd(&counts[int(y[i] * 16)], 1);
    __syncthreads();
    y[i] += counts[i] / float(n);
}

extern "C" __global__ void count_above(int n, float* y) {
    int i = threadIdx.x;
    using Scan = cub::BlockScan<int, 256>;
    __shared__ Scan::TempStorage storage;
    int before;
    Scan(storage).ExclusiveSum(y[i] > 0.53f, before);
    y[i] += before / float(n);
}

extern "C" __global__ void power_law(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = powf(y[i], 1.5f);
}

extern "C" __global__ void difference(int n, float* y) {
    int i = threadIdx.x;
    __shared__ float tile[256];
    tile[i] = y[i];
    __syncthreads();
    y[i] += fabsf(tile[i] - tile[(i + 1) % n]);
}

extern "C" __global__ void sigmoid(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = 1 / (1 + expf(-y[i]));
}

extern "C" __global__ void adam_step(int n, float* y) {
    int i = threadIdx.x;
    if (i < n) y[i] = y[i] - 0.01f * y[i] / (sqrtf(y[i] * y[i]) + 1e-8f);
}

extern "C" __global__ void normalize(int n, float* y) {
    int i = threadIdx.x;
    using Reduce = cub::BlockReduce<double, 256>;
    __shared__ Reduce::TempStorage storage;
    __shared__ double total;
    double sum = Reduce(storage).Sum(double(y[i]));
    if (i == 0) total = sum;
    __syncthreads();
    y[i] *= n / total;
}
