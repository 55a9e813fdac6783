#include <torch/extension.h>

__global__ void clear_halves(at::Half* x) { *x = 0; }
__global__ void clear_floats(float* x) { *x = 0; }
