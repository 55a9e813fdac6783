// gives: 512
#define THREAD_NUM 7
#include <curand_kernel.h>
__global__ void k(double* out) { out[0] = THREAD_NUM * 2; }
