// Variables that are reached only through a constant table of their addresses could be split.
// may be refused: Immediate addresses
// kernels: deposit audit
// without the check: of a null pointer
#include <vector>

namespace bank { inline namespace v2 { namespace { __device__ int cash, debt; } } }
namespace b = bank;
struct Account { int* balance; int rate; };
__constant__ Account accounts[] = {{&b::cash, 2}, {&b::debt, 3}};
__device__ const Account* const directory = accounts;

__global__ void deposit(double*) {
    for (int i = 0; i < 2; ++i) *directory[i].balance += 10 * directory[i].rate;
}
__global__ void audit(double* out) {
    using namespace bank;
    out[0] = cash;
    out[1] = debt;
}

int main() { return std::vector<Account>(2).empty(); }
