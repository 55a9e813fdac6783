// gives: 5, 3, 7, 9
#define RAND_MAX 5
#define M_PI 3
#define EXIT_FAILURE 7
#define INT_MAX 9
#include <limits.h>
#include <math.h>
#include <stdlib.h>
__global__ void k(double* out) { out[0] = RAND_MAX; out[1] = M_PI; out[2] = EXIT_FAILURE; out[3] = INT_MAX; }
