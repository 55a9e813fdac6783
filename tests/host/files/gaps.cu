// nvcc builds all of this. NVRTC cannot compile `tested` or `counted`.
#include "nvJitLink.h"
#include <bitset>

__device__ int launches;

constexpr int ones(unsigned long long bits) { return std::bitset<64>(bits)[0]; }

__global__ void tested(int* out) { out[0] = ones(5); }
__global__ void counted(int* out) { out[0] = ({ int next = ++launches; next; }); }
__global__ void plain(int* out) { out[0] = ++launches; }
