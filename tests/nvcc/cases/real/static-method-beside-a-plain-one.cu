// gives: 4, 9
#include <type_traits>
template <int N> struct Extent {
    int given;
    template <int M = N> __device__ static constexpr std::enable_if_t<(M > 0), int> size() { return M; }
    template <int M = N> __device__ std::enable_if_t<(M == -1), int> size() const { return given; }
};
__global__ void k(double* out) { out[0] = Extent<4>::size(); out[1] = Extent<-1>{9}.size(); }
