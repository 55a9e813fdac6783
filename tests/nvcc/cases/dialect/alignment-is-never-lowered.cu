// needs CUDA: 12.1
struct __align__(2) A { char t; int v; };
struct B { char t; int v __attribute__((aligned(2))); };
struct C { char t; __align__(4) double v; };
struct __align__(8) D { float4 v; char t; };
struct E { char t; double v; } __attribute__((aligned(4)));
#pragma pack(push, 2)
struct F { char t; int v __attribute__((aligned(8))); };
struct G { char t; int v; };
#pragma pack(pop)
typedef int loose __attribute__((aligned(2)));
struct H { char t; loose v; };
template <class T, int N> struct __align__(sizeof(T) * N) I { T v[N]; };
typedef struct __align__(16) { float x, y, z; } J;
struct __attribute__((packed)) K { char t; int v __attribute__((aligned(2))); };
struct L { char t; } __attribute__((aligned(__BIGGEST_ALIGNMENT__)));
struct __align__(16) M;
struct __align__(16) M { char t; };
struct __attribute__((packed)) N { char t; double v __attribute__((aligned(4))); char u; };
template <class... T> __device__ void layouts(double* out) { ((*out++ = 100 * sizeof(T) + alignof(T)), ...); }
__global__ void k(double* out) { layouts<A, B, C, D, E, F, G, H, I<short, 4>, J, K, L, M, N>(out); }
