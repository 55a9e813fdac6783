struct Body;

__device__ float potential(const Body& body) { return body.charge.amount * MAX_SEQ; }

__global__ void weigh(const Body* bodies, float* out) { *out = potential(bodies[0]); }

int main() {}
