// gives: 3
// may be refused: parameter
constexpr int n = 7;
struct Base { static constexpr int n = 3; };
template <class T> struct Over : T {};
struct Derived : Over<Base> { __device__ static int f(int n = n) { return n; } };
__global__ void k(double* out) { out[0] = Derived::f(); }
