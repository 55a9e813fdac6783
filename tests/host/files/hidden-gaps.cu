// nvcc builds all of this. NVRTC can compile only `plain`.
#include <array>
#include <bitset>
#include <variant>

#define MAX(a, b) \
    ({ int x = (a), y = (b); x > y ? x : y; })
#define LARGER(p) MAX(p[1], p[2])

struct Choice { std::variant<int, float> v; };
__device__ int bit(int x) { constexpr std::bitset<8> b(5); return b[0] + x; }

__global__ void in_macro(int* out) { out[0] = LARGER(out); }
__global__ void in_helper(int* out) { out[0] = bit(out[0]); }
__global__ void in_member(int* out) { std::array<int, 2> a{out[0], out[1]}; out[0] = *a.rbegin(); }
__global__ void in_parameter(Choice choice, int* out) { out[0] = choice.v.index(); }
__global__ void plain(int* out) { out[0] = 1; }
