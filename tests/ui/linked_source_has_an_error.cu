__device__ float scale(float x) { return x * factor; }
