// Unmarked constexpr functions and std::array compute constants.
// needs CUDA: 12.6
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
constexpr int log2i(int n) { return n < 2 ? 0 : 1 + log2i(n / 2); }
constexpr std::array<int, 3> dims{4, 6, 8};
constexpr int bits = log2i(64), most = std::max(dims[0], dims[2]), g = std::gcd(12, 18);
constexpr float eps = std::numeric_limits<float>::epsilon();
const double tau = 2 * M_PI;
__global__ void k(double* out) {
    out[0] = bits;
    out[1] = most;
    out[2] = g;
    out[3] = eps;
    out[4] = tau;
}
