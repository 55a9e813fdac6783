// gives: 3, 3, 7, 7, 7, 3
constexpr int n = 7;
struct Base { static constexpr int n = 3; };
struct Middle : Base {};
struct Far : Middle { __device__ static int f(int n = n) { return n; } };
struct Listed { enum { n = 3 }; };
struct Made : public Listed { int v; __device__ Made(int n = n) : v(n) {} };
namespace early { __device__ int f(int n = n) { return n; } constexpr int n = 2; }
template <class T> struct Dependent : T { __device__ static int f(int n = n) { return n; } };
struct Empty {};
struct Plain : Empty { __device__ static int f(int n = n) { return n; } };
struct Late { __device__ static int f(int n = n) { return n; } static constexpr int n = 3; };
__global__ void k(double* out) {
    out[0] = Far::f(); out[1] = Made().v; out[2] = early::f();
    out[3] = Dependent<Base>::f(); out[4] = Plain::f(); out[5] = Late::f();
}
