// flags: -std=c++20
// gives: 16, 16, 24, 0, 1, 2, 1
#include <concepts>
#include <type_traits>
template <std::integral T> __device__ int rank(T) { return 1; }
template <std::signed_integral T> __device__ int rank(T) { return 2; }
__global__ void k(double* out) {
    out[0] = sizeof(std::aligned_storage<4>::type);
    out[1] = alignof(std::aligned_storage_t<8>);
    out[2] = sizeof(std::aligned_storage_t<20, 8>);
    out[3] = std::integral<__int128>;
    out[4] = rank(1u); out[5] = rank(1); out[6] = std::floating_point<const float>;
}
