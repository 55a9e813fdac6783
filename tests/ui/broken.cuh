__device__ float helper(float x) {
    return x + offest;
}
