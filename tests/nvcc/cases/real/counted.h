__device__ int NAME() { return __COUNTER__; }
