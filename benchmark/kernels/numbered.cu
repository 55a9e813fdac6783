// Each value of NUMBER, and each instance of the template, makes another small kernel.
#ifndef NUMBER
#define NUMBER 0
#endif

extern "C" __global__ void add_number(int n, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += NUMBER;
}

template <int STEP> __global__ void add_number_and(int n, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += NUMBER + STEP;
}
