// flags: -std=c++20
// gives: 4, 1, 3
#include <vector>
#define OPTION(name, otherwise)                                        \
    template <class T> concept has_##name = requires { T::name; };     \
    template <class T> constexpr int name##_of = otherwise;            \
    template <has_##name T> constexpr int name##_of<T> = T::name;
OPTION(stages, 1)
OPTION(warps, 2)
template <class... Parts> struct Zip { static const int count = sizeof...(Parts); };
template <int... Is, class... Parts> __device__ constexpr auto count(Zip<Parts...> zip) { return zip.count; }
struct Deep { static const int stages = 4; };
template <class Op> __host__ void run() { std::vector<Op> all(1); }
struct Step { __device__ static int run() { return 3; } };
template <class Op> __device__ int apply() { return Op::run(); }
__global__ void k(double* out) {
    out[0] = stages_of<Deep>;
    out[1] = stages_of<int> * count(Zip<int>());
    out[2] = apply<Step>();
}
