// may be refused: each time that its file is included
#define NAME f
#include "counted.h"
#undef NAME
#define NAME g
#include "counted.h"
__global__ void k(double* out) { out[0] = g() - f(); }
