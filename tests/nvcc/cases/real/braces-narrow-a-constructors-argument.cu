// gives: 3, 2
#include <cuda/std/tuple>
#include <utility>
struct Place { int row, column; __device__ Place(int r, int c) : row(r), column(c) {} };
__global__ void k(double* out) {
    Place place = {blockIdx.x + 3, threadIdx.x};
    out[0] = place.row + place.column;
    out[1] = std::tuple_size<const std::pair<int, int>>::value;
}
