// gives: 10, 24
#pragma pack(push, 2)
struct Tight { char tag; double value; };
#pragma pack(pop)
#include <cuda_fp16.h>

struct Loose { char tag; double value; __half extra; };

__global__ void k(double* out) {
    out[0] = sizeof(Tight);
    out[1] = sizeof(Loose);
}
