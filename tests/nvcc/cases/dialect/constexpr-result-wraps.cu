// flags: --expt-relaxed-constexpr
// wrong before CUDA: 12.3
// gives: -56, -5536
#include <functional>
__global__ void k(double* out) {
    out[0] = std::plus<signed char>()(100, 100);
    out[1] = std::plus<short>()(30000, 30000);
}
