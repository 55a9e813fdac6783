// flags: --expt-relaxed-constexpr
// gives: 5, -1, 2, 4
#include <array>
#include <tuple>
#include <utility>
__global__ void k(double* out) {
    auto less = [](int a, int b) { return a - b; };
    std::array<int, 2> array{7, 2};
    const std::array<int, 2> fixed{1, 2};
    out[0] = std::apply(less, array);
    out[1] = std::apply(less, fixed);
    out[2] = std::apply(less, std::make_pair(5, 3));
    out[3] = std::apply(less, std::make_tuple(5, 1));
}
