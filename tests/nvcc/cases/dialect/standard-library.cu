// flags: --expt-relaxed-constexpr
#include <algorithm>
#include <array>
#include <cfloat>
#include <functional>
#include <limits>
#include <type_traits>
#include <utility>
struct Metres { int v; };
template <> struct std::common_type<Metres, int> { using type = Metres; };
struct Virtual { __device__ virtual void f() {} };
template <class T> __device__ double limits() {
    using L = std::numeric_limits<T>;
    return L::is_specialized + 2 * L::is_signed + 4 * L::is_modulo + 8 * L::digits + 4096 * L::digits10 + double(L::max()) / 3;
}
__global__ void k(double* out) {
    *out++ = limits<bool>();
    *out++ = limits<char>();
    *out++ = limits<wchar_t>();
    *out++ = limits<char16_t>();
    *out++ = limits<long>() + std::numeric_limits<long>::min();
    *out++ = limits<unsigned long long>();
    *out++ = limits<float>() + std::numeric_limits<double>::max_digits10;
    *out++ = std::numeric_limits<__int128>::digits + std::numeric_limits<unsigned __int128>::digits10;
    *out++ = std::is_integral_v<__int128> + 2 * std::is_signed_v<__int128> + 4 * sizeof(std::make_unsigned_t<__int128>);
    *out++ = sizeof(std::array<double, 0>) + 10 * sizeof(std::array<short, 3>) + 100 * sizeof(std::pair<char, double>);
    *out++ = std::is_trivially_copyable_v<std::pair<int, int>> + 2 * std::is_trivially_copyable_v<std::array<int, 2>>;
    *out++ = std::is_same_v<std::common_type_t<const Metres&, int, int>, Metres>;
    *out++ = std::is_same_v<std::common_type_t<char, short, float>, float>;
    *out++ = std::is_polymorphic_v<Virtual> + 2 * std::is_aggregate_v<Metres> + 4 * std::is_copy_assignable_v<const int>;
    *out++ = std::tuple_size_v<std::array<int, 3>> + DECIMAL_DIG;
    auto [a, b] = std::array<int, 2>{3, 4};
    auto [c, d] = std::make_pair(5, 6.5);
    *out++ = a + 10 * b + 100 * c + d;
    *out++ = std::max(0.f, NAN) + std::clamp(5, 1, 3) + std::min({4, 2, 8});
    *out++ = std::plus<>()(char(100), char(100));
}
