#include "types.cuh"
#define FROM_FLAG 10
