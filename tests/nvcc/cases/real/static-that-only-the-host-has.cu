// gives: 8
__host__ __device__ inline int twice(int x) {
#ifndef __CUDA_ARCH__
    static int calls;
    ++calls;
#endif
    return 2 * x;
}
__global__ void k(double* out) { out[0] = twice(4); }
