// flags: --expt-relaxed-constexpr
// gives: 13, 4, 2
#include <stdexcept>
constexpr int bytes(int cin, int cout) { return cin + ((int)cout << 2); }
constexpr int half_of(int n) { if (n & 1) throw std::invalid_argument("odd"); return n / 2; }
constexpr int third_of(int n) { return n % 3 ? throw std::invalid_argument("rest") : n / 3; }
__global__ void k(double* out) {
    constexpr int n = bytes(1, 3);
    out[0] = n; out[1] = half_of(8 + (int)out[9]); out[2] = third_of(6 + (int)out[9]);
}
