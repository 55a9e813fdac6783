// flags: -std=c++14
// gives: 48
#include <curand_kernel.h>
__global__ void k(double* out) { out[0] = sizeof(curandState); }
