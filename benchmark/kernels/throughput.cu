// Kernels that fill a GPU. NVRTC and nvcc both get this text.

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
