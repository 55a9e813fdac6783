__device__ int stages() { return 1; }
