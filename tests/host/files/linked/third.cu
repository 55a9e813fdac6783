#ifndef DIVISOR
#define DIVISOR 3
#endif
__device__ float part(float x) { return x * (1.0f / DIVISOR); }
