// gives: 5, 4, 12, 3
template <int A, int B> struct Product { static constexpr unsigned v = A * B; };
template <int A, int B> constexpr int lg = 31 - __builtin_clz(Product<A, B>::v);
template <class A, class B> struct Two { A a; B b; };
struct Row { int a; int b[4]; };
__global__ void k(double* out) {
    out[0] = lg<4, 8>;
    out[1] = __builtin_offsetof(Two<char, int>, b);
    out[2] = __builtin_offsetof(Row, b[2]);
    out[3] = __builtin_sqrt(Product<3, 3>::v);
}
