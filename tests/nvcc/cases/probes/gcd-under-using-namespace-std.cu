// With <numeric> left out, a call that std::gcd wins could fall back on the file's own gcd.
// flags: --expt-relaxed-constexpr
// needs CUDA: 12.6
#include <iostream>
#include <numeric>
using namespace std;

__host__ __device__ long long gcd(long long a, long long b) { return b ? gcd(b, a % b) : a; }

__global__ void k(double* out) {
    int a = 12 + int(out[0]), b = -18;
    // nvcc 13.0 gives 0 for a `std::gcd` that is left until run time.
    constexpr int known = gcd(12, -18);
    out[0] = known;
    out[1] = gcd(12LL, -18LL);
    out[2] = sizeof(gcd(a, b));
}

int main() { cout << gcd(4LL, 6LL); }
