// gives: 4
// flags: --expt-relaxed-constexpr
// may be refused: it needs `std::gcd`
// needs CUDA: 12.6
#include <numeric>
template <class T> constexpr int lanes() { return 1; }
template <> constexpr int lanes<float>() { return std::gcd(12, 8); }
__global__ void k(double* o) { constexpr int n = lanes<float>(); o[0] = n; }
