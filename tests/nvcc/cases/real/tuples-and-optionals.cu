// flags: --expt-relaxed-constexpr
// gives: 1, 2.5, 3, 2, 8, 1
// needs CUDA: 12.2
#include <optional>
#include <tuple>
namespace mine { template <class...> struct tuple {}; }
namespace std { template <class... T> struct tuple_size<mine::tuple<T...>> { static const int value = sizeof...(T); }; }
__device__ std::tuple<int, float> both() { return std::make_tuple(1, 2.5f); }
__global__ void k(double* out) {
    auto [a, b] = both();
    out[0] = a;
    out[1] = b;
    out[2] = std::get<1>(std::tuple<int, int>(2, 3));
    out[3] = std::tuple_size<decltype(both())>::value;
    out[4] = std::optional<int>().value_or(8);
    out[5] = std::tuple_size<mine::tuple<int>>::value;
}
