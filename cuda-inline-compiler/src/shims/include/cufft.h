#pragma once
// cuFFT is a host library, but the kernels around a transform are written in its element types.
#include <cuComplex.h>

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
