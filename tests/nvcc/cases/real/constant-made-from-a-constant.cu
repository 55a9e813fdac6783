typedef float real;
const float gain = 1.25f;
const real loss = 1.0f / gain, twice = 2 * loss;
__device__ float start = loss;
__global__ void k(double* out) { out[0] = loss; out[1] = twice; out[2] = start; }
