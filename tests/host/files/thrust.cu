#include <thrust/complex.h>
#include <thrust/device_vector.h>

using Complex = thrust::complex<double>;
struct Orbit { Complex start; };

__device__ Complex square(Complex z) { return z * z; }
__global__ void step(Orbit orbit, Complex* z) { *z = square(*z) + thrust::abs(orbit.start); }

void run(thrust::device_vector<Complex>& z) { step<<<1, 1>>>({}, z.data().get()); }
