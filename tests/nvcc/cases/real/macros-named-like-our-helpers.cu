// flags: -Dsame=3
// gives: 10.5
#define identity 0.5f
#define value 1
#define array 2
#define size_type 4
__global__ void k(double* out) { out[0] = identity + value + array + same + size_type; }
#define k 3
