#include <iostream>
#include <vector>
#include "cublas_v2.h"
#include "sub/types.cuh"
#include <by_flag.cuh>

using namespace std;

__global__ void shift(Point* points, real by) {
    points[threadIdx.x].x += by * FROM_FLAG + (INFINITY > 0);
}

#if __CUDA_ARCH__ >= 800
__global__ void ampere(int* x) { *x = __reduce_add_sync(1, 80); }
#endif

void launch_shift(vector<Point>& points) { shift<<<1, points.size()>>>(points.data(), 1); }

int main() { cout << "host code" << endl; }

// Neither of these can be wrapped or compiled, which must not spoil the others.
__global__ void on_a_handle(cublasHandle_t handle) {}
template <class T> __global__ void on_a_vector(std::vector<T> values) {}
